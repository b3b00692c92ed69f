"""The limit by one method with a fixed amount of work, and its error from further runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from stablenets.layers.layer import Indices, limit_through
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.atoms import AtomLaw, Average
from stablenets.networks.limits.averages import EqualMasses, Quadrature
from stablenets.networks.limits.importance.sampler import Sampler
from stablenets.networks.limits.importance.thinning import Effort
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

_RANDOM_RERUNS = 16
_FINENESS = (1.0, 0.7, 0.55, 0.4)  # of the quadrature in each run
_SHARED_ERROR = 1e-10  # relative: that of the scalar density, which no rerun can show


@dataclass
class Runs:
    """Run 0 is the result. Later runs, with other random numbers or coarser, are for its error."""

    net: Architecture
    inputs: Floats  # distinct
    columns: Indices  # where each of the user's inputs is among them
    method: str
    points: int
    seed: tuple[int, ...]
    # Only the depth last asked for is kept, so memory does not grow with the depth.
    _latest_reruns: tuple[int, list[AtomLaw]] = field(default=(0, []))

    def layers(self) -> list[SpectralMeasure]:
        """The limit at every depth."""
        return list(self.measures())

    def measures(self) -> Iterator[SpectralMeasure]:
        """The same, each computed when it is reached."""
        for depth, law in enumerate(self._laws(run=0), 1):
            measure = law.stable(self.columns)
            if not law.exact:
                measure.method, measure.error = self.method, partial(self._error, depth, law)
            yield measure

    def _laws(self, run: int, after: tuple[int, AtomLaw] | None = None) -> Iterator[AtomLaw]:
        """The laws of one run, from the start or `after` a depth whose law is known."""
        net = self.net
        if self.method == "importance":
            sampler = Sampler.of(net, self.inputs, self.seed)
            atoms = min(sampler.effort(4).atoms, self.points)
            effort = Effort(max(self.points // 8, atoms // 2, 1), self.points, atoms)
            laws = (law for law, _ in sampler.laws(effort, attempt=run))
            yield from islice(laws, after[0] if after else 0, None)
            return
        average: Average = EqualMasses(self.method, self.points, (*self.seed, run))
        if self.method == "quadrature":
            average = Quadrature(_FINENESS[run])
        reached, law = after or (
            0,
            AtomLaw.of_inputs(net.alpha, net.arranged(self.inputs), average),
        )
        for block in net.blocks[reached:]:
            law = limit_through(block.layers, law)
            yield law

    def _error(self, depth: int, result: AtomLaw, t: Floats) -> Floats:
        runs = [result, *self._reruns(depth)]
        scales = np.array([law.stable(self.columns).scale(t) for law in runs])
        if self.method == "quadrature":
            return 2 * np.abs(scales - scales[0]).max(axis=0) + _SHARED_ERROR * scales[0]
        unit = np.maximum(scales.max(axis=0), np.finfo(float).tiny)
        return unit * (scales / unit).std(axis=0, ddof=1)

    def _reruns(self, depth: int) -> list[AtomLaw]:
        count = len(_FINENESS) - 1 if self.method == "quadrature" else _RANDOM_RERUNS
        reached, laws = self._latest_reruns
        if reached != depth:
            resumed = 0 < reached < depth
            starts = [(reached, law) for law in laws] if resumed else [None] * count
            skipped = depth - 1 - reached * resumed
            laws = [
                next(islice(self._laws(run, start), skipped, None))
                for run, start in enumerate(starts, 1)
            ]
            self._latest_reruns = depth, laws
        return laws

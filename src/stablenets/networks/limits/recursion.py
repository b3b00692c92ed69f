"""The limit's spectral measure, layer by layer. For a stack of Dense layers:

ψ¹(t) = |σ_b t·1|^α + Σ_j |σ_w t·x_j|^α
ψˡ(t) = |σ_b t·1|^α + E |σ_w t·φ(f)|^α,   f ~ the limit at layer l − 1
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stablenets.layers.layer import limit_through
from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.networks.limits.atoms import AtomLaw, Average
from stablenets.networks.limits.methods import check_method
from stablenets.networks.limits.steps import EqualMasses, Quadrature
from stablenets.numerics.arguments import Floats, Seed, generator
from stablenets.spectral.measure import SpectralMeasure

_RANDOM_RERUNS = 16
_FINENESS = (1.0, 0.7, 0.55, 0.4)  # of the quadrature in each run
_SHARED_ERROR = 1e-10  # relative: that of the scalar density, which no rerun can show


def limit_layers(
    architecture: Architecture,
    x: ArrayLike,
    method: str | None = None,
    points: int | None = None,
    rng: Seed = None,
) -> Sequence[SpectralMeasure]:
    """The limit at depths 1 to `architecture.depth`. The arguments are those of `Network.limit`."""
    inputs, columns = _distinct_rows(checked_inputs(x))
    sums = architecture.check(inputs.shape[1:])
    for one in sums:
        if one.linear and not architecture.log_scaling:
            raise ValueError(
                f"{one.name} has no limit with log_scaling=False: its terms grow linearly, "
                "so it diverges as (log n)^(1/α)"
            )
    if sums[0].shape and method is None:
        method, points = "qmc", points or 1024
    method, points = check_method(
        method, len(inputs), architecture.alpha, points, architecture.depth
    )
    entropy = generator(rng).integers(1 << 63, size=2).tolist()
    recursion = _Recursion(architecture, inputs, columns, method, points, entropy)
    law, layers = recursion.start(run=0), []
    for depth, block in enumerate(architecture.blocks, 1):
        law = limit_through(block.layers, law)
        layers.append(recursion.for_all_inputs(law))
        if not law.exact:
            layers[-1].method = method
            layers[-1].error = partial(recursion.scale_error, depth, law)
    return layers


def _distinct_rows(inputs: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct inputs in their order, and where each input is found among them."""
    places: dict[bytes, int] = {}
    columns = np.array([places.setdefault((row + 0.0).tobytes(), len(places)) for row in inputs])
    return inputs[np.unique(columns, return_index=True)[1]], columns


@dataclass
class _Recursion:
    """Run 0 is the result. Later runs, with other random numbers or coarser, are for its error."""

    architecture: Architecture
    inputs: Floats
    columns: NDArray[np.intp]
    method: str
    points: int
    entropy: list[int]
    # Only the depth last asked for is kept, so memory does not grow with the depth.
    latest_reruns: tuple[int, list[AtomLaw]] = field(default=(0, []))

    def start(self, run: int) -> AtomLaw:
        average: Average = EqualMasses(self.method, self.points, (*self.entropy, run))
        if self.method == "quadrature":
            average = Quadrature(_FINENESS[run])
        net = self.architecture
        return AtomLaw.of_inputs(net.alpha, net.arranged(self.inputs), average)

    def for_all_inputs(self, law: AtomLaw) -> SpectralMeasure:
        atoms = law.atoms[:, self.columns].reshape(len(law.atoms), -1)
        return SpectralMeasure(law.alpha, atoms, law.masses)

    def scale_error(self, depth: int, result: AtomLaw, t: Floats) -> Floats:
        runs = [result, *self._reruns(depth)]
        scales = np.array([self.for_all_inputs(law).scale(t) for law in runs])
        if self.method == "quadrature":
            return 2 * np.abs(scales - scales[0]).max(axis=0) + _SHARED_ERROR * scales[0]
        unit = np.maximum(scales.max(axis=0), np.finfo(float).tiny)
        return unit * (scales / unit).std(axis=0, ddof=1)

    def _reruns(self, depth: int) -> list[AtomLaw]:
        count = len(_FINENESS) - 1 if self.method == "quadrature" else _RANDOM_RERUNS
        reached, laws = self.latest_reruns
        if not 0 < reached <= depth:
            reached, laws = 0, [self.start(run) for run in range(1, count + 1)]
        for block in self.architecture.blocks[reached:depth]:
            laws = [limit_through(block.layers, law) for law in laws]
        self.latest_reruns = depth, laws
        return laws

"""The limit at one or two of many inputs. It does not depend on the others."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from stablenets.layers.layer import Indices, limit_through
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.atoms import AtomLaw
from stablenets.networks.limits.averages import Quadrature
from stablenets.networks.limits.importance.sampler import Sampler
from stablenets.networks.limits.methods import has_quadrature
from stablenets.networks.limits.reruns import Runs
from stablenets.networks.limits.scattered import FarthestFirst, interpolate
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads
from stablenets.spectral.measure import RelativeError, SpectralMeasure, resolution
from stablenets.spectral.scales import log_scales

BULK_ERROR = 0.02  # of a scale that is asked for among many
_MOST_BULK_STANDARD_ERROR = 0.014
_TRIALS = 10
_MOST_KNOWN = 160
_GROUP_INPUTS, _GROUP_PAIRS, _GROUP_VALUES = 256, 600, 2048
_BULK_FINENESS = 0.6  # within 1%, unless α is small or the network is deep
_CACHED_LAYERS = 1_000
_AIMED_ERROR = 0.012  # the standard error of a sampled subset
_MOST_ERROR = 0.03
_MOST_GROWTH = 16

Rows = tuple[int, ...]


@dataclass
class Subsets:
    """By quadrature where it applies, and otherwise by importance sampling of the subset alone."""

    net: Architecture
    inputs: Floats  # distinct
    seed: tuple[int, ...]
    _measures: dict[Rows, Sequence[SpectralMeasure]] = field(default_factory=dict)
    _logs: dict[tuple[Rows, tuple[float, ...]], Floats] = field(default_factory=dict)

    @property
    def by_quadrature(self) -> bool:
        """Whether quadrature applies to pairs."""
        return self._has_quadrature(2)

    def measure(self, rows: Rows, depth: int) -> SpectralMeasure:
        """The limit at these inputs alone."""
        if (layers := self._measures.get(rows)) is None:
            if len(self._measures) * self.net.depth > _CACHED_LAYERS:
                self._measures.clear()
            layers = self._measures[rows] = self._layers(rows)
        measure = layers[depth - 1]
        if isinstance(measure.error, RelativeError):
            _check_error(measure.error.part, depth)
        return measure

    def log_scales(self, rows: Indices, t: tuple[float, ...], depth: int) -> Floats:
        """The log scale along t at each of many subsets, by the quickest way that is accurate."""
        if (interpolated := self.interpolated(rows, t, depth)) is not None:
            return interpolated[:, depth - 1]
        logs = np.full(len(rows), np.nan)
        if t in ((1,), (1, -1)):
            for group in self._groups(rows):
                logs[group] = self._sampled_together(rows[group], depth)
                if np.isnan(logs[group]).mean() > 0.8:  # the others will fare no better
                    break
        left = np.isnan(logs)
        logs[left] = self.computed(rows[left], t)[:, depth - 1]
        return logs

    def computed(self, rows: Indices, t: tuple[float, ...]) -> Floats:
        """The log scale along t at each subset of `rows`, as subsets × depths."""
        logs = map_in_threads(partial(self._along, t), [tuple(subset) for subset in rows.tolist()])
        return np.reshape(logs, (-1, self.net.depth))

    def interpolated(self, rows: Indices, t: tuple[float, ...], depth: int) -> Floats | None:
        """The same from a few of the subsets, if those predict others well at `depth`.

        The scale is interpolated between features of the first layer. It is tried on the subsets
        that lie farthest from those known.
        """
        if len(rows) <= 3 * _TRIALS or not self._has_quadrature(len(t)):
            return None
        features = self._features(rows, np.array(t))
        spread = FarthestFirst(features)
        known = spread.take(_TRIALS)
        logs = self.computed(rows[known], t)
        while True:
            trial = spread.take(max(len(known) // 4, _TRIALS))
            guess = interpolate(features[known], logs[:, depth - 1], features[trial])
            known, logs = np.append(known, trial), np.vstack([logs, self.computed(rows[trial], t)])
            miss = np.abs(guess - logs[len(logs) - len(trial) :, depth - 1]).max(initial=0)
            if miss <= BULK_ERROR:
                return interpolate(features[known], logs, features)
            # Errors fall at best with the square of the number known.
            if miss * (len(known) / min(_MOST_KNOWN, len(rows))) ** 2 > BULK_ERROR:
                return None

    def _groups(self, rows: Indices) -> Iterator[Indices]:
        """The subsets in groups that each involve few inputs."""
        positions = math.prod(self.net.layout(self.inputs.shape[1:])[1:])
        side = max(min(_GROUP_INPUTS, _GROUP_VALUES // positions) // 2, 1)
        order = np.lexsort((rows // min(side, 24)).T[::-1])
        start, used = 0, set[int]()
        for at, subset in enumerate(rows[order].tolist()):
            used.update(subset)
            if len(used) >= 2 * side or at - start >= _GROUP_PAIRS or at == len(rows) - 1:
                yield order[start : at + 1]
                start, used = at + 1, set()

    def _sampled_together(self, rows: Indices, depth: int) -> Floats:
        """Log scales of outputs or differences from one run, and NaN where it is too noisy."""
        used, places = np.unique(rows, return_inverse=True)
        places, k = places.reshape(rows.shape), len(used)
        pairs = places if rows.shape[1] == 2 else np.empty((0, 2), np.intp)
        sampler = Sampler.of(self.net, self.inputs[used], self.seed, pairs)
        law, errors = _accurate_run(sampler, depth, partial(np.quantile, q=0.9), growth=1)[-1]
        logs = sampler.probes.log_exponents(law.atoms, law.masses)[: len(errors)] / law.alpha
        logs[errors > _MOST_BULK_STANDARD_ERROR] = np.nan
        return logs[k:] if len(pairs) else logs[places[:, 0]]

    def _has_quadrature(self, k: int) -> bool:
        return has_quadrature(k, self.net.alpha, self.net.layout(self.inputs.shape[1:])[1:])

    def _layers(self, rows: Rows) -> Sequence[SpectralMeasure]:
        inputs = self.inputs[list(rows)]
        if self._has_quadrature(len(rows)):
            return Runs(self.net, inputs, np.arange(len(rows)), "quadrature", 0, ()).layers()
        passed = _accurate_run(
            Sampler.of(self.net, inputs, self.seed), self.net.depth, np.max, 0.25
        )
        layers = [law.stable() for law, _ in passed]
        for measure, (law, errors) in zip(layers, passed, strict=True):
            measure.method = "importance"
            measure.error = RelativeError(errors.max(), law.stable())
        return layers

    def _along(self, t: tuple[float, ...], rows: Rows) -> Floats:
        """The log scale at every depth. With positions, ψ is summed over them."""
        if (rows, t) not in self._logs:
            alpha = self.net.alpha
            if rows in self._measures or not self._has_quadrature(len(rows)):
                layers = list(self._measures.get(rows) or self._layers(rows))
            else:
                average = Quadrature(
                    _BULK_FINENESS if alpha >= 0.5 and len(self.net.layers) < 24 else 1
                )
                law, layers = (
                    AtomLaw.of_inputs(alpha, self.net.arranged(self.inputs[list(rows)]), average),
                    [],
                )
                for block in self.net.blocks:
                    law = limit_through(block.layers, law)
                    layers.append(law.stable())
            logs = []
            for measure in layers:
                atoms = measure.atoms.reshape(len(measure.atoms), len(t), -1).swapaxes(1, 2)
                masses = np.repeat(measure.masses, atoms.shape[1])
                own, first = log_scales(
                    alpha, atoms.reshape(-1, len(t)), masses, np.array([t, np.eye(len(t))[0]])
                )
                logs.append(max(own, first + math.log(resolution(alpha) / 100), -745))
            self._logs[rows, t] = np.array(logs)
        return self._logs[rows, t]

    def _features(self, rows: Indices, t: Floats) -> Floats:
        """What the first layer, which is exact, says of each subset."""
        net, alpha = self.net, self.net.alpha
        start = AtomLaw.of_inputs(alpha, net.arranged(self.inputs), Quadrature(1))
        first = limit_through(net.blocks[0].layers, start)
        columns = np.ascontiguousarray(first.atoms[..., 0].T) / (np.abs(first.atoms).max() or 1)

        def log_scale(sizes: Floats) -> Floats:
            unit = sizes.max(axis=-1, keepdims=True) + 1e-300
            return (
                np.log(unit[..., 0])
                + np.log((sizes / unit) ** alpha @ first.masses + 1e-300) / alpha
            )

        def describe(part: Indices) -> Floats:
            atoms = columns[part]
            sizes, along = np.abs(atoms), np.abs(t @ atoms)
            own = log_scale(sizes)
            if len(t) == 1:
                return own
            # How much of that scale is in atoms that lie across t rather than along it.
            tilted = along * (along / (np.abs(t) @ sizes + 1e-300)) ** (0.5 / alpha)
            ends = [own.max(axis=1), own.min(axis=1)] if abs(t[0]) == abs(t[1]) else list(own.T)
            across = log_scale(along)
            return np.column_stack([across, *ends, (log_scale(tilted) - across) * alpha])

        parts = np.array_split(rows, 1 + rows.size * columns.shape[1] // 2**20)
        return np.vstack([describe(part) for part in parts if len(part)])


def _check_error(error: float, depth: int) -> None:
    if error > _MOST_ERROR:
        raise ValueError(
            f"the limit of these inputs at depth {depth} has a standard error of {error:.0%} with "
            "all the points that are sensible, and quadrature does not apply to it. To accept "
            "that, give method='importance' and a number of points"
        )


def _accurate_run(
    sampler: Sampler, depth: int, summary: Callable[[Floats], float], growth: float
) -> list[tuple[AtomLaw, Floats]]:
    """The laws to `depth` with their errors, run again with more work if those are too large."""
    passed = list(islice(sampler.laws(sampler.effort(growth)), depth))
    if (excess := summary(passed[-1][1]) / _AIMED_ERROR) > 1:
        effort = sampler.effort(min(1.2 * growth * excess**2, _MOST_GROWTH))
        passed = list(islice(sampler.laws(effort, attempt=1), depth))
    return passed

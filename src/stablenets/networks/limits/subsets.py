"""The limit at one or two of many inputs. It does not depend on the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from stablenets.layers.layer import Indices, limit_through
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.atoms import AtomLaw
from stablenets.networks.limits.importance.run import Sampler
from stablenets.networks.limits.methods import has_quadrature
from stablenets.networks.limits.runs import Runs
from stablenets.networks.limits.steps import Quadrature
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads, one_blas_thread
from stablenets.spectral.measure import RelativeError, SpectralMeasure, resolution
from stablenets.spectral.scales import log_scales

INTERPOLATION_ERROR = 0.02  # the most that is accepted, on the subsets farthest from those known
_FIRST_KNOWN = 12
_MOST_KNOWN = 2_000
_BULK_FINENESS = 0.6
_CACHED_LAYERS = 1_000
_AIMED_ERROR = 0.012  # the standard error of a sampled subset
_MOST_ERROR = 0.03
_MOST_GROWTH = 16

Rows = tuple[int, ...]


class TooManySubsets(Exception):
    """More subsets would have to be computed than the caller allows."""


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

    def log_scales(
        self, rows: Indices, t: tuple[float, ...], depth: int, most: int | None = None
    ) -> Floats:
        """The log scale along t at each subset of `rows`, as subsets × depths.

        Among many subsets, a few are computed and the rest interpolated, once the interpolation has
        predicted the next few at `depth`. It never computes more than `most`.
        """
        logs = np.empty((len(rows), self.net.depth))
        known = np.zeros(len(rows), bool)

        def compute(which: Indices) -> None:
            if most is not None and known.sum() + len(which) > most:
                raise TooManySubsets
            subsets = [tuple(subset) for subset in rows[which].tolist()]
            logs[which] = np.reshape(
                map_in_threads(partial(self._along, t), subsets), (-1, logs.shape[1])
            )
            known[which] = True

        if len(rows) > 2 * _FIRST_KNOWN and self._has_quadrature(len(t)):
            features = self._features(rows, np.array(t))
            spread = _Spread(features)
            compute(spread.farthest(_FIRST_KNOWN))
            while not known.all() and known.sum() < _MOST_KNOWN:
                trial = spread.farthest(max(known.sum() // 4, 6))
                guess = _interpolated(features[known], logs[known, depth - 1], features[trial])
                compute(trial)
                if (np.abs(guess - logs[trial, depth - 1]) <= INTERPOLATION_ERROR).all():
                    logs[~known] = _interpolated(features[known], logs[known], features[~known])
                    return logs
        compute(np.flatnonzero(~known))
        return logs

    def _has_quadrature(self, k: int) -> bool:
        return has_quadrature(k, self.net.alpha, self.net.layout(self.inputs.shape[1:])[1:])

    def _layers(self, rows: Rows) -> Sequence[SpectralMeasure]:
        inputs = self.inputs[list(rows)]
        if self._has_quadrature(len(rows)):
            return Runs(self.net, inputs, np.arange(len(rows)), "quadrature", 0, ()).layers()
        sampler = Sampler.of(self.net, inputs, self.seed)
        passed = list(sampler.laws(sampler.effort(0.25)))
        if (excess := passed[-1][1].max() / _AIMED_ERROR) > 1:
            passed = list(sampler.laws(sampler.effort(min(excess**2 / 4, _MOST_GROWTH)), attempt=1))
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
                average = Quadrature(_BULK_FINENESS if alpha >= 0.5 else 1.0)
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


class _Spread:
    """Points in an order in which each is the farthest from all before it."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        self._distances = 1e9 + np.linalg.norm(points - points.mean(axis=0), axis=1)

    def farthest(self, count: int) -> Indices:
        """The next `count`, or fewer if the others coincide with points already taken."""
        chosen = []
        while len(chosen) < count and self._distances.max() > 1e-6:
            chosen.append(self._distances.argmax())
            gaps = np.linalg.norm(self._points - self._points[chosen[-1]], axis=1)
            np.minimum(self._distances, gaps, out=self._distances)
        return np.array(chosen, np.intp)


def _interpolated(points: Floats, values: Floats, wanted: Floats) -> Floats:
    """Cubic radial interpolation with a linear trend. The points may lie in a plane or a line."""
    from scipy.spatial.distance import cdist

    def basis(at: Floats) -> Floats:
        return np.column_stack([cdist(at, points) ** 3, np.ones(len(at)), at - points.mean(axis=0)])

    with one_blas_thread():
        top = basis(points)
        trend = top[:, len(points) :].T
        system = np.vstack([top, np.hstack([trend, np.zeros((len(trend), len(trend)))])])
        padded = np.concatenate([values, np.zeros((len(trend), *values.shape[1:]))])
        coefficients = np.linalg.lstsq(system, padded, rcond=1e-12)[0]
        parts = np.array_split(wanted, 1 + len(wanted) // 4096)
        return np.concatenate([basis(part) @ coefficients for part in parts])

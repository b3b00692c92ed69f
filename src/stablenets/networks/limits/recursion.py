"""The limit's spectral measure, layer by layer.

ψ¹(t) = |σ_b t·1|^α + Σ_j |σ_w t·x_j|^α
ψˡ(t) = |σ_b t·1|^α + E |σ_w t·φ(f)|^α,   f ~ the limit at layer l − 1
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.networks.limits.linear_growth import tail_atoms
from stablenets.networks.limits.methods import check_method
from stablenets.networks.limits.steps import quadrature_atoms, sampled_atoms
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
    """The limit at layers 1 to `architecture.depth`, for the k × I inputs `x`.

    `method` is "mc", "qmc" or "quadrature"; by default the most accurate that applies. The first
    layer and the n log n limit need no approximation, and their method is "exact".
    """
    inputs, columns = _distinct_rows(checked_inputs(x))
    method, points = check_method(
        method, len(inputs), architecture.alpha, points, architecture.depth
    )
    entropy = generator(rng).integers(1 << 63, size=2).tolist()
    recursion = _Recursion(copy(architecture), inputs, columns, method, points, entropy)
    measure = recursion.first_layer()
    layers = [recursion.for_all_inputs(measure)]
    for layer in range(2, architecture.depth + 1):
        measure = recursion.next_layer(measure, layer, run=0)
        layers.append(recursion.for_all_inputs(measure))
        if not architecture.needs_log_scaling:
            layers[-1].method = method
            layers[-1].error = partial(recursion.scale_error, layer, measure)
    return layers


def _distinct_rows(inputs: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct inputs in their order, and where each input is found among them."""
    places: dict[bytes, int] = {}
    columns = np.array([places.setdefault((row + 0.0).tobytes(), len(places)) for row in inputs])
    return inputs[np.unique(columns, return_index=True)[1]], columns


@dataclass
class _Recursion:
    """Run 0 is the result. Later runs use other random numbers or coarser rules, for its error."""

    architecture: Architecture
    inputs: Floats
    columns: NDArray[np.intp]
    method: str
    points: int
    entropy: list[int]
    # Only the layer last asked for is kept, so memory does not grow with the depth.
    latest_reruns: tuple[int, list[SpectralMeasure]] = field(default=(0, []))

    def first_layer(self) -> SpectralMeasure:
        return self._with_bias(self.inputs.T, np.ones(self.inputs.shape[1]))

    def next_layer(self, previous: SpectralMeasure, layer: int, run: int) -> SpectralMeasure:
        activation = self.architecture.activation
        if self.architecture.needs_log_scaling:
            return self._with_bias(*tail_atoms(previous, activation))
        if self.method == "quadrature":
            return self._with_bias(*quadrature_atoms(previous, activation, _FINENESS[run], layer))
        rng = np.random.default_rng([*self.entropy, run, layer])
        return self._with_bias(*sampled_atoms(previous, activation, self.method, self.points, rng))

    def for_all_inputs(self, measure: SpectralMeasure) -> SpectralMeasure:
        if len(self.columns) == len(self.inputs):
            return copy(measure)
        return SpectralMeasure(measure.alpha, measure.atoms[:, self.columns], measure.masses)

    def scale_error(self, layer: int, result: SpectralMeasure, t: Floats) -> Floats:
        runs = [result, *self._reruns(layer)]
        scales = np.array([self.for_all_inputs(measure).scale(t) for measure in runs])
        if self.method == "quadrature":
            return 2 * np.abs(scales - scales[0]).max(axis=0) + _SHARED_ERROR * scales[0]
        unit = np.maximum(scales.max(axis=0), np.finfo(float).tiny)
        return unit * (scales / unit).std(axis=0, ddof=1)

    def _reruns(self, layer: int) -> list[SpectralMeasure]:
        count = len(_FINENESS) - 1 if self.method == "quadrature" else _RANDOM_RERUNS
        reached, measures = self.latest_reruns
        if not 0 < reached <= layer:
            reached, measures = 1, [self.first_layer()] * count
        for step in range(reached + 1, layer + 1):
            measures = [self.next_layer(old, step, run) for run, old in enumerate(measures, 1)]
        self.latest_reruns = layer, measures
        return measures

    def _with_bias(self, atoms: Floats, masses: Floats) -> SpectralMeasure:
        net = self.architecture
        with np.errstate(over="ignore"):
            atoms = np.vstack([np.full(len(self.inputs), net.sigma_b), net.sigma_w * atoms])
        masses = np.append(1.0, masses)
        if not (np.isfinite(atoms).all() and np.isfinite(masses).all()):
            raise ValueError("x, sigma_w and depth give a limit whose scale overflows")
        return SpectralMeasure(net.alpha, atoms, masses)

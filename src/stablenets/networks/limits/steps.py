"""One step of the recursion: atoms and masses with Σ masses_j |t·atoms_j|^α ≈ E |t·φ(f)|^α."""

from functools import partial

import numpy as np

from stablenets.layers.activations import Activation
from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.networks.limits.quadrature.step import moment_by_quadrature
from stablenets.networks.limits.sobol import sobol_points
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

_LARGEST = 1e300


def sampled_atoms(
    previous: SpectralMeasure,
    activation: Activation,
    method: str,
    points: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """φ of independent draws ("mc", the paper's method) or of Sobol points, with equal masses."""
    draws = previous.sample(points, rng) if method == "mc" else sobol_points(previous, points, rng)
    return _activate(activation, draws), np.full(points, 1 / points)


def quadrature_atoms(
    previous: SpectralMeasure, activation: Activation, fineness: float, layer: int
) -> tuple[Floats, Floats]:
    moment = Moment(previous.alpha, partial(_activate, activation), activation.growth)
    return moment_by_quadrature(previous, moment, fineness, scattered=layer == 2)


def _activate(activation: Activation, values: Floats) -> Floats:
    """φ of values that may have overflowed, as they do at small α."""
    with np.errstate(all="ignore"):
        result = np.asarray(activation.function(values.clip(-_LARGEST, _LARGEST)), np.float64)
    if not np.isfinite(result).all():
        raise ValueError(f"activation is not finite at {values[~np.isfinite(result)][0]:.3g}")
    return result

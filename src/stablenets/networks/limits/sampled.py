"""One step of the recursion, with the mean over f replaced by a mean over points."""

import numpy as np

from stablenets.arguments import Floats
from stablenets.networks.activations import Activation
from stablenets.spectral.measure import SpectralMeasure

_LARGEST = 1e300


def activate(activation: Activation, values: Floats) -> Floats:
    """φ of values that may have overflowed, as they do at small α."""
    with np.errstate(all="ignore"):
        result = np.asarray(activation.function(values.clip(-_LARGEST, _LARGEST)), np.float64)
    if not np.isfinite(result).all():
        raise ValueError(f"activation is not finite at {values[~np.isfinite(result)][0]:.3g}")
    return result


def monte_carlo_atoms(
    previous: SpectralMeasure, activation: Activation, points: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The paper's method: φ of independent draws, with equal masses."""
    return activate(activation, previous.sample(points, rng)), np.full(points, 1 / points)

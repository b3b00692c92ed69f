"""What the quadratures share: the function that they average, and the radii that matter."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stablenets.numerics.arguments import Floats

_LOG_LARGEST = 690.0


@dataclass(frozen=True)
class Moment:
    """The moment E |t·φ(f)|^α, for an elementwise φ(s) = O(|s|^growth).

    A quadrature gives it as atoms and masses, with Σ masses_j |t·atoms_j|^α ≈ E |t·φ(f)|^α. Far
    out, probabilities underflow where the terms do not. So for a radius r > 1 in units of the
    scale, its `weights` are probabilities times r^α, and its atoms are divided by r.
    """

    alpha: float
    function: Callable[[Floats], Floats]
    growth: float

    def atoms(self, points: Floats, radii: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """φ of n × k points and of their opposites, which coincide if φ is odd."""
        values, mirrored = self.function(points), self.function(-points)
        shrink = 1 / np.maximum(radii, 1)[:, None]
        if np.array_equal(values, -mirrored):
            return values * shrink, weights
        return np.concatenate([values * shrink, mirrored * shrink]), np.tile(weights / 2, 2)

    @property
    def tail_rate(self) -> float:
        """Far out the terms fall at least as r^(−rate), per unit of log r. For α < 2."""
        return self.alpha * (1 - self.growth)

    def last_log_radius(self, smallest: float, largest: float, decay: float) -> float:
        """Where the terms have fallen by exp(−decay), for coordinates with these scales.

        A small scale postpones the fall until φ sees arguments of ordinary size.
        """
        if self.alpha == 2:
            return math.log(14.0)
        wanted = max(0, -math.log(smallest)) + decay / self.tail_rate
        return min(wanted, _LOG_LARGEST - max(0, math.log(largest)))


def ray_offsets(count: int) -> Floats:
    """Radial offsets in [0, 1) that differ from ray to ray, so that errors at cusps average out."""
    return np.arange(count, dtype=np.float64) * ((math.sqrt(5) - 1) / 2) % 1

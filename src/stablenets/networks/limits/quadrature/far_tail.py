"""Quadrature of the far tail of a stable law in the plane, where inversion loses its digits.

Far out, f is one large jump along an atom plus an ordinary draw. The tail decides the moment when
the ridge is thin: only such jumps then carry the two outputs apart, and where on the ridge they
start decides how much of the jump φ lets through.
"""

import math
from functools import lru_cache

import numpy as np

from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.numerics.arguments import Floats
from stablenets.spectral.ridge import RidgeFrame
from stablenets.stable.tails import tail_constant
from stablenets.sums.weight_tables import size_quantiles

_HANDOVER = 3.0  # the range of log radii over which the tail takes over
_PLASTIC = 1.324717957244746  # its inverse powers step a low-discrepancy sequence in the plane
_STEPS = (1 / _PLASTIC, 1 / _PLASTIC**2, math.sqrt(2))
_QUANTILES = 2048


@lru_cache(maxsize=32)
def _middle_quantiles(alpha: float) -> Floats:
    lower = -size_quantiles((2 * np.arange(_QUANTILES // 2) + 1) / _QUANTILES, alpha)
    return np.append(lower, -lower[::-1])


class FarTail:
    """The law of standardised atoms beyond a radius, in the maximum norm."""

    def __init__(
        self, moment: Moment, atoms: Floats, masses: Floats, frame: RidgeFrame, fineness: float
    ) -> None:
        self._moment, self._frame = moment, frame
        self._farthest = 1e300 / max(frame.length, 1)
        # The relative error of the approximation is about radius^(−α).
        self._start = min(11 / moment.alpha, 27) + 2 * math.log(fineness)
        self.takeover = self._start + _HANDOVER
        smallest, largest = sorted((frame.width, frame.length))
        self._last = moment.last_log_radius(smallest, largest, decay=18)
        lengths = np.abs(atoms).max(axis=1)
        order = np.argsort(np.arctan2(atoms[:, 1], atoms[:, 0]) % np.pi, kind="stable")
        order = order[lengths[order] > 0]
        self._directions = frame.restored(atoms[order] / lengths[order, None])
        self._below = np.cumsum(masses[order] * lengths[order] ** moment.alpha)

    def part(self, log_radii: Floats) -> Floats:
        """The part of the mass at each radius that the tail answers for."""
        x = ((log_radii - self._start) / _HANDOVER).clip(0, 1)
        return x - np.sin(2 * np.pi * x) / (2 * np.pi)

    def atoms(self, count: int) -> tuple[Floats, Floats]:
        """Atoms and masses from a quasi-random choice of atom, radius and starting point."""
        alpha, index = self._moment.alpha, np.arange(count) + 0.5
        picks = np.searchsorted(self._below, index / count * self._below[-1])
        sequence = np.outer(index, _STEPS) % 1
        fractions = sequence[:, 0]
        # A rough starting point will do, with independent coordinates in the frame.
        quantiles = _middle_quantiles(alpha)[(sequence[:, 1:] * _QUANTILES).astype(np.intp)]
        starts = self._frame.restored(quantiles.clip(-self._farthest, self._farthest))
        # One more unit of the range stands for everything beyond the last radius.
        length = max(self._last - self._start, 0)
        log_radii = self._start + fractions * (length + 1)
        beyond = log_radii > self._last
        weights = self.part(log_radii) * np.where(beyond, 1 / self._moment.tail_rate, 1)
        weights *= alpha * tail_constant(alpha) * self._below[-1] * (length + 1) / count
        radii = np.exp(np.minimum(log_radii, self._last))
        return self._moment.atoms(self._directions[picks] * radii[:, None] + starts, radii, weights)

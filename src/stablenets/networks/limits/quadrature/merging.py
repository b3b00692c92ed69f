"""Many atoms in the plane replaced by a few thousand, with nearly the same scale everywhere.

The directions fall into eight sectors, each beside an axis or a diagonal, where a measure may
have structure of any fineness. An atom is placed in its sector by its offset from that line.
"""

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled

# An offset's bin comes from its bits: 512 bins to the octave down to 2⁻⁶⁰, and 16 below.
_FINE_FROM = (1023 - 60) << 9
_COARSE_BINS = _FINE_FROM >> 5
_BINS = _COARSE_BINS + 59 * 512 + 1
_WIDE_FROM = _BINS - 3 * 512
_FORESIGHT = 0.25
_SWAPPED, _OPPOSED, _DIAGONAL = 1, 2, 4


def merged_by_direction(
    alpha: float, atoms: Floats, masses: Floats, count: int
) -> tuple[Floats, Floats]:
    """About `count` atoms with positive masses. Those given may be slightly negative."""
    lengths = np.maximum(np.abs(atoms[:, 0]), np.abs(atoms[:, 1]))
    unit = lengths.max()
    if unit == 0:
        return atoms[:0], masses[:0]
    totals, moments = np.zeros((2, 8 * _BINS))
    _fill_bins(atoms, masses * (lengths / unit) ** alpha, totals, moments)
    bins = np.flatnonzero(totals)
    (sectors, places), masses = np.divmod(bins, _BINS), totals[bins]
    offsets = (moments[bins] / masses).clip(0, 0.5)
    powers = offsets**alpha
    costs = np.concatenate(
        [_costs(alpha, line, sectors, places, masses, powers) for line in range(8)]
    )
    levels = np.floor(np.cumsum(costs) / (costs.sum() + np.finfo(float).tiny) * count)
    # A light sector may still decide a tiny scale elsewhere, so no atom spans a wide angle.
    slices = (places >= _WIDE_FROM) * (places >> 5)
    starts = np.flatnonzero(np.diff(levels + slices + sectors * _BINS, prepend=-1))
    # This offset keeps the scale across the sector's line exact.
    moments, masses = np.add.reduceat(masses * powers, starts), np.add.reduceat(masses, starts)
    kept = masses > 0
    offsets = (moments[kept] / masses[kept]).clip(0, 0.5**alpha) ** (1 / alpha)
    return unit * _directions(sectors[starts][kept], offsets), masses[kept]


@compiled
def _fill_bins(atoms: Floats, masses: Floats, totals: Floats, moments: Floats) -> None:
    offset = np.empty(1)
    bits = offset.view(np.int64)
    for j in range(len(masses)):
        first, second = abs(atoms[j, 0]), abs(atoms[j, 1])
        major, minor = max(first, second), min(first, second)
        if major > 0:
            diagonal = 2 * minor > major
            offset[0] = (major - minor if diagonal else minor) / major
            fine = bits[0] >> 43
            place = fine >> 5 if fine < _FINE_FROM else fine - _FINE_FROM + _COARSE_BINS
            opposed = (atoms[j, 0] < 0) != (atoms[j, 1] < 0)
            sector = _SWAPPED * (second > first) + _OPPOSED * opposed + _DIAGONAL * diagonal
            totals[sector * _BINS + place] += masses[j]
            moments[sector * _BINS + place] += masses[j] * offset[0]


def _costs(
    alpha: float,
    sector: int,
    sectors: NDArray[np.intp],
    places: NDArray[np.intp],
    masses: Floats,
    powers: Floats,
) -> Floats:
    """How much of a merged atom each bin of a sector deserves.

    Merging a mass m over a width w errs by about m·w^α, in the direction across it. The costs
    even that out, relative to a rough value of ψ in that direction. They also follow each bin's
    part in ψ across the sector's line, which the next layer reads at a finer grain.
    """
    inside = sectors == sector
    opposite = sectors == sector ^ (_SWAPPED if sector & _DIAGONAL else _OPPOSED)
    masses = np.abs(masses)
    beyond = masses[~(inside | opposite)].sum() / 2 + (masses * powers)[opposite].sum()
    masses, powers = masses[inside], powers[inside]
    farther = np.cumsum((masses * powers)[::-1])[::-1]
    exponents = np.cumsum(masses) * powers + farther + beyond + np.finfo(float).tiny
    widths = np.where(places[inside] < _COARSE_BINS, 1 / 16, 1 / 512)
    # A bin after empty ones must not be merged across them for free.
    widths = widths * np.diff(places[inside], prepend=places[inside][:1] - 1).clip(max=512)
    rough = min(alpha, 1.0)
    local = (masses * powers / exponents * widths**rough) ** (1 / (1 + rough))
    across = (masses * powers / (farther[:1] + beyond + np.finfo(float).tiny) * widths**2) ** (
        1 / 3
    )
    return local + _FORESIGHT * across


def _directions(sectors: NDArray[np.intp], offsets: Floats) -> Floats:
    minors = np.where(sectors & _DIAGONAL, 1 - offsets, offsets)
    minors *= np.where(sectors & _OPPOSED, -1, 1)
    swapped = sectors & _SWAPPED
    return np.stack([np.where(swapped, minors, 1), np.where(swapped, 1, minors)], axis=1)

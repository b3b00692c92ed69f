"""Many points of one law: polynomials through the integrals, on the panels where points crowd.

A panel is a quarter of a binade of the distance from the centre, so a point's panel and its place
in it are bit fields of that distance. A polynomial is used only if its last Chebyshev coefficients
show that it has converged; all other points get the integral itself.
"""

import numpy as np
from numpy.typing import NDArray

from stablenets.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.stable.integral import LOG_PDF, log_law
from stablenets.stable.shape import shape_of

TERMS = 12
PLACE_BITS = 50  # of the 52 in a mantissa
PANELS = 1 << (64 - PLACE_BITS)
TOLERANCE = 2e-11  # on the last two coefficients of the logarithm
WORTH_PANELS = 500  # points

_ANGLES = np.pi * (np.arange(TERMS) + 0.5) / TERMS
_TO_CHEBYSHEV = np.cos(np.outer(_ANGLES, np.arange(TERMS))) * np.r_[1, [2] * (TERMS - 1)] / TERMS


def _powers_of_chebyshev() -> Floats:
    powers = np.eye(TERMS)
    for k in range(2, TERMS):
        powers[k] = 2 * np.roll(powers[k - 1], 1) - powers[k - 2]
    return powers


_TO_POWERS = _powers_of_chebyshev()


@compiled(forceinline=True)
def _bits(x: float, centre: float, margin: float) -> np.uint64:
    distance = x - centre
    return np.float64(distance + np.copysign(margin, distance)).view(np.uint64)


@compiled
def _count(x: Floats, centre: float, margin: float) -> NDArray[np.int64]:
    counts = np.zeros(PANELS, np.int64)
    for i in range(len(x)):
        counts[_bits(x[i], centre, margin) >> np.uint64(PLACE_BITS)] += 1
    return counts


@compiled(fastmath={"contract"})
def _evaluate(
    x: Floats, centre: float, margin: float, rows: NDArray[np.uint16], powers: Floats, out: Floats
) -> None:
    for i in range(len(x)):
        bits = _bits(x[i], centre, margin)
        row = rows[bits >> np.uint64(PLACE_BITS)]
        place = np.int64(bits & np.uint64((1 << PLACE_BITS) - 1)) * 2.0 ** (1 - PLACE_BITS) - 1
        even, odd = powers[row, TERMS - 2], powers[row, TERMS - 1]
        for k in range(TERMS - 4, -1, -2):
            even = even * (place * place) + powers[row, k]
            odd = odd * (place * place) + powers[row, k + 1]
        out[i] = even + place * odd


def log_many(row: int, x: Floats, alpha: float, beta: float, s1: bool) -> Floats:
    """One row of `log_law`, for a 1-D array of points of one law."""

    def exact(points: Floats) -> Floats:
        alphas, betas = np.full(points.size, alpha), np.full(points.size, beta)
        return log_law(points.ravel(), alphas, betas, s1, row != LOG_PDF)[row].reshape(points.shape)

    if len(x) < WORTH_PANELS:
        return exact(x)
    # Small α has ever finer detail towards the S1 origin; otherwise the law is smooth about S0's.
    shift = 0.0 if alpha == 1 else shape_of(alpha, beta).shift
    if alpha < 0.75:
        centre, margin = 0.0 if s1 else -shift, 0.0
    else:
        centre, margin = shift if s1 else 0.0, 1.0
    crowded = np.flatnonzero(_count(x, centre, margin) > TERMS).astype(np.uint64)
    with np.errstate(invalid="ignore", over="ignore"):
        start, end = ((crowded + k << PLACE_BITS).view(np.float64)[:, None] for k in (0, 1))
        nodes = start + (end - start) * (1 + np.cos(_ANGLES)) / 2
        values = exact(nodes - np.copysign(margin, nodes) + centre)
        level = values[:, :1]
        series = np.einsum("pn,nk->pk", values - level, _TO_CHEBYSHEV)
        # Below −1000 a value is 0 and only its logarithm has digits.
        allowed = TOLERANCE * np.maximum(1, -values.max(axis=1) / 1000)
        sound = np.abs(series[:, -2:]).sum(axis=1) < allowed
        # The nodes were rounded when the centre was added back; that must not have moved them.
        sound &= np.ptp(values, axis=1) * np.spacing(abs(centre)) < allowed * abs(end - start)[:, 0]
    powers = np.einsum("pk,kj->pj", series[sound], _TO_POWERS)
    powers[:, :1] += level[sound]
    rows = np.zeros(PANELS, np.uint16)  # row 0 gives NaN
    rows[crowded[sound]] = 1 + np.arange(len(powers))
    logs = np.empty(len(x))
    _evaluate(x, centre, margin, rows, np.vstack([np.full(TERMS, np.nan), powers]), logs)
    rest = np.flatnonzero(np.isnan(logs))
    logs[rest] = exact(x[rest])
    return logs

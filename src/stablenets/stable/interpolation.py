"""Many points of one law: polynomials through the integrals, on the panels where points crowd.

A panel is a fraction of a binade of the distance from the centre, so a point's panel and its place
in it are bit fields of that distance. A polynomial is used only if its last Chebyshev coefficients
show that it has converged. The other points try narrower panels, and then the integral itself.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.stable.integral import log_row
from stablenets.stable.shape import shape_of

TERMS = 12
PLACE_BITS = (50, 48, 46)  # of the 52 in a mantissa: 4, 16 and 64 panels to a binade
TOLERANCE = 5e-11  # on the last two coefficients of the logarithm
UNDERFLOW = -1500.0  # below this only the logarithm has digits, whatever the scale
WORTH_PANELS = 500  # points
BATCH = 1 << 24  # points in one compiled call


def _chebyshev_in_powers() -> Floats:
    powers = np.eye(TERMS)
    for k in range(2, TERMS):
        powers[k] = 2 * np.roll(powers[k - 1], 1) - powers[k - 2]
    return powers


_ANGLES = np.linspace(0, np.pi, TERMS)
_TO_CHEBYSHEV = np.linalg.inv(np.cos(np.outer(np.arange(TERMS), _ANGLES)))
_TO_POWERS = _chebyshev_in_powers()

Layout = tuple[float, float, int]  # the centre, a margin added to distances from it, the place bits


@compiled(forceinline=True)
def _locate(x: float, layout: Layout) -> tuple[np.uint64, np.int64]:
    centre, margin, place_bits = layout
    bits = np.float64((x - centre) + np.copysign(margin, x - centre)).view(np.uint64)
    return bits >> np.uint64(place_bits), np.int64(bits & np.uint64((1 << place_bits) - 1))


@compiled
def _count(x: Floats, layout: Layout, counts: NDArray[np.int64]) -> None:
    for i in range(len(x)):
        counts[_locate(x[i], layout)[0]] += 1


@compiled(fastmath={"contract"})
def _evaluate(
    x: Floats, layout: Layout, rows: NDArray[np.uint32], powers: Floats, out: Floats
) -> None:
    unit = 2.0 / (1 << layout[2])
    for i in range(len(x)):
        panel, offset = _locate(x[i], layout)
        row, place = rows[panel], offset * unit - 1
        even, odd = powers[row, TERMS - 2], powers[row, TERMS - 1]
        for k in range(TERMS - 4, -1, -2):
            even = even * (place * place) + powers[row, k]
            odd = odd * (place * place) + powers[row, k + 1]
        out[i] = even + place * odd


def _interpolated(exact: Callable[[Floats], Floats], x: Floats, layout: Layout) -> Floats:
    """NaN at the points that have no sound polynomial."""
    centre, margin, place_bits = layout
    counts = np.zeros(1 << (64 - place_bits), np.int64)
    for part in batches(len(x), BATCH):
        _count(x[part], layout, counts)
    crowded = np.flatnonzero(counts > TERMS).astype(np.uint64)
    with np.errstate(invalid="ignore", over="ignore"):
        start, end = (((crowded + k) << place_bits).view(np.float64) for k in (0, 1))
        nodes = start[:, None] + np.outer(end - start, (1 + np.cos(_ANGLES)) / 2)
        values = exact((nodes - np.copysign(margin, nodes) + centre).ravel()).reshape(nodes.shape)
        top = values.max(axis=1)
        changes = np.where(top[:, None] == -np.inf, 0, values - top[:, None])
        series = np.einsum("pn,nk->pk", changes, _TO_CHEBYSHEV)
        # Adding the centre back has rounded the nodes, and so their values.
        rounding = np.ptp(changes, axis=1) * np.spacing(abs(centre)) / abs(end - start)
        error = np.abs(series[:, -2:]).sum(axis=1) + rounding
        sound = error < TOLERANCE * np.where(top < UNDERFLOW, -top, 1)
    powers = np.einsum("pk,kj->pj", series[sound], _TO_POWERS)
    powers[:, 0] += top[sound]
    rows, logs = np.zeros(len(counts), np.uint32), np.empty(len(x))
    rows[crowded[sound]] = 1 + np.arange(len(powers))
    powers = np.vstack([np.full(TERMS, np.nan), powers])
    for part in batches(len(x), BATCH):
        _evaluate(x[part], layout, rows, powers, logs[part])
    return logs


def log_many(row: int, x: Floats, alpha: float, beta: float, s1: bool) -> Floats:
    """One row of `log_law`, for a 1-D array of points of one law."""

    def exact(points: Floats) -> Floats:
        alphas, betas = np.full(len(points), alpha), np.full(len(points), beta)
        return log_row(row, points, alphas, betas, s1)

    def refined(points: Floats, place_bits: tuple[int, ...]) -> Floats:
        if len(points) < WORTH_PANELS or not place_bits:
            return exact(points)
        logs = _interpolated(exact, points, (*_centre(alpha, beta, s1), place_bits[0]))
        rest = np.flatnonzero(np.isnan(logs))
        logs[rest] = refined(points[rest], place_bits[1:])
        return logs

    return refined(x, PLACE_BITS)


def _centre(alpha: float, beta: float, s1: bool) -> tuple[float, float]:
    """With its margin. Small α has ever finer detail towards the S1 origin; the rest is smooth."""
    shift = 0.0 if alpha == 1 else shape_of(alpha, beta).shift
    if alpha < 0.75:
        return 0.0 if s1 else -shift, 0.0
    return shift if s1 else 0.0, 1.0

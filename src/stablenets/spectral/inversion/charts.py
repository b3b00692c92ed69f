"""The scale function of a round law in the plane, tabulated on two charts of directions.

Chart 0 holds the rays r·(1, u) and chart 1 the rays r·(u, 1), for |u| ≤ 1. The scale at u is that
of the linear form which vanishes on the ray: along (−u, 1) in chart 0, and (1, −u) in chart 1.
It has a cusp at each atom, and the law a ridge, so the knots crowd towards the heavy atoms.
"""

from dataclasses import dataclass

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.spectral.scales import log_scales

EDGE = 1.25  # the tables overlap, so that no integral meets their seam near its pole
_HEAVY_SHARE = 0.004
MOST_HEAVY = 24
_CLUSTER_RADIUS = 0.005
_CLUSTER_SHARE = 0.03
_LONGEST_STEP = 0.03
_CLOSEST = 1e-13


@dataclass(frozen=True)
class Chart:
    slopes: Floats  # of the rays, from −1 to 1, with the cusps among them
    knots: Floats  # of the table, from −EDGE to EDGE
    cubics: Floats  # of the log scale on each interval, highest power first
    cusps: Floats  # slopes on the whole line
    detail: float  # how much finer than the rays the table is, for cusps that are not listed


def detail_for_scattered(alpha: float, count: int) -> float:
    """Scattered atoms, too many to list as cusps, make the scale rough: the more so at small α."""
    return min(max(5 / alpha**3, 1.0), 40.0) if count > MOST_HEAVY else 1.0


def tabulate_charts(
    alpha: float,
    atoms: Floats,
    masses: Floats,
    marked: Floats,
    nearness: Floats,
    fineness: float,
    detail: float,
) -> tuple[Chart, Chart]:
    """Both charts for standardised atoms.

    `marked` directions count as cusps too, and the full density of knots is kept as close to each
    as its `nearness` says.
    """
    from scipy.interpolate import CubicSpline

    heavy = _heavy_directions(alpha, atoms, masses)
    directions = np.vstack([marked, heavy])
    nearness = np.append(nearness, np.full(len(heavy), 0.1))
    charts = []
    for axis in (0, 1):
        with np.errstate(divide="ignore", over="ignore"):
            slopes = (directions[:, 1 - axis] / directions[:, axis]).clip(-1e300, 1e300)
        rays = _knots(alpha, slopes, nearness, fineness * detail**0.125)
        pieces = np.ceil(np.diff(rays) * fineness * detail / _LONGEST_STEP / 1.6)
        knots = subdivided(rays, pieces)
        forms = np.stack([-knots, np.ones_like(knots)], axis=1)
        logs = log_scales(alpha, atoms[:, [axis, 1 - axis]], masses, forms)
        cubics = np.ascontiguousarray(CubicSpline(knots, logs).c.T)
        charts.append(Chart(rays[np.abs(rays) <= 1], knots, cubics, np.unique(slopes), detail))
    return charts[0], charts[1]


def subdivided(edges: Floats, pieces: Floats) -> Floats:
    """The edges after each interval is cut into its whole number of equal pieces."""
    return np.interp(np.arange(pieces.sum() + 1), np.append(0, np.cumsum(pieces)), edges)


def _heavy_directions(alpha: float, atoms: Floats, masses: Floats) -> Floats:
    """The directions of heavy atoms, and of the middles of tight clusters of light ones."""
    angles = np.arctan2(atoms[:, 1], atoms[:, 0]) % np.pi
    order = np.argsort(angles, kind="stable")
    atoms, angles = atoms[order], angles[order]
    shares = masses[order] * np.abs(atoms).max(axis=1) ** alpha
    heaviest = np.argsort(-shares, kind="stable")[:MOST_HEAVY]
    chosen = [index for index in heaviest if shares[index] > _HEAVY_SHARE]
    shares[chosen] = 0
    starts, ends = np.searchsorted(angles, [angles - _CLUSTER_RADIUS, angles + _CLUSTER_RADIUS])
    below = np.append(0, np.cumsum(shares))
    around = below[ends] - below[starts]
    for index in chosen:
        around[starts[index] : ends[index]] = 0
    while around[centre := int(around.argmax())] > _CLUSTER_SHARE:
        middle = (below[starts[centre]] + below[ends[centre]]) / 2
        chosen.append(np.searchsorted(below, middle) - 1)
        around[np.abs(angles - angles[centre]) < 4 * _CLUSTER_RADIUS] = 0
    return atoms[np.array(chosen, dtype=np.intp)]


def _knots(alpha: float, cusps: Floats, nearness: Floats, fineness: float) -> Floats:
    rough = min(alpha, 1.0)
    closest = np.maximum(nearness * (1e-6 / fineness**3) ** (1 / rough), _CLOSEST)
    stops = np.unique(np.append(cusps[np.abs(cusps) < EDGE - 0.05], [-EDGE, -1, 1, EDGE]))
    crowded = np.diff(stops) < _CLOSEST / 10
    # Of two stops that differ by rounding one is dropped, but never an end of the chart.
    stops = np.delete(stops, np.flatnonzero(crowded) + (np.abs(stops[:-1][crowded]) == 1))
    knots = np.empty(int(800 * len(stops) * max(fineness, 1)))
    count = _march(stops, cusps, nearness, closest, rough / 4, fineness, knots)
    return knots[:count].copy()


@compiled
def _march(
    stops: Floats,
    cusps: Floats,
    nearness: Floats,
    closest: Floats,
    easing: float,
    fineness: float,
    knots: Floats,
) -> int:
    """Steps in proportion to the distance from the cusps, longer where little mass is left."""
    knots[0] = u = stops[0]
    count = 1
    for stop in stops[1:]:
        while u < stop:
            step = _LONGEST_STEP / fineness
            for c in range(len(cusps)):
                distance = max(abs(u - cusps[c]), closest[c])
                ratio = 0.2 / fineness * max(1.0, (nearness[c] / distance) ** easing)
                step = min(step, distance * min(ratio, 0.5))
            u = stop if u + 1.5 * step > stop else u + step
            knots[count] = u
            count += 1
    return count

"""Fourier inversion along rays.

With σ(u) the scale function of a chart, z(v) = r |v| / σ(u + v), and the kernels K and g,

    the mass per unit of log r on slopes below u  =  const + π⁻² ∫ K(z) dv / v
    the density at r·(1, u)                       =  (2π²)⁻¹ ∫ g(z) dv / σ(u + v)²

The terms of an integral are spread over a grid of log(z / r). One correlation with the kernel
then gives all radii at once.
"""

import math
from dataclasses import dataclass

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.spectral.inversion.charts import EDGE, Chart, subdivided
from stablenets.spectral.inversion.kernels import SPLINE, SUPPORT, grid_step, radial_kernel


def _panel_rule(order: int, power: int) -> Floats:
    """Gauss's nodes and weights on [0, 1], crowded towards 0 by a power."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    nodes = (nodes + 1) / 2
    return np.array([nodes**power, weights / 2 * power * nodes ** (power - 1)])


_SMOOTH = _panel_rule(8, 1)
_CUSPED = _panel_rule(12, 3)
_BATCH = 256  # rays in one compiled call


@dataclass(frozen=True)
class RadialGrid:
    """The log radii `step`·(`first`, `first` + 1, ...) that carry spline coefficients."""

    step: float
    first: int
    count: int

    @classmethod
    def covering(cls, alpha: float, low: float, high: float) -> "RadialGrid":
        step = grid_step(alpha)
        first = math.floor(low / step) - SUPPORT
        return cls(step, first, math.ceil(high / step) + SUPPORT - first)

    def positions(self, log_radii: Floats) -> Floats:
        return log_radii / self.step - self.first


def log_peak_width(alpha: float) -> float:
    """The radius over which the density of a standardised law changes near the origin."""
    return -(math.lgamma(4 / alpha) - math.lgamma(2 / alpha)) / 2


def flat_log_radius(alpha: float) -> float:
    """Within this radius the density of a standardised law is constant to about eight digits."""
    return log_peak_width(alpha) - 9


def along_rays(
    alpha: float, chart: Chart, other: Chart, grid: RadialGrid, density: bool, fineness: float
) -> Floats:
    """The density or the mass, as `chart.slopes` × radial spline coefficients."""
    edges = _panel_edges(alpha, grid, fineness, chart.detail)
    # log(z / r) = log v − log σ, and the log scale of a round law lies within `spread` of 0.
    spread = 1 + max(np.abs(chart.cubics[:, 3]).max(), np.abs(other.cubics[:, 3]).max())
    first = math.floor((edges[0] - spread - 1) / grid.step) - SUPPORT
    size = math.ceil((spread + (edges[-1] if density else 1)) / grid.step) + SUPPORT - first
    kernel = radial_kernel(alpha, density)
    start = len(kernel) // 2 + first + grid.first
    kernel = kernel[start : start + size + grid.count]
    values = np.zeros((len(chart.slopes), grid.count))
    tables = (chart.knots, chart.cubics, other.knots, other.cubics)
    lattice = (grid.step, first, size, -grid.first if density else grid.count)
    for part in batches(len(values), _BATCH):
        slopes = chart.slopes[part]
        _integrate(slopes, chart.cusps, tables, edges, kernel, lattice, density, values[part])
    return values / (2 * np.pi**2 if density else np.pi**2)


def _panel_edges(alpha: float, grid: RadialGrid, fineness: float, detail: float) -> Floats:
    """Panels in log v. They do not move with u, so that their errors cancel between rays."""
    length = min(1.6 / alpha, 2.0) / math.sqrt(fineness)
    inner = np.arange(3.0, -(grid.first + grid.count) * grid.step - 7 - length, -length)
    outer = [edge for edge in (5.0, 8.0, 12.0, 17.0, 24.0, 34.0) if edge * min(alpha, 1) < 25]
    edges = np.append(inner[::-1], outer)
    # Cusps that are not listed get no panels of their own, but short ones. Most lie near v = 1.
    middles = (edges[1:] + edges[:-1]) / 2
    wanted = detail * np.diff(edges) / length * np.exp(-np.abs(middles) / 3)
    return subdivided(edges, np.rint(wanted).clip(min=1))


@compiled
def _integrate(
    slopes: Floats,
    cusps: Floats,
    tables: tuple[Floats, Floats, Floats, Floats],
    edges: Floats,
    kernel: Floats,
    lattice: tuple[float, int, int, int],
    density: bool,
    values: Floats,
) -> None:
    knots, cubics, other_knots, other_cubics = tables
    step, first, size, unit_radius = lattice
    nodes = np.empty((2, _SMOOTH.size * len(edges) + 2 * _CUSPED.size * (len(cusps) + 1)))
    breaks = np.empty(len(cusps) + 1)
    terms = np.empty((2, size))
    for ray in range(len(slopes)):
        u = slopes[ray]
        count = _place_nodes(u, cusps, edges, breaks, nodes)
        here = _locate(knots, 0, u)
        own_log_scale = _cubic(knots, cubics, here, u)
        terms[:] = 0
        for side in (-1.0, 1.0):
            near, far = here, 0
            for node in range(count):
                log_v, weight = nodes[0, node], nodes[1, node]
                v = math.exp(log_v)
                w = u + side * v
                if abs(w) < EDGE:
                    near = _locate(knots, near, w)
                    log_scale = _cubic(knots, cubics, near, w)
                else:
                    far = _locate(other_knots, far, 1 / w)
                    log_scale = _cubic(other_knots, other_cubics, far, 1 / w) + math.log(abs(w))
                factor = v * math.exp(-2 * log_scale) if density else side
                _spread(terms, 0, (log_v - log_scale) / step - first, weight * factor)
        if density:
            # With σ held constant the integral is zero, and at large r it has the same large
            # terms and errors as ours. Subtracting it leaves the small true value.
            factor = -2 * math.exp(-2 * own_log_scale)
            for node in range(count):
                position = (nodes[0, node] - own_log_scale) / step - first
                _spread(terms, 1, position, factor * nodes[1, node] * math.exp(nodes[0, node]))
        for i in range(size):
            _add_multiple(values[ray, :unit_radius], terms[0, i], kernel[i:])
            _add_multiple(
                values[ray, unit_radius:], terms[0, i] + terms[1, i], kernel[i + unit_radius :]
            )


@compiled(fastmath={"contract"})
def _add_multiple(target: Floats, factor: float, source: Floats) -> None:
    for j in range(len(target)):
        target[j] += factor * source[j]


@compiled(fastmath={"contract"})
def _spread(terms: Floats, row: int, position: float, amount: float) -> None:
    cell = int(position)
    fraction = position - cell
    for place in range(SUPPORT):
        weight = 0.0
        for power in range(SUPPORT - 1, -1, -1):
            weight = weight * fraction + SPLINE[power, place]
        terms[row, np.uintp(cell - 3 + place)] += amount * weight


@compiled
def _locate(knots: Floats, index: int, w: float) -> int:
    """The interval that holds w, by a walk from the last one."""
    while w >= knots[index + 1]:
        index += 1
    while w < knots[index]:
        index -= 1
    return index


@compiled
def _cubic(knots: Floats, cubics: Floats, i: int, w: float) -> float:
    x = w - knots[i]
    return ((cubics[i, 0] * x + cubics[i, 1]) * x + cubics[i, 2]) * x + cubics[i, 3]


@compiled
def _place_nodes(u: float, cusps: Floats, edges: Floats, breaks: Floats, nodes: Floats) -> int:
    """Nodes and weights in log v: Gauss panels, with a crowded one on each side of a cusp."""
    found = 0
    for cusp in cusps:
        at = math.log(abs(u - cusp))
        if edges[0] < at < edges[-1]:
            place = found
            while place > 0 and breaks[place - 1] > at:
                breaks[place] = breaks[place - 1]
                place -= 1
            breaks[place] = at
            found += 1
    breaks[found] = edges[-1]
    count, edge, low = 0, 1, edges[0]
    for piece in range(found + 1):
        high = breaks[piece]
        start = low + min((high - low) / 2, _margin(edges, low)) * (piece > 0)
        end = high - min((high - low) / 2, _margin(edges, high)) * (piece < found)
        count = _add_panel(nodes, count, _CUSPED, low, start)
        while start < end:
            while edges[edge] <= start:
                edge += 1
            stop = min(edges[edge], end)
            count = _add_panel(nodes, count, _SMOOTH, start, stop)
            start = stop
        count = _add_panel(nodes, count, _CUSPED, high, end)
        low = high
    return count


@compiled
def _margin(edges: Floats, at: float) -> float:
    """The length of the crowded panel beside a cusp."""
    panel = _locate(edges, len(edges) // 2, min(at, edges[-2]))
    return 0.4 * min(edges[panel + 1] - edges[panel], edges[1] - edges[0])


@compiled
def _add_panel(nodes: Floats, count: int, rule: Floats, start: float, stop: float) -> int:
    if abs(stop - start) < 1e-14:
        return count
    for i in range(rule.shape[1]):
        nodes[0, count + i] = start + (stop - start) * rule[0, i]
        nodes[1, count + i] = abs(stop - start) * rule[1, i]
    return count + rule.shape[1]

"""The density in the plane near the origin, from a table of the Fourier integral."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.spectral.inversion.charts import MOST_HEAVY, detail_for_scattered, tabulate_charts
from stablenets.spectral.inversion.kernels import SUPPORT, spline_stencils
from stablenets.spectral.inversion.rays import (
    RadialGrid,
    along_rays,
    flat_log_radius,
    log_peak_width,
)

LEAST_DENSITY = 3e-8  # the table's absolute error would show in a smaller one
_FINENESS = 4.0
_BATCH = 1 << 14


def table_radius(alpha: float, atom_count: int) -> float:
    """Beyond it, ridges may pass between the table's rays. Of a few atoms, each has its ray."""
    return 20.0 if atom_count <= MOST_HEAVY else min(20.0, 200 * math.exp(log_peak_width(alpha)))


class NearDensity:
    """Splines in the slope and the log radius, through a standardised law's density along rays."""

    def __init__(self, alpha: float, atoms: Floats, masses: Floats) -> None:
        from scipy.interpolate import CubicSpline

        # Beyond the upper radius the density is lost in the rounding of the integral's terms.
        self._low, self._high = flat_log_radius(alpha), math.log(1e10) / (1 + alpha)
        self._grid = RadialGrid.covering(alpha, self._low, self._high)
        detail = math.sqrt(detail_for_scattered(alpha, len(atoms)))
        marked = atoms if len(atoms) <= MOST_HEAVY else np.empty((0, 2))
        nearness = np.full(len(marked), 0.1)
        charts = tabulate_charts(alpha, atoms, masses, marked, nearness, _FINENESS, detail)
        self._splines = [
            CubicSpline(chart.slopes, along_rays(alpha, chart, other, self._grid, True, 1.0))
            for chart, other in (charts, charts[::-1])
        ]

    def __call__(self, points: Floats) -> Floats:
        densities = np.empty(len(points))
        for part in batches(len(points), _BATCH):
            block = points[part]
            steep = np.abs(block[:, 1]) > np.abs(block[:, 0])
            for axis, inside in enumerate((~steep, steep)):
                along, across = block[inside, axis], block[inside, 1 - axis]
                along[along == 0] = np.finfo(float).tiny
                log_radii = np.log(np.abs(along))
                found = self._read(axis, across / along, log_radii.clip(self._low, self._high))
                densities[part][inside] = np.maximum(found, 0) * (log_radii < self._high)
        return densities

    def _read(self, axis: int, slopes: Floats, log_radii: Floats) -> Floats:
        spline = self._splines[axis]
        cells = np.searchsorted(spline.x[1:-1], slopes, side="right")
        firsts, weights = spline_stencils(self._grid.positions(log_radii))
        around = spline.c[:, cells[:, None], firsts[:, None] + np.arange(SUPPORT)]
        cubics = np.einsum("pnj,nj->pn", around, weights)
        return np.polynomial.polynomial.polyval(slopes - spline.x[cells], cubics[::-1], False)

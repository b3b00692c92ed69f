"""The density of a stable law on the line or in the plane."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.spectral.inversion.charts import detail_for_scattered, tabulate_charts
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA, SUPPORT, spline_stencils
from stablenets.spectral.inversion.rays import RadialGrid, along_rays, flat_log_radius
from stablenets.spectral.ridge import RidgeFrame, ridge_frame
from stablenets.spectral.scales import log_scales
from stablenets.stable.law import pdf

_FINENESS = 4.0
_BLOCK = 1 << 14
_NO_DENSITY = "this law is degenerate and has no density: it lies on a line or at a point"


def density_function(alpha: float, atoms: Floats, masses: Floats) -> Callable[[Floats], Floats]:
    """The density as a function of n × k points, or a ValueError if there is none."""
    if atoms.shape[1] > 2:
        raise ValueError(f"pdf needs k ≤ 2, not k = {atoms.shape[1]}: use project() first")
    if atoms.shape[1] == 1:
        scale = math.exp(log_scales(alpha, atoms, masses, np.ones((1, 1)))[0])
        if scale == 0:
            raise ValueError(_NO_DENSITY)
        return partial(_line_density, alpha, scale)
    if alpha < MIN_PLANE_ALPHA:
        raise ValueError(f"pdf in the plane needs alpha ≥ {MIN_PLANE_ALPHA}, not {alpha:g}")
    frame = ridge_frame(alpha, atoms, masses)
    if frame.width == 0:
        raise ValueError(_NO_DENSITY)
    if alpha == 2:
        return partial(_gaussian_density, frame)
    return _PlaneDensity(alpha, frame.standardised(atoms[masses > 0]), masses[masses > 0], frame)


def _line_density(alpha: float, scale: float, points: Floats) -> Floats:
    return pdf(points[:, 0], alpha, scale=scale)


def _gaussian_density(frame: RidgeFrame, points: Floats) -> Floats:
    distances = (_standardised(frame, points) ** 2).sum(axis=1)
    return np.exp(-distances / 4) / (4 * np.pi) / frame.length / frame.width


def _standardised(frame: RidgeFrame, points: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return frame.standardised(points).clip(-1e150, 1e150)


class _PlaneDensity:
    """Splines in the slope and the log radius, through the densities along rays."""

    def __init__(self, alpha: float, atoms: Floats, masses: Floats, frame: RidgeFrame) -> None:
        from scipy.interpolate import CubicSpline

        self._alpha, self._frame = alpha, frame
        # Beyond the upper radius the density is lost in the rounding of the integral's terms.
        self._low, self._high = flat_log_radius(alpha), math.log(1e10) / (1 + alpha)
        self._grid = RadialGrid.covering(alpha, self._low, self._high)
        detail = math.sqrt(detail_for_scattered(alpha, len(atoms)))
        charts = tabulate_charts(
            alpha, atoms, masses, np.empty((0, 2)), np.empty(0), _FINENESS, detail
        )
        self._splines = [
            CubicSpline(chart.slopes, along_rays(alpha, chart, other, self._grid, True, 1.0))
            for chart, other in (charts, charts[::-1])
        ]

    def __call__(self, points: Floats) -> Floats:
        densities = np.empty(len(points))
        for start in range(0, len(points), _BLOCK):
            block = _standardised(self._frame, points[start : start + _BLOCK])
            steep = np.abs(block[:, 1]) > np.abs(block[:, 0])
            for axis, inside in enumerate((~steep, steep)):
                along, across = block[inside, axis], block[inside, 1 - axis]
                along[along == 0] = np.finfo(float).tiny
                found = self._on_chart(axis, across / along, np.log(np.abs(along)))
                densities[start : start + _BLOCK][inside] = found
        return densities / self._frame.length / self._frame.width

    def _on_chart(self, axis: int, slopes: Floats, log_radii: Floats) -> Floats:
        densities = self._read(axis, slopes, log_radii.clip(self._low, self._high))
        # Farther out each ray keeps its power: from 1 + α on a ridge to 2 + 2α off the measure.
        far = (log_radii > self._high) & (densities > 0)
        before = self._read(axis, slopes[far], np.full(far.sum(), self._high - 1))
        with np.errstate(divide="ignore"):
            powers = np.log(before / densities[far]).clip(1 + self._alpha, 2 + 2 * self._alpha)
        densities[far] *= np.exp(-powers * (log_radii[far] - self._high))
        return densities

    def _read(self, axis: int, slopes: Floats, log_radii: Floats) -> Floats:
        spline = self._splines[axis]
        cells = np.searchsorted(spline.x[1:-1], slopes, side="right")
        firsts, weights = spline_stencils(self._grid.positions(log_radii))
        around = spline.c[:, cells[:, None], firsts[:, None] + np.arange(SUPPORT)]
        cubics = np.einsum("pnj,nj->pn", around, weights)
        values = np.polynomial.polynomial.polyval(slopes - spline.x[cells], cubics[::-1], False)
        return np.maximum(values, 0)

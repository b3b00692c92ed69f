"""Quadrature of a stable law that fills the plane, from its masses between rays."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stablenets.networks.limits.quadrature.far_tail import FarTail
from stablenets.networks.limits.quadrature.moment import Moment, ray_offsets
from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.spectral.inversion.charts import tabulate_charts
from stablenets.spectral.inversion.kernels import SUPPORT, spline_stencils
from stablenets.spectral.inversion.rays import RadialGrid, along_rays, flat_log_radius
from stablenets.spectral.ridge import RidgeFrame

Counts = NDArray[np.intp]

_RADII = 1 << 13
_POINTS = 250_000
_PILOT_STRIDE = 128
_PILOT_JUMPS = 1_000
_GAUSS_PAIR = 0.5 + np.array([-0.5, 0.5]) / math.sqrt(3)
_PROBES = np.array([[1.0, 0], [0, 1], [1, -1], [1, 1]])


def polar_quadrature(
    moment: Moment, atoms: Floats, masses: Floats, frame: RidgeFrame, fineness: float, detail: float
) -> tuple[Floats, Floats]:
    """A pilot finds what each cell between two knots adds to the moment; the points follow that."""
    atoms = frame.standardised(atoms)
    jumps = FarTail(moment, atoms, masses, frame, fineness)
    fan = _Fan(moment, atoms, masses, frame, jumps, fineness, detail)
    cells = np.arange(fan.cells)
    *pilot, owners = fan.atoms(
        cells, np.full(fan.cells, 0.5), np.ones(fan.cells), np.full(fan.cells, _PILOT_STRIDE)
    )
    pilot_atoms, pilot_masses = _joined(pilot, jumps.atoms(_PILOT_JUMPS))
    owners = np.append(owners, np.full(len(pilot_masses) - len(owners), fan.cells))
    shares = _shares(moment.alpha, pilot_atoms, pilot_masses, owners, fan.cells + 1)
    jump_count = _PILOT_JUMPS + int(_POINTS * fineness**2 * min(shares[-1] ** (2 / 3), 0.5))
    points = shares[:-1] ** (2 / 3)
    points *= _POINTS * fineness**2 / points.sum()
    pairs = np.ceil(np.sqrt(points / 800)).astype(np.intp)
    strides = (2 * pairs * _RADII / points).clip(4, _PILOT_STRIDE / fineness).astype(np.intp)
    cells = np.repeat(cells, 2 * pairs)
    places = np.arange(len(cells)) - np.repeat(np.cumsum(2 * pairs) - 2 * pairs, 2 * pairs)
    fractions = (places // 2 + _GAUSS_PAIR[places % 2]) / pairs[cells]
    *body, _ = fan.atoms(cells, fractions, 0.5 / pairs[cells], strides[cells])
    return _joined(body, jumps.atoms(jump_count))


def _joined(first: Sequence[Floats], second: Sequence[Floats]) -> tuple[Floats, Floats]:
    return np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1]])


def _shares(alpha: float, atoms: Floats, masses: Floats, owners: Counts, cells: int) -> Floats:
    """Each cell's part in the scales of the coordinates, their sum and their difference.

    In a deep network the rare atoms far from a thin ridge decide the later layers, so the sum and
    the difference count a second time, weighted by each atom's angle.
    """
    shares, lengths = np.full(cells, 1e-12), np.abs(atoms[:, 0]) + np.abs(atoms[:, 1]) + 1e-300
    for probe in _PROBES:
        sizes = np.abs(atoms[:, 0] * probe[0] + atoms[:, 1] * probe[1])
        if sizes.max() > 0:
            terms = masses * (sizes / sizes.max()) ** alpha
            for tilted in (terms, terms * np.sqrt(sizes / lengths)) if probe.all() else (terms,):
                parts = np.abs(np.bincount(owners, tilted, cells))
                shares += parts / (parts.sum() + np.finfo(float).tiny)
    return shares


class _Fan:
    """The cells of both charts in one row, and a long list of radii from which rays pick."""

    def __init__(
        self,
        moment: Moment,
        atoms: Floats,
        masses: Floats,
        frame: RidgeFrame,
        jumps: FarTail,
        fineness: float,
        detail: float,
    ) -> None:
        from scipy.interpolate import CubicSpline

        self._moment, self._frame = moment, frame
        alpha = moment.alpha
        smallest, largest = sorted((frame.width, frame.length))
        low, high = flat_log_radius(alpha), jumps.takeover
        grid = RadialGrid.covering(alpha, low, high)

        # A saturating φ has steps on the axes, and φ(f₁) ∓ φ(f₂) vanishes on the diagonals.
        marked = frame.standardised(_PROBES * smallest)
        axis_nearness = 0.1 * min(1, max(smallest / largest, math.exp(-high)), 1 / largest)
        nearness = np.array([axis_nearness, axis_nearness, 0.1, 0.1])
        charts = tabulate_charts(alpha, atoms, masses, marked, nearness, fineness, detail)
        cubics = [
            CubicSpline(chart.slopes, along_rays(alpha, chart, other, grid, False, fineness)).c
            for chart, other in (charts, charts[::-1])
        ]
        self._cubics = np.concatenate(cubics, axis=1)
        self._starts = np.concatenate([chart.slopes[:-1] for chart in charts])
        self._widths = np.concatenate([np.diff(chart.slopes) for chart in charts])
        self._steep = np.arange(len(self._starts)) >= len(charts[0].slopes) - 1
        self.cells = len(self._starts)

        width = 2 / alpha
        ends = np.arcsinh([low / width, high / width])
        stretched = ends[0] + np.ptp(ends) * (np.arange(_RADII) + 0.5) / _RADII
        log_radii = width * np.sinh(stretched)
        spans = width * np.cosh(stretched) * np.ptp(ends) / _RADII * (1 - jumps.part(log_radii))
        self._firsts, stencils = spline_stencils(grid.positions(log_radii))
        self._stencils = stencils * (spans * np.exp(alpha * np.maximum(log_radii, 0)))[:, None]
        self._radii = np.exp(log_radii)

    def atoms(
        self, cells: Counts, fractions: Floats, parts: Floats, strides: Counts
    ) -> tuple[Floats, Floats, Counts]:
        """Atoms, masses and each atom's ray, for rays at `fractions` of `cells`.

        A ray stands for the given part of its cell and takes one radius in every stride.
        """
        offsets = (ray_offsets(len(cells)) * strides).astype(np.intp)
        counts = (_RADII - offsets + strides - 1) // strides
        within = fractions * self._widths[cells]
        picked, weights = np.empty(counts.sum(), np.intp), np.empty(counts.sum())
        rays = (cells, within, parts * self._widths[cells], offsets, strides)
        _weigh(self._cubics, self._firsts, self._stencils, rays, picked, weights)
        slopes, steep = self._starts[cells] + within, self._steep[cells]
        directions = np.stack([np.where(steep, slopes, 1), np.where(steep, 1, slopes)], axis=1)
        radii = self._radii[picked]
        with np.errstate(over="ignore"):
            points = np.repeat(self._frame.restored(directions), counts, axis=0) * radii[:, None]
        atoms, masses = self._moment.atoms(points, radii, weights)
        return atoms, masses, np.resize(np.repeat(np.arange(len(cells)), counts), len(masses))


@compiled(fastmath={"contract"})
def _weigh(
    cubics: Floats,
    firsts: Counts,
    stencils: Floats,
    rays: tuple[Counts, Floats, Floats, Counts, Counts],
    picked: Counts,
    weights: Floats,
) -> None:
    cells, within, widths, offsets, strides = rays
    masses = np.empty(cubics.shape[2])
    count = 0
    for ray in range(len(cells)):
        cell, x = cells[ray], within[ray]
        for j in range(len(masses)):
            slope = (3 * cubics[0, cell, j] * x + 2 * cubics[1, cell, j]) * x + cubics[2, cell, j]
            masses[j] = slope * widths[ray]
        for radius in range(offsets[ray], len(firsts), strides[ray]):
            weight = 0.0
            for j in range(SUPPORT):
                weight += stencils[radius, j] * masses[np.uintp(firsts[radius] + j)]
            picked[count] = radius
            weights[count] = weight * strides[ray]
            count += 1

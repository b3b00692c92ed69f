"""The density of a stable law on the line or in the plane."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.spectral.inversion.far_density import FarDensity
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA
from stablenets.spectral.inversion.near_density import LEAST_DENSITY, NearDensity, table_radius
from stablenets.spectral.ridge import RidgeFrame, ridge_frame
from stablenets.spectral.scales import log_scales
from stablenets.stable.law import pdf

_BATCH = 1 << 20
_NO_DENSITY = "this law is degenerate and has no density: it lies on a line or at a point"


def density_function(
    alpha: float, atoms: Floats, masses: Floats, sketch: bool = False
) -> Callable[[Floats], Floats]:
    """The density as a function of n × k points, or a ValueError if there is none.

    A `sketch` is for drawing. In the plane it reads the table at every radius, which is a hundred
    times quicker in the tails, but has only a small absolute error there.
    """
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
    kept = (masses > 0) & atoms.any(axis=1)
    return _PlaneDensity(alpha, frame.standardised(atoms[kept]), masses[kept], frame, sketch)


def _line_density(alpha: float, scale: float, points: Floats) -> Floats:
    return pdf(points[:, 0], alpha, scale=scale)


def _gaussian_density(frame: RidgeFrame, points: Floats) -> Floats:
    distances = (_standardised(frame, points).clip(-1e150, 1e150) ** 2).sum(axis=1)
    return np.exp(-distances / 4 - _log_area(frame)) / (4 * np.pi)


def _log_area(frame: RidgeFrame) -> float:
    return math.log(frame.length) + math.log(frame.width)


def _standardised(frame: RidgeFrame, points: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return frame.standardised(points).clip(-1e300, 1e300)


class _PlaneDensity:
    """From a table where that is accurate, and point by point in the tails."""

    def __init__(
        self, alpha: float, atoms: Floats, masses: Floats, frame: RidgeFrame, sketch: bool
    ) -> None:
        self._law, self._frame = (alpha, atoms, masses), frame
        self._radius = math.inf if sketch else table_radius(alpha, len(atoms))
        self._least = 0.0 if sketch else LEAST_DENSITY

    @cached_property
    def _near(self) -> NearDensity:
        return NearDensity(*self._law)

    @cached_property
    def _far(self) -> FarDensity:
        return FarDensity(*self._law)

    def __call__(self, points: Floats) -> Floats:
        densities, frame = np.zeros(len(points)), self._frame
        for part in batches(len(points), _BATCH):
            block, found = _standardised(frame, points[part]), densities[part]
            if (near := np.hypot(*block.T) < self._radius).any():
                found[near] = self._near(block[near])
            far = found < self._least
            found[:] = found / frame.length / frame.width
            if far.any():
                found[far] = self._far(block[far], -_log_area(frame))
        return densities

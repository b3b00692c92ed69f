"""The radial kernels of the inversion, as B-splines on a uniform grid of log z.

mass:     ∫ cos(zt) α t^(α−1) exp(−t^α) dt
density:  ∫ cos(zt) t exp(−t^α) dt
"""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats

MIN_PLANE_ALPHA = 0.25  # below it the law's ridges are narrower than float64 can resolve
SUPPORT = 8  # a position in [i, i + 1) touches the coefficients i − 3 to i + 4
_LOG_RANGE = 90.0
_SHARPENINGS = 30


def _spline_polynomials() -> Floats:
    """Row p holds the coefficients of fraction^p in the weights of the eight coefficients."""
    degree = SUPPORT - 1
    rows = [
        [
            math.comb(degree, power)
            * sum(
                (-1) ** j * math.comb(SUPPORT, j) * (degree - place - j) ** (degree - power)
                for j in range(SUPPORT - place)
            )
            for place in range(SUPPORT)
        ]
        for power in range(SUPPORT)
    ]
    return np.array(rows) / math.factorial(degree)


SPLINE = _spline_polynomials()


def spline_stencils(positions: Floats) -> tuple[NDArray[np.intp], Floats]:
    """For positions in grid steps, the first coefficient that each touches, and n × 8 weights."""
    cells = np.floor(positions)
    weights = np.polynomial.polynomial.polyval(positions - cells, SPLINE)
    return cells.astype(np.intp) - 3, np.ascontiguousarray(weights.T)


def grid_step(alpha: float) -> float:
    """The step in log z. The kernels are smoother at small α."""
    return 0.08 if alpha > 1.2 else 0.16


@lru_cache(maxsize=32)
def radial_kernel(alpha: float, density: bool) -> Floats:
    """Coefficients on a grid whose middle is z = 1.

    They are sharpened to undo two smoothings by the spline: one when the terms of an integral are
    spread over the grid, and one when the result is read between its points.
    """
    step = grid_step(alpha)
    smoothing = np.convolve(SPLINE[0, :-1], SPLINE[0, :-1])
    margin = len(smoothing) // 2
    reach = int(_LOG_RANGE / step) + margin * _SHARPENINGS
    term = _cosine_transform(alpha, 2.0 if density else alpha, step, reach)
    total = term
    for _ in range(_SHARPENINGS):
        smoothed = np.einsum("ij,j->i", sliding_window_view(term, len(smoothing)), smoothing)
        term = term[margin:-margin] - smoothed
        total = total[margin:-margin] + term
    return total if density else alpha * total


def _cosine_transform(alpha: float, power: float, step: float, reach: int) -> Floats:
    """∫ cos(zt) t^(power−1) exp(−t^α) dt for log z = −reach·step, ..., reach·step.

    On a ray in the complex plane both factors decay, and the trapezoidal rule in log t converges
    geometrically. With half the step in log t, the sums are one correlation.
    """
    turn = min(math.pi / 2, math.pi / (4 * alpha))
    half = step / 2
    low, high = -2 * reach - int(40 / power / half), int(math.log(90 + 9 / alpha) / alpha / half)
    log_t = np.arange(low, high) * half + 1j * turn
    decaying = np.exp(power * log_t - np.exp(alpha * log_t)) * half
    log_zt = np.arange(low - 2 * reach, high + 2 * reach) * half + 1j * turn
    waves = sliding_window_view(np.exp(1j * np.exp(log_zt)), len(log_t))[::2]
    return np.einsum("ij,j->i", waves, decaying).real

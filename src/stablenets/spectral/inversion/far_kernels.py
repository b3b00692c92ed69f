"""The kernels h_k of `far_density`, as cubics in log z.

    h_k(z) = −Re[(1 − e^(−iπα))^k ∫ t^(1+kα) exp(izt − t^α) dt] / (2π² k!),   k = 1, 2, …

None falls more slowly than z^(−2−2α), so the table holds them times (1 + z²)^(1+α).
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import one_blas_thread
from stablenets.spectral.inversion.rays import flat_log_radius

ORDERS = 16
_SERIES_FROM = 3.0  # in log z
_SERIES_TERMS = 40


class FarKernels(NamedTuple):
    low: float  # the first log z. Below it the kernels are constant, and past the last, powers.
    step: float
    cubics: Floats  # intervals × ORDERS × 4, highest power first


@lru_cache(maxsize=32)
def far_kernels(alpha: float) -> FarKernels:
    from scipy.interpolate import CubicSpline

    low, step = flat_log_radius(alpha) + 2, 0.01 if alpha > 1.2 else 0.05
    log_z = np.arange(low, _SERIES_FROM + 14 / alpha, step)
    near, far = log_z[log_z < _SERIES_FROM], log_z[log_z >= _SERIES_FROM]
    with one_blas_thread():
        values = np.vstack([_by_quadrature(alpha, near), _by_series(alpha, far)])
    orders = np.arange(1, ORDERS + 1)
    values *= (2 * _sine(alpha, 1)) ** orders / np.cumprod(orders) / (2 * np.pi**2)
    values *= ((1 + np.exp(2 * log_z)) ** (1 + alpha))[:, None]
    cubics = CubicSpline(log_z, values).c.transpose(1, 2, 0)
    return FarKernels(low, step, np.ascontiguousarray(cubics))


def _sine(alpha: float, n: Any) -> Floats:
    """sin(nπα/2) for whole n, with full relative accuracy near α = 2."""
    return -((-1.0) ** n) * np.sin(np.pi / 2 * n * (2 - alpha))


def _by_quadrature(alpha: float, log_z: Floats) -> Floats:
    """The trapezoidal rule in log t, on a ray in the complex plane where both factors decay."""
    step, orders = 0.05, np.arange(1, ORDERS + 1)
    log_t = np.arange(-_SERIES_FROM - 16, math.log(100 + 9 / alpha) / alpha, step)
    log_t = log_t + 1j * min(math.pi / 2, math.pi / (4 * alpha))
    terms = np.exp(np.outer(log_t, 2 + orders * alpha) - np.exp(alpha * log_t)[:, None]) * step
    integrals = np.exp(1j * np.outer(np.exp(log_z), np.exp(log_t))) @ terms
    return -(integrals * np.exp(0.5j * np.pi * (1 - alpha) * orders)).real


def _by_series(alpha: float, log_z: Floats) -> Floats:
    """From the power series of exp(−t^α). It converges for α ≤ 1, and is asymptotic above."""
    from scipy.special import gammaln

    k, n = np.arange(1, ORDERS + 1), np.arange(_SERIES_TERMS)[:, None]
    # cos(kπ/2 + nπα/2), written so that the zeros of odd k are exact.
    phases = np.where(k % 2, -_sine(alpha, n), np.cos(np.pi / 2 * n * alpha))
    signs = (-1.0) ** (n + k // 2)
    series = signs * phases * np.exp(gammaln(2 + (k + n) * alpha) - gammaln(n + 1))
    return np.exp(-alpha * np.outer(log_z, n)) @ series * np.exp(-np.outer(log_z, 2 + k * alpha))

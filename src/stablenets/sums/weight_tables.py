"""The quantile function of a standard weight's size |S|, in a form that is quick to apply.

Let u = P(|S| > x) and t = 1 − u. In the body, u > TAIL, x = t · P(r) / Q(r) with r = t² / (1 − t²)
and P, Q polynomials in single precision. In the tail, log x is a table over log u.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.stable.law import ppf
from stablenets.stable.tails import tail_constant
from stablenets.sums.laws import PARETO, STABLE, STUDENT

TAIL = 2.0**-9
DEGREES = (3, 6, 9)  # of P and Q: the least that reaches the tolerance
TAIL_STEP = 1 / 32  # of the table, in −log(u / TAIL)
TOLERANCE = 1e-5  # relative
SMALLEST_ALPHA = 0.4  # below it the polynomials cannot reach the tolerance

_TAIL_END = 37.0  # −log of the least uniform that the generator gives


class Quantiles(NamedTuple):
    """Empty arrays mean that there is no quick form, so draws are made in double precision."""

    body: NDArray[np.float32]  # P, then Q, highest power first
    tail: Floats  # starts one step before the tail does


def _fit_body(r: Floats, ratio: Floats, degree: int) -> NDArray[np.float32] | None:
    """The best P / Q ≈ ratio found by reweighted least squares, if it is within tolerance."""
    powers = r[:, None] ** np.arange(degree, -1, -1)
    basis = powers / (1 + r[:, None]) ** degree
    system = np.hstack([basis / ratio[:, None], -basis])
    denominator, emphasis = np.ones_like(r), np.ones_like(r)
    best, least_error = None, TOLERANCE
    for attempt in range(24):
        weighted = system * (np.sqrt(emphasis) / denominator)[:, None]
        norms = np.linalg.norm(weighted, axis=0)
        solution = np.linalg.svd(weighted / norms, full_matrices=False)[2][-1] / norms
        top, bottom = pair = solution.reshape(2, -1) / solution[-1]
        denominator = np.abs(basis @ bottom)
        error = np.abs(basis @ top / (basis @ bottom) / ratio - 1)
        # Single precision adds an error in proportion to the cancellation among the terms.
        cancellation = (powers @ np.abs(pair.T) / np.abs(powers @ pair.T)).sum(axis=1)
        worst = (error + 2.0**-23 * cancellation).max()
        if worst < least_error and not _has_pole(bottom, r.max()):
            best, least_error = pair.astype(np.float32).ravel(), worst
        if attempt > 2:
            if least_error < TOLERANCE / 2 or error.mean() > 30 * TOLERANCE:
                break
            emphasis *= error / error.max()
    return best


def _has_pole(coefficients: Floats, end: float) -> bool:
    roots = np.roots(coefficients)
    return bool(((np.abs(roots.imag) <= 0.1 * roots.real) & (roots.real < 1.1 * end)).any())


def size_quantiles(tails: Floats, alpha: float, law: int = STABLE) -> Floats:
    """The x with P(|S| > x) = `tails`, for a stable or a Student weight."""
    if law == STABLE:
        return -ppf(tails / 2, alpha)
    from scipy.special import betaincinv

    return np.sqrt(alpha * (1 / betaincinv(alpha / 2, 0.5, tails) - 1))


class SizeTable:
    """|S| against log P(|S| > s) for a stable weight, both ways, and far quicker than `ppf`."""

    def __init__(self, alpha: float) -> None:
        from scipy.interpolate import CubicSpline
        from scipy.special import expit

        logits = np.arange(-34, 22, 0.08)  # all that Sobol's points reach
        # log |s| is nearly straight against the logit of its tail.
        self.log_size = CubicSpline(logits, np.log(size_quantiles(expit(logits), alpha)))
        fine = np.linspace(logits[0], logits[-1], 8192)
        # Beyond the spline the tail is a power law.
        self._log_tails = np.append(fine[0] - 1e4, -np.logaddexp(0, -fine))
        self._log_sizes = np.append(self.log_size(fine[0]) + 1e4 / alpha, self.log_size(fine))

    def sizes(self, log_tails: Floats) -> Floats:
        return np.exp(np.interp(log_tails, self._log_tails, self._log_sizes).clip(max=700))

    def log_tails(self, sizes: Floats) -> Floats:
        return np.interp(np.log(sizes + 1e-300), self._log_sizes[::-1], self._log_tails[::-1])


size_table = lru_cache(maxsize=32)(SizeTable)


def tail_matching_scale(alpha: float, law: int) -> float:
    """The factor that gives a standard weight the tail of St(α, 1), P(|W| > w) ~ C_α w^(−α).

    Standard are Student's t with α degrees of freedom, and ±U^(−1/α) for a uniform U.
    """
    if law == STABLE:
        return 1.0
    own = 1.0
    if law == STUDENT:
        own = 2 * math.gamma((alpha + 1) / 2) / math.gamma(alpha / 2)
        own *= alpha ** (alpha / 2 - 1) / math.sqrt(math.pi)
    return (tail_constant(alpha) / own) ** (1 / alpha)


@lru_cache(maxsize=256)
def quantiles(alpha: float, law: int = STABLE) -> Quantiles:
    body = None
    if alpha >= SMALLEST_ALPHA and law != PARETO:
        t = np.tanh(np.arctanh(1 - TAIL) * np.sin(np.linspace(0.03, np.pi / 2, 160)) ** 2)
        ratio = size_quantiles(1 - t, alpha, law) / t
        fits = (_fit_body(t * t / (1 - t * t), ratio, degree) for degree in DEGREES)
        body = next((fit for fit in fits if fit is not None), None)
    if body is None:
        return Quantiles(np.empty(0, np.float32), np.empty(0))
    depths = np.arange(-1, _TAIL_END / TAIL_STEP + 3) * TAIL_STEP
    return Quantiles(body, np.log(size_quantiles(TAIL * np.exp(-depths), alpha, law)))

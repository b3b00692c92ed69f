"""The regressor's noise, and the predictive law that it gives.

The noise is Student's t, at a scale that depends on the input. A small share of the rows are
outliers instead, whose noise is Cauchy and wider than the targets. Targets are standardised.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, ndtri

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled

FREEDOM = 16  # even, so that the distribution function is a finite sum
OUTLIER_SCALE = 3.0

_CDF_TERMS = np.array([math.comb(2 * n, n) / 4**n for n in reversed(range(FREEDOM // 2))])
# Zero and ± this node, which has this weight, give the Student law's moments up to the fifth.
_NODE, _WEIGHT = math.sqrt(3 * FREEDOM / (FREEDOM - 4)), (FREEDOM - 4) / (6 * (FREEDOM - 2))


def _log_peak(freedom: int) -> float:
    return (
        math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - math.log(freedom * math.pi) / 2
    )


_PEAK = math.exp(_log_peak(FREEDOM))


def log_densities(
    squares: Floats, variances: Floats, share: Floats | float, freedom: int = FREEDOM
) -> tuple[Floats, Floats]:
    """The log densities of residuals with these squares: as ordinary rows, and as outliers.

    `variances` are the squared scales, and `share` is the probability of an outlier.
    """
    student = _log_peak(freedom) - 0.5 * np.log(variances)
    student -= (freedom + 1) / 2 * np.log1p(squares / (freedom * variances))
    cauchy = np.log(OUTLIER_SCALE / math.pi / (OUTLIER_SCALE**2 + squares))
    return student + np.log1p(-share), cauchy + np.log(share)


@compiled
def _cdf_and_density(
    y: float, centres: Floats, scales: Floats, shares: Floats
) -> tuple[float, float]:
    below = density = 0.0
    for draw in range(len(shares)):
        residual, share = y - centres[draw], shares[draw]
        sine = residual / math.sqrt(residual**2 + FREEDOM * scales[draw] ** 2)
        rest, total = 1 - sine**2, 0.0
        for term in _CDF_TERMS:
            total = total * rest + term
        below += (1 - share) * 0.5 * (1 + sine * total) + share * math.atan2(
            OUTLIER_SCALE, -residual
        ) / math.pi
        density += (1 - share) * _PEAK * math.sqrt(rest) ** (FREEDOM + 1) / scales[draw]
        density += share * OUTLIER_SCALE / math.pi / (OUTLIER_SCALE**2 + residual**2)
    return below / len(shares), density / len(shares)


@compiled
def _cdfs(y: Floats, centres: Floats, scales: Floats, shares: Floats) -> Floats:
    return np.array(
        [_cdf_and_density(y[row], centres[row], scales[row], shares)[0] for row in range(len(y))]
    )


@compiled
def _quantiles(
    probability: float,
    guesses: Floats,
    spreads: Floats,
    centres: Floats,
    scales: Floats,
    shares: Floats,
) -> Floats:
    """Newton's method, with bisection wherever it would leave what is known to hold the root."""
    roots = guesses.copy()
    for row in range(len(roots)):
        low, high, y, reach = -math.inf, math.inf, roots[row], spreads[row]
        for _ in range(200):
            below, density = _cdf_and_density(y, centres[row], scales[row], shares)
            if abs(below - probability) < 1e-10 * probability + 1e-15:
                break
            low, high = (y, high) if below < probability else (low, y)
            y += max(-reach, min((probability - below) / density, reach))
            reach *= 2
            if not low < y < high:
                y = (low + high) / 2 if math.isfinite(high - low) else y
        roots[row] = y
    return roots


@dataclass(frozen=True)
class Predictive:
    """For each row, an equal mixture over the posterior draws of the noise about a centre."""

    centres: Floats  # rows × draws
    scales: Floats  # rows × draws
    shares: Floats  # of outliers, for each draw

    def log_density(self, y: Floats) -> Floats:
        parts = log_densities((y[:, None] - self.centres) ** 2, self.scales**2, self.shares)
        return logsumexp(np.logaddexp(*parts), axis=1) - math.log(len(self.shares))

    def cdf(self, y: Floats) -> Floats:
        return _cdfs(y, self.centres, self.scales, self.shares)

    def means(self, function: Callable[[Floats], Floats]) -> Floats:
        """Rows × draws: the mean of a smooth `function` under the noise of ordinary rows."""
        sides = function(self.centres - _NODE * self.scales)
        sides += function(self.centres + _NODE * self.scales)
        return _WEIGHT * sides + (1 - 2 * _WEIGHT) * function(self.centres)

    def quantile(self, probability: float) -> Floats:
        # An upper quantile is a lower one of the mirrored law, where rounding matters less.
        sign, tail = (1.0, probability) if probability < 0.5 else (-1.0, 1 - probability)
        centres = sign * self.centres
        spreads = np.hypot(centres.std(axis=1), np.median(self.scales, axis=1))
        guesses = np.median(centres, axis=1) + ndtri(tail) * spreads
        return sign * _quantiles(tail, guesses, spreads, centres, self.scales, self.shares)

    def sample(self, draws: NDArray[np.int64], rng: np.random.Generator) -> Floats:
        """Rows × len(draws) values. A column's rows share the posterior draw that it names."""
        shape = len(self.centres), len(draws)
        student = self.scales[:, draws] * rng.standard_t(FREEDOM, shape)
        cauchy = OUTLIER_SCALE * rng.standard_cauchy(shape)
        return self.centres[:, draws] + np.where(
            rng.random(shape) < self.shares[draws], cauchy, student
        )

"""Density, probabilities and quantiles of the stable law, for α in [0.1, 2].

All arguments but `parameterization` broadcast together. NaN in x or p gives NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats, real_array
from stablenets.stable.integral import LOG_CDF, LOG_PDF, LOG_SF, log_law
from stablenets.stable.interpolation import log_many
from stablenets.stable.parameters import is_s1, law_parameters, s0_shift
from stablenets.stable.quantiles import standard_quantiles


class _Law:
    """Checked arguments, and the map between their points and those of the standard law."""

    def __init__(self, name: str, points: Any, parameters: tuple[Any, ...], convention: Any):
        self.points, self.s1 = real_array(name, points), is_s1(convention)
        self.alpha, self.beta, self.loc, self.scale = checked = law_parameters(*parameters)
        try:
            self.shape = np.broadcast(self.points, *checked).shape
        except ValueError:
            shapes = ", ".join(str(a.shape) for a in (self.points, *checked))
            raise ValueError(
                f"{name}, alpha, beta, loc and scale must broadcast, but have shapes {shapes}"
            ) from None
        if self.s1 and (self.alpha == 1).any():  # there S1 is no location-scale family
            self.loc = self.loc + s0_shift(1.0, self.beta * (self.alpha == 1), self.scale)

    def flat(self, array: Floats) -> Floats:
        full = array if array.shape == self.shape else np.broadcast_to(array, self.shape)
        return np.require(full, requirements=("C", "W", "A")).reshape(-1)

    def log(self, row: int) -> Floats:
        """A new array of logarithms under the standard law."""
        with np.errstate(over="ignore"):
            z = np.subtract(self.points, self.loc, out=np.empty(self.shape))
            z = np.divide(z, self.scale, out=z).reshape(-1)
        if self.alpha.size == self.beta.size == 1:
            logs = log_many(row, z, self.alpha.item(), self.beta.item(), self.s1)
        else:
            alpha, beta = self.flat(self.alpha), self.flat(self.beta)
            logs = log_law(z, alpha, beta, self.s1, row != LOG_PDF)[row].copy()
        return logs.reshape(self.shape)

    def log_density(self) -> Floats:
        logs = self.log(LOG_PDF)
        return np.subtract(logs, np.log(self.scale), out=logs)

    def probability(self, row: int) -> Any:
        logs = self.log(row)
        return np.minimum(np.exp(logs, out=logs), 1, out=logs)[()]


def logpdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The log density. It stays accurate where the density itself underflows."""
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).log_density()[()]


def pdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The density."""
    return np.exp(logpdf(x, alpha, beta, loc, scale, parameterization))


def cdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """P(X ≤ x), to full relative accuracy in the left tail."""
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).probability(LOG_CDF)


def sf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """P(X > x), to full relative accuracy in the right tail."""
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).probability(LOG_SF)


def ppf(
    p: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The x at which `cdf` is p: the ends of the support at 0 and 1, and NaN outside [0, 1]."""
    law = _Law("p", p, (alpha, beta, loc, scale), parameterization)
    z = standard_quantiles(law.flat(law.points), law.flat(law.alpha), law.flat(law.beta), law.s1)
    with np.errstate(over="ignore"):
        return law.loc + law.scale * z.reshape(law.shape)

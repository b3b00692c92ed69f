"""Density, probabilities and quantiles of the stable law, for α in [0.1, 2]."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats, real_array
from stablenets.stable.integral import LOG_CDF, LOG_PDF, LOG_SF, log_row
from stablenets.stable.interpolation import log_many
from stablenets.stable.parameters import is_s1, law_parameters, standard_loc
from stablenets.stable.quantiles import standard_quantiles

Function = TypeVar("Function", bound=Callable[..., Any])

_PARAMETERS = """alpha: The index of stability, in [0.1, 2].
beta: The skewness, in [−1, 1].
loc: The location.
scale: The scale, which is positive. At α = 2 the standard deviation is √2 times it.
parameterization: "S1" or "S0". They differ only in the location."""


def _with_parameters(function: Function) -> Function:
    """Fills the law's parameters into a docstring."""
    before, _, after = (function.__doc__ or "").partition("{parameters}")
    indent = before[before.rfind("\n") :]
    function.__doc__ = before + _PARAMETERS.replace("\n", indent) + after
    return function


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
        self.loc = standard_loc(self.alpha, self.beta, self.loc, self.scale, self.s1)

    def flat(self, array: Floats) -> Floats:
        full = array if array.shape == self.shape else np.broadcast_to(array, self.shape)
        return full.flatten()  # a copy, so that one compiled version serves every array

    def log(self, row: int) -> Floats:
        """A new array of logarithms under the standard law."""
        with np.errstate(over="ignore"):
            z = np.subtract(self.points, self.loc, out=np.empty(self.shape))
            z = np.divide(z, self.scale, out=z).reshape(-1)
        if self.alpha.size == self.beta.size == 1:
            logs = log_many(row, z, self.alpha.item(), self.beta.item(), self.s1)
        else:
            alpha, beta = self.flat(self.alpha), self.flat(self.beta)
            logs = log_row(row, z, alpha, beta, self.s1)
        return logs.reshape(self.shape)

    def log_density(self) -> Floats:
        logs = self.log(LOG_PDF)
        return np.subtract(logs, np.log(self.scale), out=logs)

    def probability(self, row: int) -> Any:
        logs = self.log(row)
        return np.minimum(np.exp(logs, out=logs), 1, out=logs)[()]

    def log_probability(self, row: int) -> Any:
        """A logarithm near 0 has relative accuracy only by way of the other tail."""
        logs, others = self.log(row), self.log(LOG_SF if row == LOG_CDF else LOG_CDF)
        likely = others < logs
        logs[likely] = np.log1p(-np.exp(others[likely]))
        return logs[()]

    def quantiles(self, sign: int) -> Any:
        """From the left, or with sign −1 from the right, as those of −X."""
        p, alpha, beta = self.flat(self.points), self.flat(self.alpha), self.flat(sign * self.beta)
        z = sign * standard_quantiles(p, alpha, beta, self.s1)
        with np.errstate(over="ignore"):
            return self.loc + self.scale * z.reshape(self.shape)


@_with_parameters
def pdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The density of the stable law.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The densities, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> stable.pdf([0, 1], alpha=1.5).round(5)
        array([0.28735, 0.20204])
    """
    return np.exp(logpdf(x, alpha, beta, loc, scale, parameterization))


@_with_parameters
def logpdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The log density. It stays accurate where the density itself underflows.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The logarithms, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> print(stable.logpdf(100, alpha=2).round(3))
        -2501.266
    """
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).log_density()[()]


@_with_parameters
def cdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """P(X ≤ x), to full relative accuracy in the left tail.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The probabilities, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> stable.cdf([-1, 0, 1], alpha=1).round(5)
        array([0.25, 0.5 , 0.75])
    """
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).probability(LOG_CDF)


@_with_parameters
def logcdf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """log P(X ≤ x). It stays accurate where the probability underflows or rounds to 1.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The logarithms, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> print(stable.logcdf(-100, alpha=2).round(3))
        -2505.178
    """
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).log_probability(LOG_CDF)


@_with_parameters
def sf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """P(X > x), to full relative accuracy in the right tail.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The probabilities, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> print(f"{stable.sf(1e20, alpha=1):.4e}")
        3.1831e-21
    """
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).probability(LOG_SF)


@_with_parameters
def logsf(
    x: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """log P(X > x). It stays accurate where the probability underflows or rounds to 1.

    Args:
        x: The points. NaN gives NaN.
        {parameters}

    Returns:
        The logarithms, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> print(stable.logsf(100, alpha=2).round(3))
        -2505.178
    """
    return _Law("x", x, (alpha, beta, loc, scale), parameterization).log_probability(LOG_SF)


@_with_parameters
def ppf(
    p: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The x at which `cdf` is p. At 0 and 1 it gives the ends of the support.

    Args:
        p: The probabilities. A value outside [0, 1] gives NaN.
        {parameters}

    Returns:
        The quantiles, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> stable.ppf([0.75, 0.95], alpha=1.5).round(4)
        array([0.9689, 3.0519])
    """
    return _Law("p", p, (alpha, beta, loc, scale), parameterization).quantiles(1)


@_with_parameters
def isf(
    p: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """The x at which `sf` is p. Unlike `ppf(1 - p)`, it stays accurate for tiny p.

    Args:
        p: The probabilities. A value outside [0, 1] gives NaN.
        {parameters}

    Returns:
        The quantiles, in the shape to which the arguments broadcast.

    Examples:
        >>> from stablenets import stable
        >>> print(f"{stable.isf(1e-20, alpha=1):.4e}")
        3.1831e+19
    """
    return _Law("p", p, (alpha, beta, loc, scale), parameterization).quantiles(-1)

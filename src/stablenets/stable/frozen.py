"""The stable law as a frozen distribution of SciPy's."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from stablenets.stable import law
from stablenets.stable.draws import rvs
from stablenets.stable.parameters import is_s1, law_parameters, s0_shift, standard_loc


class _StandardS1(stats.rv_continuous):
    """SciPy adds the location and the scale, and derives the other methods from these."""

    parameterization = "S1"

    def _argcheck(self, alpha: Any, beta: Any) -> Any:
        return (alpha > 0) & (alpha <= 2) & (np.abs(beta) <= 1)

    def _origin(self, alpha: Any, beta: Any) -> Any:
        """Where S1 has its location: the mean if α > 1, and the end of a one-sided law."""
        return 0.0 if self.parameterization == "S1" else -s0_shift(alpha, beta, 1)

    def _get_support(self, alpha: Any, beta: Any) -> Any:
        origin = self._origin(alpha, beta)
        low = np.where((alpha < 1) & (beta == 1), origin, -np.inf)
        return low[()], np.where((alpha < 1) & (beta == -1), origin, np.inf)[()]

    def _stats(self, alpha: Any, beta: Any) -> Any:
        mean = np.where(alpha > 1, self._origin(alpha, beta), np.nan)
        skew_and_kurtosis = np.where(alpha == 2, 0.0, np.nan)
        return mean, np.where(alpha == 2, 2.0, np.inf), skew_and_kurtosis, skew_and_kurtosis

    def _munp(self, n: int, alpha: Any, beta: Any) -> Any:
        """Moments above the fourth, which SciPy would integrate to a finite number."""
        return np.where(alpha == 2, stats.norm.moment(n, scale=2**0.5), np.nan if n % 2 else np.inf)

    def _rvs(self, alpha: Any, beta: Any, size: Any = None, random_state: Any = None) -> Any:
        return rvs(alpha, beta, 0, 1, size, random_state, self.parameterization)


def _method(function: Any) -> Any:
    def method(self: _StandardS1, x: Any, alpha: Any, beta: Any) -> Any:
        # SciPy may repeat one law for each point, and one law is much quicker than many.
        if np.size(alpha) > 1 and np.size(x) > 1 and np.ptp(alpha) == np.ptp(beta) == 0:
            alpha, beta = np.ravel(alpha)[0], np.ravel(beta)[0]
        return function(x, alpha, beta, parameterization=self.parameterization)

    return method


for _name in ("pdf", "logpdf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf"):
    setattr(_StandardS1, f"_{_name}", _method(getattr(law, _name)))


class _StandardS0(_StandardS1):
    parameterization = "S0"


_S0, _S1 = (kind(name="stable", shapes="alpha, beta") for kind in (_StandardS0, _StandardS1))


def freeze(
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    parameterization: str = "S1",
) -> Any:
    """One stable law as an object, for use wherever SciPy's frozen distributions work.

    Args:
        alpha: The index of stability, in [0.1, 2].
        beta: The skewness, in [−1, 1].
        loc: The location.
        scale: The scale, which is positive.
        parameterization: "S1" or "S0". They differ only in the location.

    Returns:
        A frozen SciPy distribution, with `pdf`, `cdf`, `ppf`, `interval`, `mean`, `support`,
        `rvs(size, random_state)` and the rest.

    Examples:
        >>> from scipy import stats
        >>> from stablenets import stable
        >>> law = stable.freeze(1.5, scale=2)
        >>> print(round(law.interval(0.9)[1], 4))
        6.1039
        >>> print(stats.kstest(law.rvs(1000, random_state=0), law.cdf).pvalue > 0.01)
        True
    """
    s1 = is_s1(parameterization)
    alpha, beta, loc, scale = law_parameters(alpha, beta, loc, scale)
    loc = standard_loc(alpha, beta, loc, scale, s1)
    return (_S1 if s1 else _S0)(alpha[()], beta[()], loc=loc[()], scale=scale[()])

"""The maximum-likelihood fit of a stable law, with its errors and an honest status."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import real_array, real_number
from stablenets.stable.fitting.anomalies import has_spike, hole_probability, is_ragged, is_unbounded
from stablenets.stable.fitting.goodness import Comparison, Goodness, StableLaw
from stablenets.stable.fitting.guesses import first_laws, frame
from stablenets.stable.fitting.likelihood import Law, Problem
from stablenets.stable.fitting.observations import observations_of
from stablenets.stable.fitting.search import COLLAPSED, Maximum, maximise
from stablenets.stable.fitting.uncertainty import NAMES, Estimate
from stablenets.stable.parameters import LEAST_ALPHA, is_s1, law_parameters
from stablenets.stable.summary import Summary, summarise

FEWEST_VALUES = 30
FEWEST_LEVELS = 6  # four parameters can match five levels exactly
BINNING_LIMIT = 1e-4
HOLE_MISFIT = 10.83  # χ² with one degree of freedom, at 0.1%
LARGE_HOLE = 0.25


class _Source(NamedTuple):
    """What a `Fit` keeps for the results that it finds on first use."""

    summary: Summary
    law: StableLaw  # in the convention of the search, in which the location is not rounded
    estimate: Estimate


@dataclass(frozen=True)
class Fit:
    """A fitted stable law, as `fit` returns it.

    Attributes:
        status: "ok" for a maximum inside the bounds, or "alpha at bound" or "beta at bound".
            Doubtful fits have "spike", "pruned", "coarse bins" or "no convergence". With "not
            finite", "empty", "constant", "too few values" or "degenerate" the parameters are NaN.
        n: The number of values fitted.
        zeros: The number of exact zeros set aside, which is 0 without `pruned=True`.
        alpha, beta, scale: The parameters. β is 0 at α = 2, where it has no effect.
        loc, loc_s0: The location in the parameterization that was asked for, and in S0.
        stderr: Each parameter's standard error, by name: 0 if it is pinned, NaN on a bound.
        binning_error: A bound on how far the binning of a large sample has moved α.
        hole: The interval around zero that pruning has emptied, or None.

    `alpha_interval`, `loglik` and `goodness` are computed on first use, from the private `_source`.

    >>> from stablenets import stable
    >>> found = stable.fit(stable.rvs(1.5, size=5000, rng=0))
    >>> low, high = found.alpha_interval
    >>> found.sound, low < 1.5 < high, round(found.stderr["alpha"], 2)
    (True, True, 0.02)
    """

    status: str
    n: int
    zeros: int
    alpha: float = math.nan
    beta: float = math.nan
    loc: float = math.nan
    loc_s0: float = math.nan
    scale: float = math.nan
    stderr: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(NAMES, math.nan))
    binning_error: float = math.nan
    hole: tuple[float, float] | None = None
    _source: _Source | None = field(default=None, repr=False, compare=False)

    @property
    def sound(self) -> bool:
        """Whether nothing casts doubt on α. The Gaussian's α = 2 and β = ±1 are true laws."""
        return self.status in ("ok", "alpha at bound", "beta at bound") and self.alpha > LEAST_ALPHA

    @cached_property
    def alpha_interval(self) -> tuple[float, float]:
        """The 95% interval of α: by the profile likelihood near a bound or with few values."""
        with np.errstate(all="ignore"):
            return self._source.estimate.alpha_interval() if self._source else (math.nan, math.nan)

    @cached_property
    def loglik(self) -> float:
        """The sum of the log density over the `n` values."""
        if not self._source:
            return math.nan
        summary, law, _ = self._source
        return float((law.logpdf(summary.values) * summary.counts).sum())

    @cached_property
    def goodness(self) -> Goodness:
        """How well the law describes the data, beside the Gaussian and Student's t."""
        return comparison_of(self).goodness()

    def freeze(self) -> Any:
        """The fitted law as a frozen distribution.

        Returns:
            What `stable.freeze` gives for these parameters, with `pdf`, `cdf`, `rvs` and the rest.
        """
        from stablenets.stable.frozen import freeze  # it loads scipy.stats

        return freeze(*_source_of(self).law)


def _source_of(fit: Fit) -> _Source:
    if not fit._source:
        raise ValueError(f"no law was fitted: the status is {fit.status!r}")
    return fit._source


def comparison_of(fit: Fit) -> Comparison:
    summary, law, _ = _source_of(fit)
    return Comparison(summary, law, fit.loc_s0, fit.hole)


def _refusal(summary: Summary) -> str | None:
    if summary.nonfinite:
        return "not finite"
    if summary.n == 0:
        return "constant" if summary.zeros else "empty"
    if summary.low[0] == summary.high[-1] and not summary.zeros and summary.n > 1:
        return "constant"
    if summary.n < FEWEST_VALUES:
        return "too few values"
    return "degenerate" if len(summary.values) < FEWEST_LEVELS else None


def _maximum(problem: Problem, starts: list[Law]) -> tuple[Maximum, bool]:
    """The maximum, and whether a large hole holds a count that the fitted law cannot explain.

    Pruning by magnitude and rounding put exactly the hole's values at zero. Pruning at random adds
    others; then the count says nothing, and the law is fitted to what lies outside the hole.
    """
    censored = maximise(problem, starts)
    if problem.data.hole is None or problem.data.hole_is_level() or not censored.climb.converged:
        return censored, False
    truncated = maximise(replace(problem, censored=False), [censored.law])
    outside, inside = censored.likelihood.n, problem.data.in_hole
    share = inside / (inside + outside)
    free_count = inside * math.log(share) + outside * math.log1p(-share)
    if not 2 * (truncated.climb.value + free_count - censored.climb.value) > HOLE_MISFIT:
        return censored, False
    # Real weights are never exactly stable, so a slight excess is not taken for random pruning.
    slight = 0.2 * share if share > LARGE_HOLE else 0.005
    found = truncated if share - hole_probability(truncated) > slight else censored
    return found, hole_probability(found) > LARGE_HOLE


def _status(estimate: Estimate, pruned: bool, binning_error: float) -> str:
    free = estimate.problem.free
    doubts = {
        "spike": has_spike(estimate.found),
        "pruned": pruned,
        "no convergence": not estimate.found.climb.converged or np.isnan(estimate.covariance).any(),
        "coarse bins": binning_error > BINNING_LIMIT,
        "alpha at bound": estimate.on_bound[0],
        "beta at bound": estimate.on_bound[1] and free[1] and estimate.law.alpha < 2,
    }
    return next((status for status, holds in doubts.items() if holds), "ok")


def _checked_pins(alpha: Any, beta: Any, loc: Any, scale: Any) -> tuple[list[float], np.ndarray]:
    """The four parameters, with stand-ins for those not pinned, and which ones those are."""
    given = {"alpha": alpha, "beta": beta, "loc": loc, "scale": scale}
    pins = [1.0 if pin is None else real_number(name, pin) for name, pin in given.items()]
    law_parameters(*pins)
    return pins, np.array([pin is None for pin in given.values()])


def fit_summary(
    summary: Summary,
    beta: float | None = None,
    loc: float | None = None,
    *,
    alpha: float | None = None,
    scale: float | None = None,
    parameterization: str = "S1",
) -> Fit:
    """`fit` for more values than memory holds.

    Args:
        summary: What `stablenets.stable.summary.summarise` made of the values.
        beta, loc, alpha, scale, parameterization: As in `fit`.

    Returns:
        The `Fit` that `fit` gives on all the values at once.

    >>> from stablenets.stable import rvs
    >>> from stablenets.stable.summary import summarise
    >>> found = fit_summary(summarise(lambda: (rvs(1.4, size=10_000, rng=k) for k in range(10))))
    >>> found.n, round(found.alpha, 1)
    (100000, 1.4)
    """
    s1, (pins, free) = is_s1(parameterization), _checked_pins(alpha, beta, loc, scale)
    if refusal := _refusal(summary):
        return Fit(refusal, summary.n, summary.zeros)
    with np.errstate(all="ignore"):  # trial laws may give the data no probability at all
        data = observations_of(summary)
        rough_alpha, centre, unit = frame(data)
        problem = Problem(data.standardised(centre, unit), unit, free)
        if (free[3] and is_unbounded(data, 1.0)) or not np.abs(problem.data.values).max() < 1e280:
            return Fit("degenerate", summary.n, summary.zeros)
        pinned = Law(pins[0], pins[1], (pins[2] - centre) / unit, pins[3] / unit, s1)
        found, pruned = _maximum(problem, first_laws(problem, rough_alpha, pinned))
        collapsed = found.law.scale < COLLAPSED or is_unbounded(data, found.law.alpha)
        if not math.isfinite(found.climb.value) or (free[3] and collapsed):
            return Fit("degenerate", summary.n, summary.zeros)
        pruned |= is_ragged(found, summary, -centre / unit)
        estimate = Estimate(found)
        units = np.array([1, 1, unit, unit, unit])
        values = estimate.reported(estimate.law) * units + [0, 0, centre, centre, 0]
        best = dict(zip(NAMES, values.tolist(), strict=True))
        errors = dict(zip(NAMES, (estimate.standard_errors() * units).tolist(), strict=True))
        binning_error = estimate.binning_error()
        status = _status(estimate, pruned, binning_error)
    # Pins come back exactly as they were given.
    best["scale"] = best["scale"] if free[3] else pins[3]
    if not free[2]:
        best["loc" if s1 else "loc_s0"] = pins[2]
    at, convention = (best["loc"], "S1") if estimate.law.s1 else (best["loc_s0"], "S0")
    law = StableLaw(best["alpha"], best["beta"], at, best["scale"], convention)
    if not s1:
        best["loc"], errors["loc"] = best["loc_s0"], errors["loc_s0"]
    return Fit(
        status,
        summary.n,
        summary.zeros,
        best["alpha"],
        best["beta"],
        best["loc"],
        best["loc_s0"],
        best["scale"],
        errors,
        binning_error,
        data.hole and (float(data.hole[0]), float(data.hole[1])),
        _Source(summary, law, estimate),
    )


def fit(
    data: ArrayLike,
    beta: float | None = None,
    loc: float | None = None,
    *,
    alpha: float | None = None,
    scale: float | None = None,
    parameterization: str = "S1",
    pruned: bool = False,
) -> Fit:
    """The stable law of greatest likelihood for all the values in `data`, with α in [0.1, 2].

    Args:
        data: Real numbers, in an array of any shape. Masked values are left out. Rounding to a
            grid is found in the data and allowed for.
        beta, loc, alpha, scale: A number pins that parameter. The others are fitted.
        parameterization: "S1" or "S0", the convention of `loc`, whether pinned or fitted.
        pruned: Whether exact zeros mark removed weights. The law is then that of the weights
            before pruning. By default, zeros are values like any other.

    Returns:
        A `Fit`. Data that cannot be fitted raises no error: its `status` says why.

    >>> from stablenets import stable
    >>> found = stable.fit(stable.rvs(1.6, scale=0.005, size=100_000, rng=0), beta=0)
    >>> found.status, round(found.alpha, 1), round(found.scale, 3), found.goodness.best_law
    ('ok', 1.6, 0.005, 'stable')
    """
    is_s1(parameterization)
    _checked_pins(alpha, beta, loc, scale)
    if isinstance(data, np.ma.MaskedArray):
        data = data.compressed()
    if isinstance(data, np.ndarray) and data.dtype != object:
        real_array("data", np.empty(0, data.dtype))  # checks the type, and copies nothing
        values = np.ravel(data)
    else:
        values = np.ravel(real_array("data", data))
    summary = summarise(lambda: [values], pruned)
    return fit_summary(
        summary, beta, loc, alpha=alpha, scale=scale, parameterization=parameterization
    )

"""Features of the data that no stable law explains, and that pull a fit away from the rest."""

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.likelihood import log_between
from stablenets.stable.fitting.observations import Observations
from stablenets.stable.fitting.search import Maximum
from stablenets.stable.summary import Summary

LEAST_WINDOW = 12  # values
GROSS = 4.0  # a ratio of counts
RAGGED_SHARE = 0.05  # of zeros; below it a ragged hole moves α by under 0.005
SURPRISE = 16.0  # a Poisson count is this unlikely, in logs, once in 10⁷ windows


def log_probability(found: Maximum, lower: Floats, upper: Floats) -> Floats:
    """Of intervals, under the fitted law."""
    logs = found.likelihood.logs(found.climb.point[None], np.r_[lower, upper], True)[:, 0]
    return log_between(logs[:, : len(lower)], logs[:, len(lower) :])


def hole_probability(found: Maximum) -> float:
    hole = found.likelihood.problem.data.hole
    return float(np.exp(log_probability(found, *np.array(hole)[:, None])[0])) if hole else 0.0


def _gross_log_ratios(
    found: Maximum, first: np.ndarray, last: np.ndarray, least: Floats | float = -np.inf
) -> Floats:
    """log(seen / expected) in windows of values, or 0 where that is mild or may be chance.

    A window's log probability is taken to be at least `least`.
    """
    data = found.likelihood.problem.data
    total = np.cumsum(data.counts)
    seen = total[last] - total[first] + data.counts[first]
    log_expected = np.maximum(log_probability(found, data.lower[first], data.upper[last]), least)
    log_expected += np.log(total[-1] / max(1 - hole_probability(found), 1e-12))
    ratios = np.log(seen) - log_expected
    surprise = seen * ratios - seen + np.exp(log_expected)
    return np.where((np.abs(ratios) > np.log(GROSS)) & (surprise > SURPRISE), ratios, 0.0)


def is_unbounded(data: Observations, alpha: float) -> bool:
    """Whether one value ties so often that a law of this α gains without end by shrinking to it."""
    ties = data.counts[~data.rounded].max(initial=0)
    return bool(ties >= LEAST_WINDOW and ties > alpha * (data.counts.sum() - ties))


def has_spike(found: Maximum) -> bool:
    """Whether 1% of the values crowd together, or 0.1% tie, far more than the law allows."""
    data = found.likelihood.problem.data
    counts, total = data.counts, np.cumsum(data.counts)
    size = max(LEAST_WINDOW, total[-1] / 100)
    starts = np.linspace(0, total[-1] - size, max(1, int(1.5 * total[-1] / size)))
    first = np.searchsorted(total, starts, "right")
    last = np.minimum(np.searchsorted(total, starts + size), len(total) - 1)
    if counts.max() >= max(LEAST_WINDOW, total[-1] / 1000):
        first, last = np.r_[first, counts.argmax()], np.r_[last, counts.argmax()]
    # Values spread evenly over their range exceed the law's density at its ends, but do not crowd.
    even = np.log((data.upper[last] - data.lower[first]) / (data.values[-1] - data.values[0]))
    return bool((_gross_log_ratios(found, first, last, np.minimum(even, 0)) > 0).any())


def is_ragged(found: Maximum, summary: Summary, zero: float) -> bool:
    """Whether the zeros come from a hole with no sharp rim, as when rows have their own grids.

    `zero` is where they lie in the standardised data.
    """
    problem = found.likelihood.problem
    data = problem.data
    if summary.zeros == 0 or (data.hole and data.rounded.any()):
        return False
    if data.hole:
        share = summary.zeros / (summary.zeros + summary.n)
        rim = np.abs([summary.low, summary.high]).min(keepdims=True)[0] / problem.unit
        explained = np.exp(log_probability(found, zero - rim, zero + rim)[0])
        two_sided = summary.values[0] < 0 < summary.values[-1]
        return bool(two_sided and share > RAGGED_SHARE and explained < share / 2)
    total = np.cumsum(data.counts)
    below = data.counts[data.values < zero].sum()
    halves = np.maximum(LEAST_WINDOW / 2, total[-1] * np.array([0.0005, 0.005]))
    halves = halves[halves < min(below, total[-1] - below)]
    first, last = np.searchsorted(total, below - halves), np.searchsorted(total, below + halves)
    return bool((_gross_log_ratios(found, first, last) < 0).any())

"""At small α the likelihood peaks wherever the location meets a value. This finds the best."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.likelihood import Law, Problem
from stablenets.stable.integral import LOG_PDF
from stablenets.stable.interpolation import log_many
from stablenets.stable.parameters import tan_half_pi

BLURRED = 100  # values within the density's peak; then the likelihood has one maximum
TRIED = 96  # locations in each round of the scan
MOST_PEAKS = 4
WORTH_A_CLIMB = 3.0  # log-likelihood below the best of the scan


def beta_of_share(alpha: float, right: float) -> float:
    """The β, kept off its bounds, that puts the share `right` to the right of the S1 location."""
    beta = math.tan(math.pi * alpha * (right - 0.5)) / float(tan_half_pi(alpha))
    return min(0.99, max(-0.99, beta))


def _scan(problem: Problem, law: Law, places: np.ndarray, right: Floats) -> Floats:
    """Rough log-likelihoods with the S1 location on the values at `places`."""
    values, counts = problem.data.values, problem.data.counts
    beta, scale = law.beta, law.scale
    if problem.free[1]:  # at small α, β sets the odds of the signs and little else
        tan_a = beta * float(tan_half_pi(law.alpha))
        beta, scale = 0.0, scale * (1 + tan_a**2) ** (0.5 / law.alpha)
    z = (values - values[places, None]) / scale
    totals = (log_many(LOG_PDF, z.ravel(), law.alpha, beta, True).reshape(z.shape) * counts).sum(1)
    if problem.free[1]:
        shares = np.array([right[places], 1 - right[places]])
        totals += counts.sum() * (shares * np.log(shares)).sum(axis=0)
    return totals


def peak_starts(problem: Problem, law: Law) -> list[Law]:
    """Starts on the most promising peaks, other than the one that `law` is on."""
    law, values, counts = problem.located(law, True), problem.data.values, problem.data.counts
    width = problem.peak(law)[1]
    if counts[np.abs(values - law.loc) < width].sum() > BLURRED:
        return []
    if not problem.free[1] and abs(law.beta) == 1:  # the location lies beyond all the values
        return []
    right = 1 - (np.cumsum(counts) - counts / 2) / counts.sum()
    first, last = 0, len(values) - 1
    while True:  # zoom in, until every value in the range is tried
        places = np.unique(np.linspace(first, last, TRIED).astype(int))
        totals = _scan(problem, law, places, right)
        if last - first < TRIED:
            break
        best, reach = places[totals.argmax()], max((last - first) // 12, TRIED // 2 - 1)
        first, last = max(best - reach, 0), min(best + reach, len(values) - 1)
    starts = [law]
    for index in np.argsort(-totals):
        if len(starts) > MOST_PEAKS or not totals[index] > totals.max() - WORTH_A_CLIMB:
            break
        loc = float(values[places[index]])
        if all(abs(loc - start.loc) > width for start in starts):
            beta = beta_of_share(law.alpha, right[places[index]]) if problem.free[1] else law.beta
            starts.append(law._replace(beta=beta, loc=loc))
    return starts[1:]

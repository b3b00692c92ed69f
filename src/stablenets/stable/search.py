"""The search for the greatest likelihood: starts, Newton climbs, and the rival maxima."""

import math
from dataclasses import dataclass

import numpy as np

from stablenets.arguments import Floats
from stablenets.stable.integral import LOG_PDF
from stablenets.stable.likelihood import COARSE, FINE, PEAKED, Law, Likelihood, Problem
from stablenets.stable.newton import Climb, climb
from stablenets.stable.panels import log_many

MOST_PLACEMENTS = 60
COLLAPSED = 1e-8  # a scale, relative to the spread of the data
SMALL_SAMPLE = 200  # its likelihood may have several maxima in α and β


@dataclass(frozen=True)
class Maximum:
    likelihood: Likelihood
    climb: Climb

    @property
    def law(self) -> Law:
        return self.likelihood.law(self.climb.point)


def ascend(problem: Problem, law: Law, rule: tuple[float, int], tolerance: float) -> Maximum:
    """The local maximum uphill of `law`. The nodes follow the peak of the density as it moves."""
    for _ in range(MOST_PLACEMENTS):
        f = Likelihood(problem, law, rule)
        found = Maximum(f, climb(f, f.start, f.units, f.n, tolerance, f.strayed))
        law = found.law
        if not f.strayed(found.climb.point) or law.scale < COLLAPSED:
            break
    return found


def _value(problem: Problem, law: Law) -> float:
    f = Likelihood(problem, law, FINE)
    return float(np.nan_to_num(f(f.start[None])[0], nan=-np.inf, neginf=-np.inf))


def _summit(problem: Problem, law: Law) -> Maximum:
    return ascend(problem, ascend(problem, law, COARSE, 0.02).law, FINE, 1e-4)


def _inside_support(problem: Problem, law: Law) -> Law:
    """A start at which a light tail or the end of the support does not exclude the data."""
    if abs(law.beta) < 1 and law.alpha < 2:
        return law
    values = problem.data.values[:: 1 if law.beta > 0 else -1]
    if law.alpha < 1 and problem.free[2]:
        law = problem.located(law, True)
        edge = values[0] - (values[len(values) // 10 + 1] - values[0])
        law = law._replace(loc=min(edge, law.loc) if law.beta > 0 else max(edge, law.loc))
    value = _value(problem, law)
    for _ in range(200 if problem.free[3] else 0):
        wider = law._replace(scale=2 * law.scale)
        if (wider_value := _value(problem, wider)) <= value > -np.inf:
            break
        law, value = wider, wider_value
    return law


def _other_side_of_two(problem: Problem, law: Law) -> list[Law]:
    """At α = 2 every β is the same law, but only some β may lead uphill from it."""
    betas = (-1.0, 1.0) if problem.free[1] else (law.beta,)
    f = Likelihood(problem, law, FINE)
    points = np.repeat(f.start[None], 1 + len(betas), axis=0)
    points[:, 0] = [0.0, *[0.03 / math.sqrt(f.n)] * len(betas)]
    if problem.free[1]:
        points[1:, 1] = np.arcsin(betas)
    values = f(points)
    uphill = [beta for beta, value in zip(betas, values[1:], strict=True) if value > values[0]]
    alpha = 2 - min(0.02, 2 / f.n**0.75)
    return [law._replace(alpha=alpha, beta=0.9 * b if problem.free[1] else b) for b in uphill]


def _other_peaks(problem: Problem, law: Law) -> list[Law]:
    """At small α the likelihood peaks at single values. The most promising, as starts."""
    law, (values, counts) = problem.located(law, True), (problem.data.values, problem.data.counts)
    centre, width = problem.peak(law)
    if counts[np.abs(values - centre) < width].sum() > 100:  # enough to blur into one maximum
        return []
    ranks = np.unique(np.r_[np.arange(16), np.geomspace(16, max(16, len(values) / 8), 16)] // 1)
    nearest = np.searchsorted(values, centre) + np.r_[-1 - ranks[::-1], ranks].astype(int)
    places = values[np.unique(np.clip(nearest, 0, len(values) - 1))]
    places = places[np.abs(places - centre) > width]
    beta = law.beta * (0.9 if problem.free[1] else 1)
    z: Floats = (values - places[:, None]) / law.scale
    logs = log_many(LOG_PDF, z.ravel(), law.alpha, beta, True).reshape(z.shape)
    totals = (logs * counts).sum(axis=1)
    starts: list[Law] = []
    for best in np.argsort(-totals):
        if len(starts) == 4 or not totals[best] > max(totals.max(), _value(problem, law) - 6) - 4:
            break
        if all(abs(places[best] - start.loc) > 2 * width for start in starts):
            starts.append(law._replace(beta=beta, loc=places[best]))
    return starts


def _rival_starts(problem: Problem, law: Law, first_round: bool) -> list[Law]:
    data, free, starts = problem.data, problem.free, []
    if free[0] and law.alpha > 2 - 0.1 / data.counts.sum():
        starts += _other_side_of_two(problem, law)
    if free[2] and law.alpha < PEAKED and data.hole is None and not data.rounded.any():
        starts += _other_peaks(problem, law)
    if first_round and free[0] and law.alpha > 1.2 and data.counts.sum() < SMALL_SAMPLE:
        if law.alpha > 1.9:
            starts += [law._replace(alpha=1.4, beta=0.0 if free[1] else law.beta)]
        else:
            starts += [law._replace(alpha=2.0)]
    return [_inside_support(problem, start) for start in starts]


def _height(found: Maximum) -> float:
    value = found.climb.value
    return value if found.law.scale > COLLAPSED and not math.isnan(value) else -math.inf


def maximise(problem: Problem, starts: list[Law]) -> Maximum:
    best = max((_summit(problem, _inside_support(problem, law)) for law in starts), key=_height)
    for attempt in range(8):
        if _height(best) == -math.inf:
            break
        rivals = [_summit(problem, law) for law in _rival_starts(problem, best.law, attempt == 0)]
        rival = max(rivals, key=_height, default=best)
        if _height(rival) < _height(best) + 1e-4:
            break
        best = rival
    return best

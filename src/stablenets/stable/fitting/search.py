"""The search for the greatest likelihood: starts, Newton climbs, and the other local maxima."""

import math
from dataclasses import dataclass, replace

import numpy as np

from stablenets.stable.fitting.likelihood import COARSE, FINE, PEAKED, Law, Likelihood, Problem
from stablenets.stable.fitting.newton import Climb, climb
from stablenets.stable.fitting.peaks import peak_starts

MOST_PLACEMENTS = 100
MOST_HALVINGS = 7
RULE_ERROR = 1e-4  # times √n; it moves the estimates by about 0.01 standard errors or less
COLLAPSED = 1e-8  # a scale, relative to the spread of the data
FEW_STRAYS = 10  # values beyond the S1 location; a law with no such side may be better
HOPELESS = 3.0  # log-likelihood below the best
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
    """`ascend` on ever finer nodes, until they sum the likelihood as the values themselves do."""
    n, (width, order) = problem.data.counts.sum(), FINE
    found = ascend(problem, law, COARSE, 0.02)
    for halvings in range(MOST_HALVINGS + 1):
        found = ascend(problem, found.law, (width / 2**halvings, order), min(1e-4, 1e-9 * n))
        if not found.climb.converged:
            return found
        if found.likelihood.rule_error(found.climb.point) < RULE_ERROR * math.sqrt(n):
            return found
    return replace(found, climb=replace(found.climb, converged=False))


def _inside_support(problem: Problem, law: Law) -> Law:
    """A start at which a light tail or the end of the support does not exclude the data."""
    if abs(law.beta) < 1 and law.alpha < 2:
        return law
    values = problem.data.values[:: 1 if law.beta > 0 else -1]
    if law.alpha < 1 and problem.free[2]:
        law = problem.located(law, True)
        gaps = (values[len(values) // 10 + 1] - values[0]) * np.geomspace(30, 1e-6, 16)
        edges = [law._replace(loc=values[0] - gap) for gap in gaps]
        law = max([law, *edges], key=lambda edge: _value(problem, edge))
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


def _gaussian_rival(problem: Problem, law: Law) -> list[Law]:
    """A start at α = 2, unless the Gaussian is so unlikely that no maximum near it can win."""
    data, start = problem.data, law._replace(alpha=2.0)
    if data.hole or data.rounded.any() or not problem.free[2:].all():
        return [start]
    mean = float(np.average(data.values, weights=data.counts))
    scale = math.sqrt(np.average((data.values - mean) ** 2, weights=data.counts) / 2)
    gaussian = start._replace(loc=mean, scale=scale)
    hopeful = scale < math.inf and _value(problem, gaussian) > _value(problem, law) - HOPELESS
    return [gaussian] if hopeful else []


def _other_starts(problem: Problem, law: Law, first_round: bool) -> list[Law]:
    data, free, starts = problem.data, problem.free, []
    if free[0] and law.alpha > 2 - 0.1 / data.counts.sum():
        starts += _other_side_of_two(problem, law)
    if free[2] and law.alpha < PEAKED and data.hole is None and not data.rounded.any():
        starts += peak_starts(problem, law)
    if free[1] and law.alpha < 1 and 0.5 < abs(law.beta) < 1 - 1e-6:
        beyond = data.counts[law.beta * (data.values - problem.located(law, True).loc) < 0].sum()
        if beyond < FEW_STRAYS:
            starts += [law._replace(beta=math.copysign(1, law.beta))]
    if first_round and free[0] and law.alpha > 1.2 and data.counts.sum() < SMALL_SAMPLE:
        if law.alpha > 1.9:
            starts += [law._replace(alpha=1.4, beta=0.0 if free[1] else law.beta)]
        else:
            starts += _gaussian_rival(problem, law)
    return [_inside_support(problem, start) for start in starts]


def _height(found: Maximum) -> float:
    value = found.climb.value
    return value if found.law.scale > COLLAPSED and not math.isnan(value) else -math.inf


def maximise(problem: Problem, starts: list[Law]) -> Maximum:
    best = max((_summit(problem, _inside_support(problem, law)) for law in starts), key=_height)
    for attempt in range(8):
        if _height(best) == -math.inf:
            break
        others = [_summit(problem, law) for law in _other_starts(problem, best.law, attempt == 0)]
        other = max(others, key=_height, default=best)
        if _height(other) < _height(best) + 1e-4:
            break
        best = other
    return best

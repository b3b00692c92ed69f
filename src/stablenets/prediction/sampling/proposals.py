"""Metropolis proposals for the weights of one stable sum."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.prediction.sampling.row_loops import copy
from stablenets.prediction.sampling.weight_prior import WeightPrior, draw_weight, log_density

Generator = np.random.Generator

# The cumulative chances of the kinds of proposal. The rest are steps of two weights.
_NEW_RUN, _NEW_WEIGHT, _RESCALE, _TRADE, _LEAP, _STEP = 0.07, 0.17, 0.3, 0.33, 0.45, 0.8


@inlined
def log_uniform(low: float, high: float, rng: Generator) -> float:
    return low * math.exp(rng.random() * math.log(high / low))


@compiled(fastmath={"reassoc"})
def total_size(weights: Floats) -> float:
    total = 1e-300
    for place in range(len(weights)):
        total += abs(weights[place])
    return total


@inlined
def pick(weights: Floats, rng: Generator) -> int:
    """A weight: half the time any, and half the time in proportion to its size."""
    chance = 2 * rng.random()
    if chance < 1:
        return int(chance * len(weights))
    left = (chance - 1) * total_size(weights)
    for place in range(len(weights)):
        left -= abs(weights[place])
        if left < 0:
            return place
    return len(weights) - 1


@inlined
def _chance(weights: Floats, place: int) -> float:
    """Twice the probability that `pick` gives `place`."""
    return 1 / len(weights) + abs(weights[place]) / total_size(weights)


@inlined
def _step(weights: Floats, scales: Floats, place: int, stiffness: float) -> float:
    """A step that suits both the data, which hold a unit by `stiffness`, and the prior."""
    room = 4 * (scales[place] ** 2 + weights[place] ** 2)
    return 1 / math.sqrt(stiffness / (1 + total_size(weights)) + 1 / room)


@inlined
def _walk_ratio(change: float, forward: float, back: float) -> float:
    return math.log(forward / back) + 0.5 * change**2 * (1 / forward**2 - 1 / back**2)


@compiled
def propose(
    old: Floats, new: Floats, scales: Floats, stiffness: float, prior: WeightPrior, rng: Generator
) -> float:
    """Write a proposal into `new`, and return the log of its prior and Hastings ratios.

    The weights' prior is `prior` times `scales`. `stiffness` is the unit's prior variance over
    that of the mean of the noise, which says how tightly the data are likely to hold it.
    """
    count = len(old)
    copy(old, new)
    kind, ratio = rng.random(), 0.0
    if kind < _NEW_RUN:  # a run of weights, and often all, are drawn anew
        start, length = int(rng.random() * count), int(log_uniform(2, 10 * count, rng))
        for step in range(min(length, count)):
            place = (start + step) % count
            new[place] = scales[place] * draw_weight(prior.alpha, rng)
        return 0.0
    if kind < _NEW_WEIGHT:
        place = pick(old, rng)
        new[place] = scales[place] * draw_weight(prior.alpha, rng)
        return math.log(_chance(new, place) / _chance(old, place))
    if kind < _RESCALE:  # the large weights grow or shrink together: the unit's sharpness
        factor = math.exp(log_uniform(0.03, 1.5, rng) * rng.standard_normal())
        threshold = log_uniform(0.1, 30, rng)
        for place in range(count):
            if abs(old[place]) > threshold * scales[place]:
                new[place] *= factor
                if abs(new[place]) <= threshold * scales[place]:
                    return -math.inf
                ratio += math.log(factor)
        if ratio == 0:
            return -math.inf
    elif kind < _TRADE:  # two inputs trade weights
        place, other = pick(old, rng), int(rng.random() * count)
        if place == other:
            return -math.inf
        sign = math.copysign(1, rng.random() - 0.5)
        new[place], new[other] = sign * old[other], sign * old[place]
    elif kind < _LEAP:  # one weight takes a step as large as the unit
        place = int(rng.random() * count)
        size = log_uniform(0.01, 1, rng)
        forward = size * (1 + total_size(old))
        new[place] += forward * rng.standard_normal()
        ratio = _walk_ratio(new[place] - old[place], forward, size * (1 + total_size(new)))
    else:  # one weight takes a small step, or two do
        stiffness *= log_uniform(1e-5, 0.1, rng)
        place = pick(old, rng)
        other = place if kind < _STEP else pick(old, rng)
        forward, across = _step(old, scales, place, stiffness), _step(old, scales, other, stiffness)
        new[place] += forward * rng.standard_normal()
        if other != place:
            new[other] += across * rng.standard_normal()
            back = _step(new, scales, other, stiffness)
            ratio += _walk_ratio(new[other] - old[other], across, back)
        ratio += _walk_ratio(new[place] - old[place], forward, _step(new, scales, place, stiffness))
        ratio += math.log(_chance(new, place) / _chance(old, place))
        if kind >= _STEP:
            ratio += math.log(_chance(new, other) / _chance(old, other))
    for place in range(count):
        if new[place] != old[place]:
            ratio += log_density(prior.table, new[place] / scales[place])
            ratio -= log_density(prior.table, old[place] / scales[place])
    return ratio

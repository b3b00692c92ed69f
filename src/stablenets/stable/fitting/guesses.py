"""Where the search starts: a centre and a unit for the data, and laws from their quantiles."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.likelihood import PEAKED, Law, Problem
from stablenets.stable.fitting.observations import Observations
from stablenets.stable.fitting.peaks import beta_of_share
from stablenets.stable.parameters import s0_shift
from stablenets.stable.summary import densest_point


def _quantile(ascending: Floats, counts: Floats, p: float) -> float:
    """The mean of the lower and the upper quantile, so that negated data give its negative."""
    total = np.cumsum(counts)
    lower, upper = (np.searchsorted(total, p * total[-1], side) for side in ("left", "right"))
    return float(ascending[lower] / 2 + ascending[upper] / 2)


def _alpha_and_scale(data: Observations, centre: float) -> tuple[float, float]:
    """log(ninth decile / median) of the distance from the centre is close to 1.85 / α."""
    distances = np.abs(data.values - centre)
    order = np.argsort(distances, kind="stable")
    order = order[distances[order] > 0]
    median, decile = (_quantile(distances[order], data.counts[order], p) for p in (0.5, 0.9))
    alpha = max(0.15, 1.85 / max(1.0, math.log(decile) - math.log(median)))
    return alpha, median / max(1.0, math.exp(0.366 / alpha - 0.45))


def frame(data: Observations) -> tuple[float, float, float]:
    """Rough α, centre and scale."""
    if data.hole and data.values[0] < 0 < data.values[-1]:
        alpha, scale = _alpha_and_scale(data, 0.0)
        return min(alpha, 1.5), 0.0, scale / 2
    centre = _quantile(data.values, data.counts, 0.5)
    if _alpha_and_scale(data, centre)[0] < PEAKED:
        centre = densest_point(data.values, data.counts)
    alpha, scale = _alpha_and_scale(data, centre)
    return alpha, centre, scale


def first_laws(problem: Problem, alpha: float, pinned: Law) -> list[Law]:
    """Starts for standardised data with the rough `alpha`. `pinned` holds the pinned parameters."""
    data, free = problem.data, problem.free
    alpha = alpha if free[0] else pinned.alpha
    beta = 0.0 if free[1] else pinned.beta
    scale = 1.0 if free[3] else pinned.scale
    if free[1] and alpha < PEAKED:
        peak = 0.0 if free[2] else pinned.loc
        beta = beta_of_share(alpha, data.counts[data.values > peak].sum() / data.counts.sum())
    if free[2]:
        return [Law(alpha, beta, 0.0, scale, alpha < PEAKED)]
    law = Law(alpha, beta, pinned.loc, scale, pinned.s1)
    laws = [law]
    if free[0] and pinned.s1 and (free[1] or beta != 0):
        # The S1 location jumps at α = 1, so each side of it has its own maximum.
        alphas = [min(alpha, 0.9), max(alpha, 1.1)]
        if not free[1]:  # the α whose S1 location is as far from the data as the pinned one
            alphas.append(max(0.15, 2 / math.pi * math.atan(-law.loc / (beta * scale)) % 2))
        laws = [law._replace(alpha=side) for side in alphas]
    elif free[0] and abs(beta) == 1 and alpha < 1.1:
        laws.append(law._replace(alpha=1.1))  # its support holds any data
    if free[1] and pinned.s1:  # the β that brings the law to the data
        shifts = [float(s0_shift(law.alpha, 1.0, scale)) for law in laws]
        laws = [
            law._replace(beta=min(0.9, max(-0.9, -law.loc / shift))) if abs(shift) > 2 else law
            for law, shift in zip(laws, shifts, strict=True)
        ]
    return laws

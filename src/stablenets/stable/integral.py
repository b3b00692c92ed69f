"""The standard law at a point, by the trapezoidal rule on Zolotarev's integrals.

The density is ∫ g exp(−g) dφ. Integration by parts gives both probabilities the same peaked factor,
so one walk outwards from the peak yields all three, each as a sum of positive terms.
"""

import math
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, polynomial
from stablenets.numerics.lanes import lane, load, repeated
from stablenets.stable.integrand import (
    BLOCK,
    LEVEL,
    SLOPE,
    TO_HIGH,
    TO_LOW,
    Side,
    T,
    block_row,
    new_memo,
    side_of,
)
from stablenets.stable.shape import Shape, coordinates, shape_of
from stablenets.stable.tails import log_right_tail

Triple = tuple[float, float, float]

LOG_PDF, LOG_CDF, LOG_SF = range(3)  # the rows of `log_law`

NEGLIGIBLE = 1e-13  # a walk ends when what is left is at most this share of its sum
RIPPLE = 2e-7  # between the even and the odd nodes; the error of their sum is about its square
STEEP = 100.0  # from this slope of log g, rounding in g is cancelled by normalising the weights
POINT_MASS = 1e6  # from this slope, the peak is one point, to a relative 1 / slope²
SADDLE_POINT = 1e6  # from this least g, Laplace's method gives the logarithm to 1 / g²
POWER_TAIL = 200.0  # from this α log y, the first term of the tail series is exact
ORIGIN = 1e-80  # nearer than this, the density is that at the origin
BATCH = 4096  # points in one compiled call
SMALL_LOG_G = -5.0

_SHORT_EXP = np.array([1 / math.factorial(n) for n in range(5, -1, -1)])


@inlined
def _even_and_odd(x: Any) -> tuple[float, float]:
    """The sums of a block's even and of its odd lanes."""
    even = (lane(x, 0) + lane(x, 4)) + (lane(x, 2) + lane(x, 6))
    return even, (lane(x, 1) + lane(x, 5)) + (lane(x, 3) + lane(x, 7))


@inlined
def _total(x: Any) -> float:
    even, odd = _even_and_odd(x)
    return even + odd


@inlined
def _weights(log_g: Any, least_g: float) -> Any:
    """g exp(least_g − g). Most nodes have so small a g that a short series serves."""
    g = exp(log_g)
    if lane(log_g, BLOCK - 1) < SMALL_LOG_G:
        return g * polynomial(_SHORT_EXP, least_g - g)
    return exp(log_g - (g - least_g))


@inlined
def _peak(side: Side, level: float, memo: Floats) -> int:
    """Where in the memo the node that reaches `level` lies. Each block refines the last."""
    start, step = -512.0, 128.0
    while True:
        row, below = block_row(side, start, step, memo), 0
        for place in range(1, BLOCK):
            below = place if memo[row + LEVEL + place] < level else below
        for node in range(row + below, row + min(below + 2, BLOCK)):
            slope = memo[node + SLOPE]
            if abs(memo[node + LEVEL] - level) < 0.3 * min(slope, 1.0) and slope < POINT_MASS:
                return node
        if step < 2e-16:
            return row + below
        start, step = memo[row + T + below], step / BLOCK


@compiled
def _integrals(side: Side, offset: float, least_g: float, tails: bool, memo: Floats) -> Triple:
    """∫ g exp(−g) dφ, and ∫ g exp(−g) d(log g) times the angle to the low and to the high end.

    log g is `offset` plus the nodes' level. All three are multiplied by exp(least_g).
    """
    length = side.length
    # −γ is the mean of log g under the weight, which makes the one-point rule second order.
    node = _peak(side, math.log(least_g + math.exp(-np.euler_gamma)) - offset, memo)
    peak, peak_slope = memo[node + T], memo[node + SLOPE]
    if peak_slope >= POINT_MASS:
        to_low, to_high = memo[node + TO_LOW], memo[node + TO_HIGH]
        return to_low * (to_high / length) / peak_slope, to_low, to_high
    # Near a light tail g has a plateau, whose edge needs a finer step than the peak may show.
    step = 0.25 if side.alpha < 0.35 and side.other_length > 0.5 else 0.125
    while step * peak_slope > 0.25:
        step /= 2
    for _ in range(6):
        terms = moments = lows = highs = repeated(0.0, BLOCK)
        density, span = 0.0, BLOCK * step
        for upwards in (True, False):
            start = (np.floor(peak / span) - (not upwards)) * span
            while abs(start) < 600:
                row = block_row(side, start, step, memo)
                log_g = offset + load(memo, row + LEVEL, BLOCK)
                weights = _weights(log_g, least_g)
                to_lows, to_highs = (
                    load(memo, row + TO_LOW, BLOCK),
                    load(memo, row + TO_HIGH, BLOCK),
                )
                term = weights * to_lows * (to_highs * (1 / length))
                terms, density = terms + term, density + _total(term)
                moments = moments + term * (load(memo, row + T, BLOCK) - peak)
                slopes = weights * load(memo, row + SLOPE, BLOCK)
                lows, highs = lows + slopes * to_lows, highs + slopes * to_highs
                weight = lane(weights, BLOCK - 1) if upwards else lane(weights, 0)
                left = lane(to_highs, BLOCK - 1) if upwards else lane(to_lows, 0)
                if weight * left <= NEGLIGIBLE * step * density and (
                    not tails
                    or (least_g > 0 and not upwards)
                    or weight * length <= NEGLIGIBLE * step * _total(lows if upwards else highs)
                ):
                    break
                start += span if upwards else -span
        (even, odd), (even_moment, odd_moment) = _even_and_odd(terms), _even_and_odd(moments)
        # The ripple is the error of a step twice as long. It oscillates with y, and where it
        # happens to vanish its moment does not.
        if abs(even - odd) + abs(even_moment - odd_moment) / (6 * step) <= RIPPLE * density:
            break
        step /= 2
    low, high = _total(lows), _total(highs)
    unit = length / (low + high) if peak_slope > STEEP else step
    return density * unit, low * unit, high * unit


@compiled
def log_side(side: Side, x0: float, y: float, tails: bool, memo: Floats) -> Triple:
    """Logs of the density at y ≥ 0 and, if `tails`, of P(0 < X < y) and P(X > y). x0 is y in S0."""
    alpha, excess, length = side.alpha, side.excess, side.length
    light = (side.other_length if excess < 0 else side.spare) == 0  # g stays away from 0
    if length == 0:
        return -math.inf, -math.inf, -math.inf
    if y == math.inf or (alpha * math.log(y) > POWER_TAIL and not (light and excess > 0)):
        beyond = log_right_tail(alpha, side.beta) - alpha * math.log(y)
        return beyond + math.log(alpha) - math.log(y), math.log(length / math.pi), beyond
    if not (light and excess < 0):
        y = max(y, ORIGIN / side.cos_a)
    if side.sin_a > 0.5 and 0.5 < y * side.cos_a < 2:
        log_reach = math.log1p(side.cos_a * (x0 - side.cos_a / (1 + side.sin_a)))
    else:
        log_reach = math.log(y) + math.log(side.cos_a)
    offset = alpha / excess * log_reach
    least_g = 0.0
    if light:
        log_least = offset - alpha / excess * math.log1p(excess)
        least_g = max(math.exp(log_least + math.log(abs(excess) / side.cos_a)), 1e-300)
    if least_g == math.inf:
        density = low = high = 0.0
    elif least_g > SADDLE_POINT:
        low = math.sqrt(math.pi / (2 * alpha) / least_g)
        density, high = least_g * low, length
    else:
        density, low, high = _integrals(side, offset, least_g, tails, memo)
    if density == 0:
        log_pdf = -math.inf
    else:
        log_pdf = math.log(density * alpha / (math.pi * abs(excess))) - math.log(y) - least_g
    kept = math.log(low / math.pi) - least_g
    lost = math.log((high * math.exp(-least_g) - length * math.expm1(-least_g)) / math.pi)
    return (log_pdf, kept, lost) if excess < 0 else (log_pdf, lost, kept)


@compiled
def log_point(shape: Shape, x: float, s1: bool, tails: bool, memo: Floats) -> Triple:
    """log pdf at x and, if `tails`, log cdf and log sf."""
    if math.isnan(x):
        return x, x, x
    x0, y = coordinates(shape, x, s1)
    sign = 1.0 if y >= 0 else -1.0
    side = side_of(shape, sign)
    log_pdf, within, beyond = log_side(side, sign * x0, abs(y), tails, memo)
    if beyond < -0.7:  # the larger probability is the complement of the smaller
        before = math.log1p(-math.exp(beyond))
    else:
        other = side.other_length / math.pi
        before = math.log(other + math.exp(within)) if other > 0 else within
        beyond = math.log1p(-math.exp(before))
    return (log_pdf, before, beyond) if sign > 0 else (log_pdf, beyond, before)


@compiled
def log_law(x: Floats, alpha: Floats, beta: Floats, s1: bool, tails: bool) -> Floats:
    """`log_point` as three rows, for 1-D arrays of one length."""
    logs, memo = np.empty((3, len(x))), new_memo()
    shape = shape_of(2.0, 0.0)
    for i in range(len(x)):
        if alpha[i] != shape.alpha or beta[i] != shape.beta:
            shape = shape_of(alpha[i], beta[i])
        logs[0, i], logs[1, i], logs[2, i] = log_point(shape, x[i], s1, tails, memo)
    return logs


def log_row(row: int, x: Floats, alpha: Floats, beta: Floats, s1: bool) -> Floats:
    """One row of `log_law`, for any number of points."""
    logs = np.empty(len(x))
    for part in batches(len(x), BATCH):
        logs[part] = log_law(x[part], alpha[part], beta[part], s1, row != LOG_PDF)[row]
    return logs

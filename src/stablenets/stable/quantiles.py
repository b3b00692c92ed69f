"""Quantiles of the standard law, by safeguarded Newton steps on a log probability."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.stable.integral import BATCH, log_point, log_side
from stablenets.stable.integrand import new_memo, side_of
from stablenets.stable.shape import Shape, coordinates, shape_of
from stablenets.stable.tails import log_right_tail

LOG_LARGEST = 709.78
YES, NO = np.True_, np.False_  # Numba compiles a callee anew for each literal True or False


@compiled
def _quantile(shape: Shape, p: float, s1: bool, memo: Floats) -> float:
    # Where the S1 origin is near the mass, the unknown s is the log of the distance from it, and
    # the probability is counted from the origin or from infinity, whichever is less.
    # Elsewhere (α near 1, skewed) s is asinh of the S0 point, towards the smaller tail.
    from_origin = abs(shape.shift) < 4
    outer = 1.0 if p > 0.5 else -1.0
    side, tail = side_of(shape, outer), min(p, 1 - p)
    mass = side.length / math.pi if from_origin and shape.shift != 0 else 0.5
    if side.length == 0 and tail == 0:  # the support ends at the origin
        return 0.0 if s1 else -(shape.shift + shape.shift_rest)
    sign = outer if tail <= mass else -outer
    side, beyond, within = side_of(shape, sign), 1 - p if sign > 0 else p, abs(tail - mass)
    if beyond == 0:
        return sign * math.inf
    inwards = from_origin and within < beyond
    goal = math.log(within if inwards else beyond)
    s = goal + 1 if inwards else (log_right_tail(side.alpha, side.beta) - goal) / shape.alpha
    if not inwards and shape.excess > -0.5:
        s = max(s, 0.5 * math.log(-2 * goal))  # the Gaussian part of the tail
    low, high = -LOG_LARGEST, LOG_LARGEST
    s = min(s, high) if s > low else 0.0
    for _ in range(200 if within > 0 or not from_origin else 0):
        if from_origin:
            y = math.exp(s)
            log_pdf, log_within, found = log_side(side, y - sign * shape.shift, y, YES, memo)
            found, log_speed = log_within if inwards else found, s
        else:
            log_pdf, log_cdf, log_sf = log_point(shape, sign * math.sinh(s), NO, YES, memo)
            found, log_speed = log_sf if sign > 0 else log_cdf, math.log(math.cosh(s))
        if (found < goal) == inwards:
            low = s
        else:
            high = s
        if low == LOG_LARGEST:
            return sign * math.inf
        # Deep in a light tail it is log(−log P) that is nearly linear.
        miss = found * math.log(found / goal) if found < 1.5 * goal else found - goal
        move = miss * math.exp(found - log_pdf - log_speed) * (-1.0 if inwards else 1.0)
        if abs(miss) < 1e-7 or (abs(move) < 1e-15 and found > -1e9):
            s += move
            break
        if found > -1e9 and low < s + move < high:
            s += move
        else:
            s = math.sinh((math.asinh(low) + math.asinh(high)) / 2)
    if not from_origin:
        x0, y = coordinates(shape, sign * math.sinh(s), NO)
    else:
        y = sign * math.exp(s) if within > 0 else 0.0
        x0 = (y - shape.shift) - shape.shift_rest
    return y if s1 and shape.alpha != 1 else x0


@compiled
def _quantiles(p: Floats, alpha: Floats, beta: Floats, s1: bool) -> Floats:
    x, memo = np.empty(len(p)), new_memo()
    for i in range(len(p)):
        x[i] = _quantile(shape_of(alpha[i], beta[i]), p[i], s1, memo) if 0 <= p[i] <= 1 else np.nan
    return x


def standard_quantiles(p: Floats, alpha: Floats, beta: Floats, s1: bool) -> Floats:
    """For 1-D arrays of one length. NaN where p is no probability."""
    x = np.empty(len(p))
    for part in batches(len(p), BATCH // 4):
        x[part] = _quantiles(p[part], alpha[part], beta[part], s1)
    return x

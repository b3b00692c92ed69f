"""The standard law at a point, by the trapezoidal rule on Zolotarev's integrals.

The density is ∫ g exp(−g) dφ. Integration by parts gives both probabilities the same peaked factor,
so one walk outwards from the peak yields all three, each as a sum of positive terms.
"""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.stable.density_integral import density_integral, new_block_memo
from stablenets.stable.integrand import Side, new_memo, remembered_node, side_of
from stablenets.stable.shape import Shape, coordinates, shape_of
from stablenets.stable.tails import log_right_tail
from stablenets.stable.trapezoid import (
    FARTHEST,
    MOST_HALVINGS,
    NEGLIGIBLE,
    POINT_MASS,
    STEEP,
    first_step,
    is_at_peak,
    is_smooth,
    peak_level,
)

Triple = tuple[float, float, float]

LOG_PDF, LOG_CDF, LOG_SF = range(3)  # the rows of `log_law`

SADDLE_POINT = 1e6  # from this least g, Laplace's method gives the logarithm to 1 / g²
POWER_TAIL = 200.0  # from this α log y, the first term of the tail series is exact
ORIGIN = 1e-80  # nearer than this, the density is that at the origin
BATCH = 4096  # points in one compiled call


@compiled
def _peak(side: Side, level: float, memo: Floats) -> float:
    """The t at which the nodes reach `level`, by bisection."""
    t, step = 0.0, 256.0
    while step > 1e-16:
        found, slope, _, _ = remembered_node(side, t, memo)
        if is_at_peak(found - level, slope):
            break
        t += step if found < level else -step
        step /= 2
    return t


@compiled
def _integrals(side: Side, offset: float, least_g: float, memo: Floats) -> Triple:
    """∫ g exp(−g) dφ, and ∫ g exp(−g) d(log g) times the angle to the low and to the high end.

    log g is `offset` plus the nodes' level. All three are multiplied by exp(least_g).
    """
    length = side.length
    peak = _peak(side, peak_level(least_g, offset), memo)
    _, peak_slope, to_low, to_high = remembered_node(side, peak, memo)
    if peak_slope >= POINT_MASS:
        return to_low * (to_high / length) / peak_slope, to_low, to_high
    step = first_step(side, peak_slope)
    for _ in range(MOST_HALVINGS):
        density = low = high = ripple = ripple_moment = 0.0
        for direction in (1.0, -1.0):
            t, parity = (np.rint(peak / step) + max(direction, 0.0)) * step, direction
            while abs(t) < FARTHEST:
                level, slope, to_low, to_high = remembered_node(side, t, memo)
                weight = math.exp(offset + level - (math.exp(offset + level) - least_g))
                term = weight * to_low * (to_high / length)
                density += term
                low += weight * slope * to_low
                high += weight * slope * to_high
                ripple += parity * term
                ripple_moment += parity * term * (t - peak)
                left, smaller = (to_high, low) if direction > 0 else (to_low, high)
                if weight * left <= NEGLIGIBLE * step * density and (
                    (least_g > 0 and direction < 0)
                    or weight * length <= NEGLIGIBLE * step * smaller
                ):
                    break
                t, parity = t + direction * step, -parity
        if is_smooth(density, ripple, ripple_moment, step):
            break
        step /= 2
    unit = length / (low + high) if peak_slope > STEEP else step
    return density * unit, low * unit, high * unit


@compiled
def log_side(side: Side, x0: float, y: float, tails: bool, memo: Floats) -> Triple:
    """Logs of the density at y ≥ 0 and, if `tails`, of P(0 < X < y) and P(X > y).

    x0 is y in S0. `memo` is from `new_memo` if `tails`, and else from `new_block_memo`.
    """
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
    elif tails:
        density, low, high = _integrals(side, offset, least_g, memo)
    else:
        density, low, high = density_integral(side, offset, least_g, memo), math.nan, math.nan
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
    logs, memo = np.empty((3, len(x))), new_memo() if tails else new_block_memo()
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

"""The density's integral alone, on blocks of nodes at once. Fits spend most of their time here.

The probabilities keep to the C library's arithmetic in `integral`, node by node, because seeded
draws of networks depend on the last bits of the quantiles.
"""

import math
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log, polynomial, sin_pi
from stablenets.numerics.lanes import (
    converted,
    lane,
    lane_numbers,
    load,
    peek,
    repeated,
    store,
    where_less,
    with_sign,
)
from stablenets.stable.integrand import Side, node_formula, scrambled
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

BLOCK = 8  # evenly spaced nodes
MEMO_BITS = 9
SMALL_LOG_G = -5.0

_ROW = 6 * BLOCK  # of the memo: a block's key, and then these five
_T, _LEVEL, _SLOPE, _TO_LOW, _TO_HIGH = range(BLOCK, _ROW, BLOCK)
_SHORT_EXP = np.array([1 / math.factorial(n) for n in range(5, -1, -1)])


@inlined
def _sin_cos(angle: Any, supplement: Any) -> tuple[Any, Any]:
    turns = where_less(angle, supplement, angle, supplement) * (1 / math.pi)
    return sin_pi(turns), with_sign(sin_pi(0.5 - turns), supplement - angle)


@inlined
def _log_ratio(ratio: Any, rise: Any, cos_delta: Any) -> Any:
    far = where_less(cos_delta, 0.0, 1.0, where_less(ratio, 1.0, 1.0 - ratio, 0.5 * ratio - 0.5))
    lost = (rise - ((1.0 + rise) - 1.0)) / (1.0 + rise)  # to the rounding of 1 + rise
    return log(where_less(far, 0.5, 1.0 + rise, ratio)) + where_less(far, 0.5, lost, 0.0)


_nodes = node_formula(exp, log, _sin_cos, _log_ratio)


@compiled
def new_block_memo() -> Floats:
    memo = np.empty((1 << MEMO_BITS, _ROW))
    memo[:, 0] = math.nan
    return memo


@compiled
def _fill(side: Side, start: float, step: float, memo: Floats, row: int) -> None:
    t = start + step * converted(lane_numbers(repeated(0, BLOCK)), np.float64)
    level, slope, to_low, to_high = _nodes(side, t)
    store(memo, row + _T, t)
    store(memo, row + _LEVEL, level)
    store(memo, row + _SLOPE, slope)
    store(memo, row + _TO_LOW, to_low)
    store(memo, row + _TO_HIGH, to_high)


@inlined
def _block(side: Side, start: float, step: float, memo: Floats) -> Any:
    """The memo's flat offset of the block from `start` on, which is computed if it is absent."""
    slot = np.int64(scrambled(start + step + side.beta, MEMO_BITS))
    known = (memo[slot, 0] == start) & (memo[slot, 1] == step)
    if not (known & (memo[slot, 2] == side.alpha) & (memo[slot, 3] == side.beta)):
        memo[slot, 0], memo[slot, 1] = start, step
        memo[slot, 2], memo[slot, 3] = side.alpha, side.beta
        _fill(side, start, step, memo, slot * _ROW)
    return slot * _ROW


@inlined
def _peak(side: Side, level: float, memo: Floats) -> int:
    """The memo's flat offset of the node that reaches `level`. Each block refines the last."""
    start, step = -512.0, 128.0
    while True:
        row, below = _block(side, start, step, memo), 0
        for place in range(1, BLOCK):
            below = place if peek(memo, row + _LEVEL + place) < level else below
        for node in range(row + below, row + min(below + 2, BLOCK)):
            if is_at_peak(peek(memo, node + _LEVEL) - level, peek(memo, node + _SLOPE)):
                return node
        if step < 2e-16:
            return row + below
        start, step = peek(memo, row + _T + below), step / BLOCK


@inlined
def _weights(log_g: Any, least_g: float) -> Any:
    """g exp(least_g − g). Most nodes have so small a g that a short series serves."""
    g = exp(log_g)
    if lane(log_g, BLOCK - 1) < SMALL_LOG_G:
        return g * polynomial(_SHORT_EXP, least_g - g)
    return exp(log_g - (g - least_g))


@inlined
def _sum(x: Any, odd_sign: float) -> float:
    """Of a block's lanes, with that sign for the odd ones."""
    even = (lane(x, 0) + lane(x, 4)) + (lane(x, 2) + lane(x, 6))
    return even + odd_sign * ((lane(x, 1) + lane(x, 5)) + (lane(x, 3) + lane(x, 7)))


@compiled
def density_integral(side: Side, offset: float, least_g: float, memo: Floats) -> float:
    """∫ g exp(least_g − g) dφ, where log g is `offset` plus the nodes' level."""
    node = _peak(side, peak_level(least_g, offset), memo)
    peak, peak_slope = peek(memo, node + _T), peek(memo, node + _SLOPE)
    if peak_slope >= POINT_MASS:
        return peek(memo, node + _TO_LOW) * (peek(memo, node + _TO_HIGH) / side.length) / peak_slope
    step = first_step(side, peak_slope)
    for _ in range(MOST_HALVINGS):
        terms = moments = masses = repeated(0.0, BLOCK)
        density, span = 0.0, BLOCK * step
        for upwards in (True, False):
            start = (np.floor(peak / span) - (not upwards)) * span
            while abs(start) < FARTHEST:
                row = _block(side, start, step, memo)
                weights = _weights(offset + load(memo, row + _LEVEL, BLOCK), least_g)
                to_low, to_high = (
                    load(memo, row + _TO_LOW, BLOCK),
                    load(memo, row + _TO_HIGH, BLOCK),
                )
                term = weights * to_low * (to_high * (1 / side.length))
                terms, density = terms + term, density + _sum(term, 1.0)
                moments = moments + term * (load(memo, row + _T, BLOCK) - peak)
                masses = masses + weights * load(memo, row + _SLOPE, BLOCK)
                left = lane(weights * to_high, BLOCK - 1) if upwards else lane(weights * to_low, 0)
                if left <= NEGLIGIBLE * step * density:
                    break
                start += span if upwards else -span
        if is_smooth(density, _sum(terms, -1.0), _sum(moments, -1.0), step):
            break
        step /= 2
    return density / _sum(masses, 1.0) if peak_slope > STEEP else density * step

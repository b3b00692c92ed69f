"""The function g under Zolotarev's integrals, in a form that cancels nowhere.

To the right of the S1 origin, at distance y, the law is given by integrals of exp(−g) over an angle
φ from 0 to L. With ψ = L − φ, the angles αφ, ψ and δ of a triangle, and tan A = β tan(πα/2),

    log g = α/(α−1) · log(y cos A · sin ψ / sin αφ) + log(sin δ / (sin ψ cos A)).

g is monotone. The variable t = logit(angle from the end where g is least / L) opens up both ends.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log, sin_pi
from stablenets.numerics.lanes import (
    converted,
    lane_numbers,
    repeated,
    store,
    where_less,
    with_sign,
)
from stablenets.stable.shape import Shape

BLOCK = 8  # evenly spaced nodes, which are computed together
MEMO_BITS = 9
T, LEVEL, SLOPE, TO_LOW, TO_HIGH = range(BLOCK, 6 * BLOCK, BLOCK)  # offsets in a row of the memo
_ROW = 6 * BLOCK  # it starts with the block's key


class Side(NamedTuple):
    """One side of the S1 origin, mirrored to lie on the right."""

    alpha: float
    beta: float
    excess: float  # α − 1
    length: float  # L; the side holds probability L/π
    other_length: float  # π − L
    spare: float  # π − αL
    cos_a: float
    sin_a: float


@compiled
def side_of(shape: Shape, sign: float) -> Side:
    alpha, beta, tangent = shape.alpha, sign * shape.beta, abs(shape.tangent)
    rise, run = (1 + beta) * tangent, 1 - beta * tangent**2
    if shape.excess < 0:
        length, spare = math.atan2(rise, run) / alpha, math.atan2(rise, -run)
        other_length = math.atan2((1 - beta) * tangent, 1 + beta * tangent**2) / alpha
    else:
        length, spare = math.atan2(rise, -run) / alpha, math.atan2(rise, run)
        other_length = (math.pi * shape.excess + spare) / alpha
    tan_a = beta * shape.tangent
    cos_a = 1 / math.sqrt(1 + tan_a**2)
    return Side(alpha, beta, shape.excess, length, other_length, spare, cos_a, tan_a * cos_a)


@inlined
def _sin_cos(angle: Any, supplement: Any) -> tuple[Any, Any]:
    turns = where_less(angle, supplement, angle, supplement) * (1 / math.pi)
    return sin_pi(turns), with_sign(sin_pi(0.5 - turns), supplement - angle)


@compiled
def _fill(side: Side, start: float, step: float, memo: Floats, row: int) -> None:
    """For a block of t: log g less its term in y, its slope, and the angles to both ends of g."""
    alpha, excess = side.alpha, side.excess
    t = start + step * converted(lane_numbers(repeated(0, BLOCK)), np.float64)
    odds = exp(t)
    to_high = side.length / (1.0 + odds)
    to_low = to_high * odds
    phi, psi = (to_low, to_high) if excess < 0 else (to_high, to_low)
    delta = side.other_length - excess * phi if excess < 0 else side.spare + excess * psi
    sin_phi, cos_phi = _sin_cos(alpha * phi, side.spare + alpha * psi)
    sin_psi, cos_psi = _sin_cos(psi, side.other_length + phi)
    sin_delta, cos_delta = _sin_cos(delta, alpha * phi + psi)
    ratio = sin_phi / sin_psi
    # Near 1 the ratio is 1 + rise, and `lost` restores what rounding that sum takes from its log.
    rise = sin_delta * (cos_psi / sin_psi - sin_delta / (1.0 + cos_delta))
    far = where_less(cos_delta, 0.0, 1.0, where_less(ratio, 1.0, 1.0 - ratio, 0.5 * ratio - 0.5))
    lost = where_less(far, 0.5, (rise - ((1.0 + rise) - 1.0)) / (1.0 + rise), 0.0)
    log_ratio = log(where_less(far, 0.5, 1.0 + rise, ratio)) + lost
    over_psi, speed = sin_delta / sin_psi, to_low * (to_high * (1 / side.length))
    slope = speed / sin_phi * (over_psi * (1 / excess) + (alpha + 1) * cos_phi)
    slope = slope + speed / sin_delta * excess * cos_delta
    store(memo, row + T, t)
    store(memo, row + LEVEL, log(over_psi * (1 / side.cos_a)) - alpha / excess * log_ratio)
    store(memo, row + SLOPE, slope * math.copysign(1.0, excess))
    store(memo, row + TO_LOW, to_low)
    store(memo, row + TO_HIGH, to_high)


@compiled
def new_memo() -> Floats:
    """Room for blocks of nodes. They do not depend on y, so the points of one law share them."""
    memo = np.empty(_ROW << MEMO_BITS)
    memo[::_ROW] = math.nan
    return memo


@inlined
def block_row(side: Side, start: float, step: float, memo: Floats) -> Any:
    """Where in the memo the block of nodes from `start` on lies. It is computed if it is absent."""
    mixed = np.uint64(np.int64((start + step + side.beta) * 2.0**32))
    row = np.int64(mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - MEMO_BITS)) * _ROW
    known = (memo[row] == start) & (memo[row + 1] == step)
    if not (known & (memo[row + 2] == side.alpha) & (memo[row + 3] == side.beta)):
        memo[row], memo[row + 1], memo[row + 2], memo[row + 3] = start, step, side.alpha, side.beta
        _fill(side, start, step, memo, row)
    return row

"""The function g under Zolotarev's integrals, in a form that cancels nowhere.

To the right of the S1 origin, at distance y, the law is given by integrals of exp(−g) over an angle
φ from 0 to L. With ψ = L − φ, the angles αφ, ψ and δ of a triangle, and tan A = β tan(πα/2),

    log g = α/(α−1) · log(y cos A · sin ψ / sin αφ) + log(sin δ / (sin ψ cos A)).

g is monotone. The variable t = logit(angle from the end where g is least / L) opens up both ends.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.stable.shape import Shape

MEMO_BITS = 12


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


Function = Callable[..., Any]


def node_formula(exp: Function, log: Function, sin_cos: Function, log_ratio: Function) -> Function:
    """`node` in terms of these functions, which are either for floats or for `Lanes`."""

    @inlined
    def formula(side: Side, t: Any) -> tuple[Any, Any, Any, Any]:
        alpha, excess = side.alpha, side.excess
        odds = exp(t)
        to_high = side.length / (1.0 + odds)
        to_low = to_high * odds
        phi, psi = (to_low, to_high) if excess < 0 else (to_high, to_low)
        delta = side.other_length - excess * phi if excess < 0 else side.spare + excess * psi
        sin_phi, cos_phi = sin_cos(alpha * phi, side.spare + alpha * psi)
        sin_psi, cos_psi = sin_cos(psi, side.other_length + phi)
        sin_delta, cos_delta = sin_cos(delta, alpha * phi + psi)
        rise = sin_delta * (cos_psi / sin_psi - sin_delta / (1.0 + cos_delta))
        bend = log_ratio(sin_phi / sin_psi, rise, cos_delta)
        level = log(sin_delta / (sin_psi * side.cos_a)) - alpha / excess * bend
        speed = to_low * (to_high / side.length)
        slope = speed / sin_phi * (sin_delta / sin_psi / excess + (alpha + 1) * cos_phi)
        slope = slope + speed / sin_delta * excess * cos_delta
        return level, slope * math.copysign(1.0, excess), to_low, to_high

    return formula


@inlined
def _sin_cos(angle: float, supplement: float) -> tuple[float, float]:
    least = min(angle, supplement)
    return math.sin(least), math.cos(least) * (1.0 if angle <= supplement else -1.0)


@inlined
def _log_ratio(ratio: float, rise: float, cos_delta: float) -> float:
    """Near 1 the ratio is 1 + `rise`, which is known to more digits."""
    return math.log1p(rise) if cos_delta > 0 and 0.5 < ratio < 2 else math.log(ratio)


_node = node_formula(math.exp, math.log, _sin_cos, _log_ratio)


@compiled
def node(side: Side, t: float) -> tuple[float, float, float, float]:
    """At t: log g less its term in y, its slope, and the angles to the low and high ends of g."""
    return _node(side, t)


@inlined
def scrambled(key: float, bits: int) -> Any:
    """The slot of a memo that has 2^bits of them."""
    mixed = np.uint64(np.int64(key * 2.0**32)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed >> np.uint64(64 - bits)


@compiled
def new_memo() -> Floats:
    """Room for nodes. They do not depend on y, so the points of one law share them."""
    memo = np.empty((1 << MEMO_BITS, 8))
    for slot in range(len(memo)):
        memo[slot, 0] = math.nan
    return memo


@compiled(forceinline=True)
def remembered_node(side: Side, t: float, memo: Floats) -> tuple[float, float, float, float]:
    slot = scrambled(t + side.beta, MEMO_BITS)
    if memo[slot, 0] != t or memo[slot, 1] != side.alpha or memo[slot, 2] != side.beta:
        memo[slot, 0], memo[slot, 1], memo[slot, 2] = t, side.alpha, side.beta
        memo[slot, 3], memo[slot, 4], memo[slot, 5], memo[slot, 6] = node(side, t)
    return memo[slot, 3], memo[slot, 4], memo[slot, 5], memo[slot, 6]

"""The constants of a standard stable law, and a point's two coordinates under it."""

import math
from typing import NamedTuple

from stablenets.numerics.compiling import compiled

Pair = tuple[float, float]  # an unevaluated sum of two floats: 32 digits

HALF_PI = (math.pi / 2, 6.123233995736766e-17)

# S0 is continuous in α, and α − 1 is carried apart from α. So α = 1 is computed as 1 + 1e-30,
# which no float64 result can tell from it, and needs no formulas of its own.
EXCESS_AT_ONE = 1e-30


class Shape(NamedTuple):
    alpha: float
    beta: float
    excess: float  # α − 1
    tangent: float  # tan(πα/2)
    shift: float  # β tan(πα/2) = x_S1 − x_S0 ...
    shift_rest: float  # ... and its next 16 digits: it is huge near α = 1


@compiled
def _times(a: Pair, b: Pair) -> Pair:
    """Dekker's product."""
    a_split, b_split = 134217729.0 * a[0], 134217729.0 * b[0]
    a_top, b_top = a_split - (a_split - a[0]), b_split - (b_split - b[0])
    a_end, b_end = a[0] - a_top, b[0] - b_top
    product = a[0] * b[0]
    rest = (a_top * b_top - product) + a_top * b_end + a_end * b_top + a_end * b_end
    return product, rest + a[0] * b[1] + a[1] * b[0]


@compiled
def _over(a: Pair, b: Pair) -> Pair:
    quotient = a[0] / b[0]
    back = _times((quotient, 0.0), b)
    return quotient, ((a[0] - back[0]) - back[1] + a[1]) / b[0]


@compiled
def shape_of(alpha: float, beta: float) -> Shape:
    """The shift needs twice the digits of `tan_half_pi`, so it has a series of its own."""
    excess = alpha - 1 if alpha != 1 else EXCESS_AT_ONE
    near_pole = abs(excess) < 0.5
    angle = _times(HALF_PI, (excess if near_pole else alpha if alpha < 1 else alpha - 2, 0.0))
    square = _times(angle, angle)
    fraction = (25.0, 0.0)  # Lambert: tan z = z / (1 − z² / (3 − z² / (5 − …)))
    for odd in range(23, 0, -2):
        part = _over(square, fraction)
        top = odd - part[0]
        fraction = (top, (odd - top) - part[0] - part[1])
    tangent = _over((-fraction[0], -fraction[1]), angle) if near_pole else _over(angle, fraction)
    shift, rest = _times(tangent, (beta, 0.0))
    return Shape(alpha, beta, excess, tangent[0] + tangent[1], shift, rest)


@compiled
def coordinates(shape: Shape, x: float, s1: bool) -> Pair:
    """The point x, given in S1 or in S0, as (x_S0, x_S0 + shift)."""
    if s1 and shape.alpha != 1:
        return (x - shape.shift) - shape.shift_rest, x
    return x, (x + shape.shift) + shape.shift_rest

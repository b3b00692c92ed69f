"""Standard symmetric weights, made sixteen at a time."""

import math
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log, sin_pi
from stablenets.numerics.lanes import (
    converted,
    lane,
    magnitude,
    multiply_add,
    repeated,
    store,
    viewed,
    with_sign,
)
from stablenets.numerics.streams import LANES, Key, next_bits, next_uniform, open_stream
from stablenets.stable.draws import next_stable
from stablenets.sums.laws import STABLE, STUDENT
from stablenets.sums.weight_tables import DEGREES, TAIL, TAIL_STEP

TILE = 2 * LANES

_BODY_STEP = (1 - TAIL) / 2**31
_LOG_BODY_CHANCE = math.log1p(-TAIL)


@inlined
def _next_position(stream: Any) -> Any:
    """From each 32 bits, a sign and a u in the body, as the signed t and r of `quantiles`."""
    bits, stream = next_bits(stream)
    signed = viewed(bits, np.int32)
    u = multiply_add(magnitude(converted(signed, np.float32)), _BODY_STEP, TAIL)
    t = 1.0 - u
    signed_t = viewed(viewed(t, np.int32) ^ (signed & -(2**31)), np.float32)
    return signed_t, t * t / multiply_add(u, t, u), stream


@inlined
def _fill_body(stream: Any, body: Any, degree: int, out: Floats, count: int) -> Any:
    # Each position is drawn one turn ahead, so that its division overlaps the polynomials.
    next_t, next_r, stream = _next_position(stream)
    for start in range(0, count, TILE):
        t, r = next_t, next_r
        next_t, next_r, stream = _next_position(stream)
        top, bottom = repeated(body[0], TILE), repeated(body[degree + 1], TILE)
        for place in range(1, degree + 1):
            top = multiply_add(top, r, body[place])
            bottom = multiply_add(bottom, r, body[degree + 1 + place])
        store(out, start, converted(t * top / bottom, np.float64))
    return stream


@inlined
def _tail_size(depth: float, tail: Floats) -> float:
    """The |S| exceeded with probability TAIL · exp(−depth), by cubic interpolation."""
    place = int(depth / TAIL_STEP)
    s = depth / TAIL_STEP - place
    outer = ((2 - s) * tail[place] + (1 + s) * tail[place + 3]) * s * (s - 1) * (1 / 6)
    inner = ((s - 1) * tail[place + 1] - s * tail[place + 2]) * (s + 1) * (s - 2) * 0.5
    return math.exp(outer + inner)


@inlined
def _scatter_tail(stream: Any, tail: Floats, out: Floats, count: int) -> Any:
    """Move each weight into the tail with probability TAIL, by jumping geometric gaps."""
    place = -1
    while True:
        gaps, stream = next_uniform(stream)
        depths, stream = next_uniform(stream)
        gaps, depths = log(gaps) * (1 / _LOG_BODY_CHANCE), log(depths)
        for which in range(LANES):
            place += 1 + int(lane(gaps, which))
            if place >= count:
                return stream
            out[place] = math.copysign(_tail_size(-lane(depths, which), tail), out[place])


@inlined
def _next_exact(stream: Any, alpha: float, law: int) -> Any:
    """Eight weights in double precision. Student's are by Bailey's polar method."""
    if law == STABLE:
        factor, exponent, stream = next_stable(stream, repeated(alpha, LANES), 0.0)
        return factor * exp(exponent), stream
    uniform, stream = next_uniform(stream)
    signed = multiply_add(uniform, 2.0, -1.0)
    log_size = log(magnitude(signed)) * (-1 / alpha)
    if law != STUDENT:
        return with_sign(exp(log_size), signed), stream
    angle, stream = next_uniform(stream)
    shortening = 0.5 * log(alpha * (1.0 - exp(-2.0 * log_size)) + 1e-300)
    return exp(log_size + shortening) * sin_pi(angle - 0.5), stream


@inlined
def fill_weights(
    stream: Any, alpha: float, law: int, body: Any, tail: Floats, out: Floats, count: int
) -> Any:
    """Fill out[:count], for a multiple of TILE. `body` and `tail` are the law's `Quantiles`."""
    if len(body) == 0:
        for start in range(0, count, LANES):
            weights, stream = _next_exact(stream, alpha, law)
            store(out, start, weights)
        return stream
    # The degree is passed as a constant, so that each loop is unrolled.
    if len(body) == 2 * DEGREES[0] + 2:
        stream = _fill_body(stream, body, DEGREES[0], out, count)
    elif len(body) == 2 * DEGREES[1] + 2:
        stream = _fill_body(stream, body, DEGREES[1], out, count)
    else:
        stream = _fill_body(stream, body, DEGREES[2], out, count)
    return _scatter_tail(stream, tail, out, count)


@compiled
def fill_from_stream(
    key: Key, purpose: int, index: int, alpha: float, law: int, body: Any, tail: Floats, out: Floats
) -> None:
    fill_weights(open_stream(key, index, purpose), alpha, law, body, tail, out, len(out))

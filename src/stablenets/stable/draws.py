"""Stable draws in double precision, by the method of Chambers, Mallows and Stuck (1976)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stablenets.numerics.arguments import Floats, Seed, size_shape
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log, sin_pi
from stablenets.numerics.lanes import load, magnitude, store, where_less
from stablenets.numerics.streams import LANES, Key, draw_key, next_uniform, open_stream
from stablenets.stable.parameters import is_s1, law_parameters, standard_loc, tan_half_pi

MAX_DRAWS = 10**10
BATCH = 1 << 22  # draws in one compiled call
# Nearer to α = 1 than this, subtracting the S0 shift would lose more than taking α as 1 does.
AS_ONE_IN_S0 = 1e-8


@inlined
def next_stable(stream: Any, alpha: Any, skew: Any) -> Any:
    """Eight standard S1 draws as factor · exp(exponent), which cannot overflow, and the stream.

    `skew` is β tan(πα/2), or β itself in the lanes where α = 1.
    """
    angle, stream = next_uniform(stream)
    uniform, stream = next_uniform(stream)
    angle = angle - 0.5  # in units of π
    gap = 1.0 - alpha
    sine, cosine = sin_pi(angle), sin_pi(0.5 - magnitude(angle))
    gap_sine, gap_cosine = sin_pi(gap * angle), sin_pi(0.5 - magnitude(gap * angle))
    tangent = sine / cosine
    # At α = 1 the angle itself takes the place of gap_sine.
    distance = magnitude(gap)
    lean = gap_cosine + skew * where_less(distance, 1e-300, 2.0 * angle, gap_sine)
    logarithm = log(magnitude(lean / (cosine * log(uniform))))
    rest = where_less(
        distance, 1e-300, skew * logarithm * (2 / math.pi), skew * gap_cosine - gap_sine
    )
    return tangent * lean + rest, gap / alpha * logarithm, stream


@inlined
def _keep(stream: Any, state: NDArray[np.uint64]) -> None:
    for word in range(4):
        store(state, word * LANES, stream[word])


@compiled
def _first_state(key: Key) -> NDArray[np.uint64]:
    state = np.empty(4 * LANES, np.uint64)
    _keep(open_stream(key, 0, 0), state)
    return state


@compiled
def _fill_standard(state: NDArray[np.uint64], alpha: Floats, skew: Floats, out: Floats) -> None:
    """Advances `state`. The parameters hold one set of lanes, or one value for each draw."""
    a, b = load(state, 0, LANES), load(state, LANES, LANES)
    stream = a, b, load(state, 2 * LANES, LANES), load(state, 3 * LANES, LANES)
    step = 1 if len(alpha) > LANES else 0
    for start in range(0, len(out), LANES):
        alphas, skews = load(alpha, start * step, LANES), load(skew, start * step, LANES)
        factor, exponent, stream = next_stable(stream, alphas, skews)
        store(out, start, factor * exp(exponent))
    _keep(stream, state)


def _shape(size: Any, parameters: tuple[Floats, ...]) -> tuple[int, ...]:
    shapes, wanted = [parameter.shape for parameter in parameters], size_shape(size, MAX_DRAWS)
    try:
        shape = np.broadcast_shapes(wanted, *shapes)
    except ValueError:
        shape = None
    if shape is None or (size is not None and shape != wanted):
        raise ValueError(f"alpha, beta, loc and scale, of shapes {shapes}, do not fit size={size}")
    return size_shape(shape, MAX_DRAWS)


def rvs(
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    size: int | tuple[int, ...] | None = None,
    rng: Seed = None,
    parameterization: str = "S1",
) -> Any:
    """Draws from the stable law. The parameters broadcast against each other and `size`.

    Args:
        alpha: The index of stability, in (0, 2].
        beta: The skewness, in [−1, 1].
        loc: The location.
        scale: The scale, which is positive.
        size: The number of draws or their shape, at most 10¹⁰ in all. By default there is one
            draw for each law.
        rng: A seed or a NumPy Generator.
        parameterization: "S1" or "S0". They differ only in the location.

    Returns:
        The draws. One beyond the range of float64, which takes α below about 0.03, is ±inf.

    Examples:
        >>> from stablenets import stable
        >>> stable.rvs(1.5, size=(2, 3), rng=0).shape
        (2, 3)
    """
    s1 = is_s1(parameterization)
    alpha, beta, loc, scale = checked = law_parameters(alpha, beta, loc, scale, least_alpha=0)
    shape = _shape(size, checked)
    count = math.prod(shape)
    alpha = alpha if s1 else np.where(np.abs(alpha - 1) < AS_ONE_IN_S0, 1.0, alpha)
    skew = beta * np.where(alpha == 1, 1, tan_half_pi(alpha))
    loc = standard_loc(alpha, beta, loc, scale, s1)
    s0_origin = np.where(alpha == 1, 0, skew)

    def within(values: Floats, part: slice) -> Floats:
        if values.size == 1:
            return values.reshape(1)
        full = np.broadcast_to(values, shape)
        return (full.reshape(-1) if full.flags.c_contiguous else full.flat)[part]

    state, padded = _first_state(draw_key(rng)), np.empty(count + -count % LANES)
    for part in batches(count, BATCH):
        draws, whole_lanes = padded[part], padded[part.start : part.start + BATCH]
        laws = np.empty((2, LANES if skew.size == 1 else len(whole_lanes)))
        laws[:, -LANES:] = 1.0  # for lanes past the last draw
        filled = slice(len(draws))
        laws[0, filled], laws[1, filled] = within(alpha, part), within(skew, part)
        _fill_standard(state, laws[0], laws[1], whole_lanes)
        with np.errstate(over="ignore"):
            if not s1:
                draws -= within(s0_origin, part)
            draws *= within(scale, part)
            draws += within(loc, part)
    return padded[:count].reshape(shape)[()]

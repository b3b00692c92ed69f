"""Stable draws in double precision, by the method of Chambers, Mallows and Stuck (1976)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats, Seed, finite_array, whole_number
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log, sin_pi
from stablenets.numerics.lanes import load, magnitude, store, where_less
from stablenets.numerics.streams import LANES, Key, draw_key, next_uniform, open_stream

MAX_DRAWS = 10**10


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


@compiled
def _fill_standard(key: Key, alpha: Floats, skew: Floats, out: Floats) -> None:
    """The parameters hold one set of lanes, or one value for each draw."""
    stream = open_stream(key, 0, 0)
    step = 1 if len(alpha) > LANES else 0
    for start in range(0, len(out), LANES):
        alphas, skews = load(alpha, start * step, LANES), load(skew, start * step, LANES)
        factor, exponent, stream = next_stable(stream, alphas, skews)
        store(out, start, factor * exp(exponent))


def _skew(alpha: Floats, beta: Floats) -> Floats:
    """β tan(πα/2), kept accurate near α = 1 and α = 2; β at α = 1."""
    near_one = np.abs(alpha - 1) < 0.5
    tangent = np.tan(np.pi / 2 * np.where(near_one, 1 - alpha, alpha - 2 * (alpha > 1)))
    return beta * np.where(alpha == 1, 1, tangent) ** np.where(near_one, -1, 1)


def _shape(size: Any, parameters: tuple[Floats, ...]) -> tuple[int, ...]:
    shapes = [parameter.shape for parameter in parameters]
    sizes = () if size is None else np.atleast_1d(size).tolist()
    wanted = tuple(whole_number("size", length, 0, MAX_DRAWS) for length in sizes)
    try:
        shape = np.broadcast_shapes(wanted, *shapes)
    except ValueError:
        shape = None
    if shape is None or (size is not None and shape != wanted):
        raise ValueError(f"alpha, beta, loc and scale, of shapes {shapes}, do not fit size={size}")
    whole_number("size", math.prod(shape), 0, MAX_DRAWS)
    return shape


def rvs(
    alpha: ArrayLike,
    beta: ArrayLike = 0,
    loc: ArrayLike = 0,
    scale: ArrayLike = 1,
    size: int | tuple[int, ...] | None = None,
    rng: Seed = None,
) -> Any:
    """Draws from the stable law in S1. The parameters broadcast against each other and `size`.

    A draw beyond the range of float64, which takes α below about 0.03, is ±inf.
    """
    alpha, beta = finite_array("alpha", alpha), finite_array("beta", beta)
    loc, scale = finite_array("loc", loc), finite_array("scale", scale)
    if ((alpha <= 0) | (alpha > 2)).any():
        raise ValueError(f"alpha must lie in (0, 2], not {alpha}")
    if (np.abs(beta) > 1).any():
        raise ValueError(f"beta must lie in [-1, 1], not {beta}")
    if (scale <= 0).any():
        raise ValueError(f"scale must be positive, not {scale}")
    shape = _shape(size, (alpha, beta, loc, scale))
    count = math.prod(shape)
    padded = np.empty(count + -count % LANES)
    skew = _skew(alpha, beta)

    def spread(values: Floats) -> Floats:
        if skew.ndim == 0:
            return np.full(LANES, values)
        return np.resize(np.broadcast_to(values, shape), len(padded))

    _fill_standard(draw_key(rng), spread(alpha), spread(skew), padded)
    draws = padded[:count].reshape(shape)
    with np.errstate(over="ignore"):
        draws *= scale
        draws += loc + (alpha == 1) * 2 / np.pi * beta * scale * np.log(scale)
    return draws[()]

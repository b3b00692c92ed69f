"""The parameters of the stable law: their checks, and the two conventions for its location."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats, finite_array

LEAST_ALPHA = 0.1  # of densities, probabilities, quantiles and fits; draws go lower


def tan_half_pi(alpha: ArrayLike) -> Floats:
    """tan(πα/2), with full relative accuracy near its pole and its zeros. Infinite at α = 1."""
    nearest = np.rint(alpha)
    flip = np.where(nearest == 1, -1, 1)  # near the pole it is 1 / tan(π(1 − α)/2)
    with np.errstate(divide="ignore", over="ignore"):
        return np.tan(np.pi / 2 * flip * (alpha - nearest)) ** flip


def s0_shift(alpha: ArrayLike, beta: ArrayLike, scale: ArrayLike) -> Floats:
    """loc_S0 − loc_S1 of one law. It is exactly 0 at α = 2."""
    alpha, beta, scale = (np.asarray(a, dtype=np.float64) for a in (alpha, beta, scale))
    tangent = np.where(alpha == 1, 0, tan_half_pi(alpha))
    return beta * scale * tangent + (alpha == 1) * 2 / np.pi * beta * scale * np.log(scale)


def standard_loc(alpha: Floats, beta: Floats, loc: Floats, scale: Floats, s1: bool) -> Floats:
    """The c for which the law is that of c + scale · Z, with Z standard.

    It is `loc`, except in S1 at α = 1, which is no location-scale family.
    """
    return loc + s0_shift(1.0, beta * (alpha == 1), scale) if s1 and (alpha == 1).any() else loc


def is_s1(parameterization: Any) -> bool:
    if not isinstance(parameterization, str) or parameterization not in ("S0", "S1"):
        raise ValueError(f'parameterization must be "S1" or "S0", not {parameterization!r}')
    return parameterization == "S1"


def law_parameters(
    alpha: Any, beta: Any, loc: Any, scale: Any, least_alpha: float = LEAST_ALPHA
) -> tuple[Floats, ...]:
    """The four parameters as checked arrays."""
    alpha, beta = finite_array("alpha", alpha), finite_array("beta", beta)
    loc, scale = finite_array("loc", loc), finite_array("scale", scale)
    alphas = f"[{least_alpha}, 2]" if least_alpha else "(0, 2]"
    for name, values, allowed, rule in (
        ("alpha", alpha, (alpha >= (least_alpha or 5e-324)) & (alpha <= 2), f"lie in {alphas}"),
        ("beta", beta, np.abs(beta) <= 1, "lie in [-1, 1]"),
        ("scale", scale, scale > 0, "be positive"),
    ):
        if not allowed.all():
            raise ValueError(f"{name} must {rule}, not {values[~allowed].flat[0]}")
    return alpha, beta, loc, scale

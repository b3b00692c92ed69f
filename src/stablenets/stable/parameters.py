"""The parameters of the stable law: their checks, and the two conventions for its location."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats, finite_array

LEAST_ALPHA = 0.1  # of densities, probabilities, quantiles and fits; draws go lower


def s0_shift(alpha: ArrayLike, beta: ArrayLike, scale: ArrayLike) -> Floats:
    """loc_S0 − loc_S1 of one law. It is exactly 0 at α = 2."""
    alpha, beta, scale = (np.asarray(a, dtype=np.float64) for a in (alpha, beta, scale))
    nearest = np.rint(alpha)  # tan(πα/2) keeps its relative accuracy near its pole and zeros
    tangent = np.tan(np.pi / 2 * (alpha - nearest))
    with np.errstate(divide="ignore"):
        tangent = np.where(nearest == 1, -1 / tangent, tangent)
    return beta * scale * np.where(alpha == 1, 2 / np.pi * np.log(scale), tangent)


def is_s1(parameterization: Any) -> bool:
    if not isinstance(parameterization, str) or parameterization not in ("S0", "S1"):
        raise ValueError(f'parameterization must be "S1" or "S0", not {parameterization!r}')
    return parameterization == "S1"


def law_parameters(alpha: Any, beta: Any, loc: Any, scale: Any) -> tuple[Floats, ...]:
    """The four parameters as checked arrays."""
    alpha, beta = finite_array("alpha", alpha), finite_array("beta", beta)
    loc, scale = finite_array("loc", loc), finite_array("scale", scale)
    for name, values, allowed, rule in (
        ("alpha", alpha, (alpha >= LEAST_ALPHA) & (alpha <= 2), f"lie in [{LEAST_ALPHA}, 2]"),
        ("beta", beta, np.abs(beta) <= 1, "lie in [-1, 1]"),
        ("scale", scale, scale > 0, "be positive"),
    ):
        if not allowed.all():
            raise ValueError(f"{name} must {rule}, not {values[~allowed].flat[0]}")
    return alpha, beta, loc, scale

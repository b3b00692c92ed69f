"""The methods of the limit recursion, where they apply, and their limits of size."""

from typing import Any

from stablenets.numerics.arguments import whole_number
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA

METHODS = ("mc", "qmc", "quadrature")
PAPER_POINTS = 1_000
MAX_POINTS = 1 << 20
MAX_STORED = 250_000_000  # numbers in the atoms of all layers: 2 GB
LEAST_QUADRATURE_ALPHA = {1: 0.1, 2: MIN_PLANE_ALPHA}  # by the number of inputs


def check_method(
    method: Any, k: int, alpha: float, points: Any = None, depth: int = 2
) -> tuple[str, int]:
    """The method and the number of points to use for k inputs, or a ValueError.

    Without a method it is the most accurate that applies. Quadrature has no use for `points`.
    """
    has_quadrature = k <= 2 and alpha >= LEAST_QUADRATURE_ALPHA[k]
    if method is None:
        method = "quadrature" if has_quadrature else "qmc"
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if points is None:
        points = _sobol_points(k) if method == "qmc" else PAPER_POINTS
    points = whole_number("points", points, 1, MAX_POINTS)
    if method == "quadrature":
        if not has_quadrature:
            raise ValueError(
                f"method 'quadrature' needs one input and alpha ≥ {LEAST_QUADRATURE_ALPHA[1]}, or "
                f"two and alpha ≥ {LEAST_QUADRATURE_ALPHA[2]}, "
                f"not k = {k} and alpha = {alpha:g}; 'qmc' has no such limits"
            )
    elif points * k * (depth - 1) > MAX_STORED:
        raise ValueError(
            f"points × inputs × hidden layers may be {MAX_STORED:,} at most, "
            f"not {points:,} × {k:,} × {depth - 1:,}"
        )
    return method, points


def _sobol_points(k: int) -> int:
    """A power of two, where Sobol points are at their best; fewer as each point costs more."""
    return 16_384 if k <= 32 else 4_096 if k <= 256 else 1_024

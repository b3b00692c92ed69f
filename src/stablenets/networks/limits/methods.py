"""The methods of the limit recursion, where they apply, and their limits of size."""

from typing import Any

from stablenets.arguments import whole_number

METHODS = ("mc", "qmc", "quadrature")
DEFAULT_POINTS = {"mc": 1_000, "qmc": 16_384}
MAX_POINTS = 1 << 20
MAX_STORED = 250_000_000  # numbers in the atoms of all layers: 2 GB
MIN_QUADRATURE_ALPHA = 0.1


def check_method(
    method: Any, k: int, alpha: float, points: Any = None, depth: int = 2
) -> tuple[str, int]:
    """The method and the number of points to use for k inputs, or a ValueError.

    Without a method it is the most accurate that applies. Quadrature has no use for `points`.
    """
    has_quadrature = k <= 2 and alpha >= MIN_QUADRATURE_ALPHA
    if method is None:
        method = "quadrature" if has_quadrature else "qmc"
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if points is None:
        points = DEFAULT_POINTS.get(method, 2)
    points = whole_number("points", points, 1, MAX_POINTS)
    if method == "quadrature":
        if not has_quadrature:
            raise ValueError(
                f"method 'quadrature' needs at most 2 inputs and alpha ≥ {MIN_QUADRATURE_ALPHA}, "
                f"not {k} inputs and alpha = {alpha:g}; 'qmc' has no such limits"
            )
    elif points * k * (depth - 1) > MAX_STORED:
        raise ValueError(
            f"points × inputs × hidden layers may be {MAX_STORED:,} at most, "
            f"not {points:,} × {k:,} × {depth - 1:,}"
        )
    return method, points

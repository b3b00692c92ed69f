"""The methods of the limit recursion, where they apply, and their limits of size."""

from typing import Any

from stablenets.numerics.arguments import whole_number
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA
from stablenets.sums.laws import LEAST_TILED_ALPHA

METHODS = ("mc", "qmc", "quadrature", "importance", "kernel")
PAPER_POINTS = 1_000
MAX_POINTS = 1 << 20
MAX_STORED = 250_000_000  # numbers in the atoms of all layers: 2 GB
LEAST_QUADRATURE_ALPHA = {1: 0.1, 2: MIN_PLANE_ALPHA}  # by the number of inputs


def has_quadrature(k: int, alpha: float, positions: tuple[int, ...] = ()) -> bool:
    return not positions and k <= 2 and alpha >= LEAST_QUADRATURE_ALPHA[k]


def check_method(
    method: Any,
    k: int,
    alpha: float,
    points: Any = None,
    depth: int = 2,
    positions: tuple[int, ...] = (),
) -> tuple[str, int]:
    """The method and the number of points to use for k inputs, or a ValueError.

    Without a method it is the most accurate that applies; with `points` alone, that is "qmc"
    unless quadrature applies. `positions` is their shape, if the first layer is a convolution.
    0 points means that the method needs none, or chooses them itself.
    """
    quadrature = has_quadrature(k, alpha, positions)
    if method is None:
        if quadrature:
            method = "quadrature"
        elif points is not None or alpha < LEAST_TILED_ALPHA:
            method = "qmc"
        else:
            method = "kernel" if alpha == 2 else "importance"
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if points is None:
        points = {"mc": PAPER_POINTS, "qmc": _sobol_points(k)}.get(method, 0)
    else:
        points = whole_number("points", points, 1, MAX_POINTS)
    if method == "quadrature" and not quadrature:
        found = "a convolution" if positions else f"k = {k} and alpha = {alpha:g}"
        raise ValueError(
            f"method 'quadrature' needs dense layers, and one input and alpha ≥ "
            f"{LEAST_QUADRATURE_ALPHA[1]} or two and alpha ≥ {LEAST_QUADRATURE_ALPHA[2]}, "
            f"not {found}; the default method has no such limits"
        )
    if method == "kernel" and alpha < 2:
        raise ValueError(f"method 'kernel' needs alpha = 2, not {alpha:g}")
    if method == "importance" and alpha < LEAST_TILED_ALPHA:
        raise ValueError(f"method 'importance' needs alpha ≥ {LEAST_TILED_ALPHA}, not {alpha:g}")
    if method in ("quadrature", "kernel"):
        return method, 0
    kept = 1 if method == "importance" else depth - 1  # it thins its points
    if points * k * kept > MAX_STORED:
        raise ValueError(
            f"points × inputs × hidden layers may be {MAX_STORED:,} at most, "
            f"not {points:,} × {k:,} × {kept:,}"
        )
    return method, points


def _sobol_points(k: int) -> int:
    """A power of two, where Sobol points are at their best; fewer as each point costs more."""
    return 16_384 if k <= 32 else 4_096 if k <= 256 else 1_024

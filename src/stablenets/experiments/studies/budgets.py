"""How much the studies draw. Their cost estimates use the same numbers."""

from stablenets.sums.laws import LEAST_TILED_ALPHA

DIRECT_WIDTH = 64  # up to here, dependence is also measured on pairs of output units

_PATH_POINTS = 4_096
_FULL_WIDTH = 160
_LEAST_NETWORKS = 100
_NARROW = 16


def networks_at(width: int, count: int, costly: bool) -> int:
    """Fewer are drawn of wide networks whose cost is quadratic in the width."""
    share = min(1, (_FULL_WIDTH / width) ** 2) if costly else 1
    return max(round(count * share), min(count, _LEAST_NETWORKS))


def networks_for_units(width: int, count: int) -> int:
    """As many hidden units in all as `count` narrow networks have, which keeps the noise level."""
    return max(count * _NARROW // max(width, _NARROW), min(count, _LEAST_NETWORKS))


def path_method(alpha: float) -> tuple[str, int | None]:
    """The method and points of the limit whose paths are drawn.

    The default limit would check each step between neighbours, and a picture is not worth that.
    """
    if alpha == 2:
        return "kernel", None
    return "importance" if alpha >= LEAST_TILED_ALPHA else "qmc", _PATH_POINTS

"""How much the studies draw. Their cost estimates use the same numbers."""

DIRECT_WIDTH = 64  # up to here, dependence is also measured on pairs of output units
PATH_POINTS = 4_096  # of the limit whose paths are drawn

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

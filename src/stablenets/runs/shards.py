"""How the networks of a run are split among jobs. The split never changes a draw."""

from collections.abc import Mapping
from typing import Any

MAX_SHARDS = 10_000  # for each α

_MOST_NETWORKS = 100_000
_MOST_VALUES = 10_000_000  # 80 MB
_MOST_WORK = 4e11  # in weights: about two minutes of one core


def shard_ranges(settings: Mapping[str, Any], inputs_shape: tuple[int, ...]) -> list[range]:
    """Consecutive ranges of network numbers."""
    k, dimension = inputs_shape
    samples, size, width = settings["samples"], settings["shard_size"], settings["width"]
    fitting_memory = max(_MOST_VALUES // (k * len(settings["depths"])), 1)
    if size == "auto":
        weights = width * (dimension + width * max(max(settings["depths"]) - 2, 0))
        affordable = int(_MOST_WORK / (weights * (1 + k / 8)))
        size = max(min(_MOST_NETWORKS, fitting_memory, affordable), 1)
    elif min(size, samples) > fitting_memory:
        raise ValueError(
            f"shard_size may be {fitting_memory:,} at most with these inputs and depths"
        )
    if samples > size * MAX_SHARDS:
        raise ValueError(
            f"samples would take over {MAX_SHARDS:,} jobs of {size:,} networks for each α; "
            "lower samples, width or depths, or raise shard_size"
        )
    return [range(start, min(start + size, samples)) for start in range(0, samples, size)]

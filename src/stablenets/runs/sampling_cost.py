"""What Figure 1's samples cost, and how they are split into jobs. The split changes no draw."""

from collections.abc import Mapping
from typing import Any

from stablenets.runs.steps import Cost

MAX_SHARDS = 10_000  # for each α

_MOST_NETWORKS = 100_000
_MOST_VALUES = 10_000_000  # 80 MB
_MOST_SECONDS = 120
_WEIGHT_SECONDS = 3e-10  # to draw a weight; using it for one input takes an eighth of that


def _network_seconds(settings: Mapping[str, Any], inputs_shape: tuple[int, ...]) -> float:
    (k, dimension), width = inputs_shape, settings["width"]
    weights = width * (dimension + width * max(max(settings["depths"]) - 2, 0))
    return _WEIGHT_SECONDS * weights * (1 + k / 8)


def shard_cost(settings: Mapping[str, Any], inputs_shape: tuple[int, ...], networks: int) -> Cost:
    return Cost(
        networks * _network_seconds(settings, inputs_shape),
        8 * networks * inputs_shape[0] * len(settings["depths"]),
        "samples, width, depths, alphas or the number of inputs",
    )


def limit_cost(settings: Mapping[str, Any], inputs_shape: tuple[int, ...], draws: bool) -> Cost:
    """Of the recursion for one α, or of the draws from its measures."""
    k, points, depths = inputs_shape[0], settings["spectral_points"], settings["depths"]
    vector_seconds = _WEIGHT_SECONDS * points * (1 + k / 8)
    if draws:
        count = settings["samples"] * len(depths)
        return Cost(count * vector_seconds, 8 * count * k, "samples, spectral_points or depths")
    layer = points * (vector_seconds if settings["spectral_method"] == "mc" else 1e-6 * (1 + k / 4))
    return Cost(layer * max(depths), 8 * points * k * len(depths), "spectral_points or depths")


def shard_ranges(settings: Mapping[str, Any], inputs_shape: tuple[int, ...]) -> list[range]:
    """Consecutive ranges of network numbers."""
    samples, size = settings["samples"], settings["shard_size"]
    fitting_memory = max(_MOST_VALUES // (inputs_shape[0] * len(settings["depths"])), 1)
    if size == "auto":
        affordable = int(_MOST_SECONDS / _network_seconds(settings, inputs_shape))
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

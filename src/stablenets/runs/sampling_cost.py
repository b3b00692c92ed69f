"""What Figure 1's samples cost, and how they are split into jobs. The split changes no draw."""

import math
from collections.abc import Mapping
from typing import Any

from stablenets.runs.network_settings import architecture
from stablenets.runs.steps import Cost

MAX_SHARDS = 10_000  # for each α

_MOST_NETWORKS = 100_000
_MOST_VALUES = 10_000_000  # 80 MB
_MOST_SECONDS = 120
_WEIGHT_SECONDS = 3e-10  # to draw a weight
_USE_SECONDS = 4e-11  # to multiply and add
_SLOW_ALPHA, _SLOWER = 0.45, 8  # below it, a weight is drawn in double precision


class SamplingCost:
    def __init__(self, settings: Mapping[str, Any], inputs_shape: tuple[int, ...]) -> None:
        self._settings, self._k = settings, inputs_shape[0]
        alpha, shape, width = min(settings["alphas"]), inputs_shape[1:], settings["width"]
        network = architecture(settings, alpha)
        self._weight_seconds = _WEIGHT_SECONDS * (_SLOWER if alpha < _SLOW_ALPHA else 1)
        drawing = self._weight_seconds * network.weight_count(shape, width)
        self._network_seconds = drawing + _USE_SECONDS * self._k * network.multiply_adds(
            shape, width
        )
        self._positions = max(map(math.prod, network.output_shapes(shape)))
        self._draw_bytes = 8 * self._k * len(settings["depths"])

    def of_networks(self, count: int) -> Cost:
        keys = "samples, width, depths, alphas or the number of inputs"
        return Cost(count * self._network_seconds, count * self._draw_bytes, keys)

    def of_recursion(self) -> Cost:
        points, size = self._settings["spectral_points"], self._k * self._positions
        quadratic = self._settings["spectral_method"] == "mc"
        point = self._limit_draw_seconds(size) if quadratic else 1e-6 * (1 + size / 4)
        seconds = points * point * max(self._settings["depths"])
        return Cost(seconds, points * self._draw_bytes, "spectral_points or depths")

    def of_limit_draws(self) -> Cost:
        samples, depths = self._settings["samples"], len(self._settings["depths"])
        seconds = samples * depths * self._positions * self._limit_draw_seconds(self._k)
        return Cost(seconds, samples * self._draw_bytes, "samples, spectral_points or depths")

    def _limit_draw_seconds(self, size: int) -> float:
        return self._settings["spectral_points"] * (self._weight_seconds + _USE_SECONDS * size)

    def shards(self) -> list[range]:
        """Consecutive ranges of network numbers."""
        samples, size = self._settings["samples"], self._settings["shard_size"]
        fitting_memory = max(8 * _MOST_VALUES // self._draw_bytes, 1)
        if size == "auto":
            affordable = int(_MOST_SECONDS / self._network_seconds)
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

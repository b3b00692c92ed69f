"""What every study is told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats
from stablenets.numerics.seeds import stream

Row = dict[str, Any]
Rows = Iterator[Row]


@dataclass(frozen=True)
class Setting:
    alpha: float
    architecture: Mapping[str, Any]  # the keyword arguments of `Architecture`
    inputs: Floats  # the one or two that are compared
    seed: int = 0

    @property
    def has_layers(self) -> bool:
        return self.architecture.get("layers") is not None

    def pair(self) -> Floats:
        """The two compared inputs. A single input is paired with the zero input."""
        return np.concatenate([self.inputs, 0 * self.inputs])[:2]

    def depths(self, wanted: Sequence[int]) -> Sequence[int]:
        """A list of layers has its own depth."""
        return [self.network(1).depth] if self.has_layers else wanted

    def network(self, depth: int, **changes: Any) -> Architecture:
        arguments = {**self.architecture, **changes}
        return Architecture(self.alpha, None if self.has_layers else depth, **arguments)

    def limiting_network(self, depth: int, **changes: Any) -> Architecture:
        """The network whose limit is compared: without the log n, linear growth has none."""
        return self.network(depth, **changes | {"log_scaling": True})

    def rng(self, *labels: str | int) -> np.random.Generator:
        return stream(self.seed, "study", self.alpha, *labels)

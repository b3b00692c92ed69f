"""What every study is told."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats
from stablenets.numerics.seeds import stream

Rows = Iterator[dict[str, Any]]

# For each projection, how many of the pair's inputs it needs, and its direction among those.
DIRECTIONS = {"first": np.array([1.0]), "difference": np.array([1.0, -1.0])}


@dataclass(frozen=True)
class Setting:
    alpha: float
    architecture: Mapping[str, Any]  # sigma_w, sigma_b and activation
    inputs: Floats  # the one or two that are compared
    seed: int = 0

    def pair(self) -> Floats:
        """The two compared inputs. A single input is paired with the zero input."""
        return np.vstack([self.inputs, 0 * self.inputs])[:2]

    def network(self, depth: int, **changes: Any) -> Architecture:
        return Architecture(self.alpha, depth, **{**self.architecture, **changes})

    def rng(self, *labels: str | int) -> np.random.Generator:
        return stream(self.seed, "study", self.alpha, *labels)

"""What every study is told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stablenets.arguments import Floats
from stablenets.networks.architecture import Architecture
from stablenets.runs.inputs import load_inputs
from stablenets.runs.seeds import stream

Rows = Iterator[dict[str, Any]]

# For each projection, how many of the pair's inputs it needs, and its direction among those.
DIRECTIONS = {"first": np.array([1.0]), "difference": np.array([1.0, -1.0])}


@dataclass(frozen=True)
class Setting:
    alpha: float
    architecture: Mapping[str, Any]  # sigma_w, sigma_b and activation
    inputs: Any  # the `inputs` setting
    compared: Sequence[int]
    seed: int = 0

    def pair(self) -> Floats:
        """The two compared inputs. A single input is paired with the zero input."""
        chosen = load_inputs(self.inputs, list(self.compared))
        return np.vstack([chosen, 0 * chosen])[:2]

    def network(self, depth: int, **changes: Any) -> Architecture:
        return Architecture(self.alpha, depth, **{**self.architecture, **changes})

    def rng(self, *labels: str | int) -> np.random.Generator:
        return stream(self.seed, "study", self.alpha, *labels)

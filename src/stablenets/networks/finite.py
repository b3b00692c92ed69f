"""Draws from networks of finite width. Each draw is an independent network."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from stablenets.arguments import Floats, Seed, whole_number
from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.numerics.streams import draw_key
from stablenets.numerics.threads import map_in_threads
from stablenets.stable.sums import LEAST_TILED_ALPHA, StableSum

MAX_WIDTH = 1_000_000
MAX_LAYER_VALUES = 50_000_000  # width × k
MAX_OUTPUT_VALUES = 2_000_000_000

_BATCH_VALUES = 2**15  # a batch of layers stays in the second-level cache
_BATCH_WEIGHTS = 2**25  # and is done in well under a second
_LARGEST = np.finfo(np.float64).max


class FiniteNetworks:
    """An endless, numbered sequence of independent networks, evaluated at the same inputs."""

    def __init__(self, architecture: Architecture, x: ArrayLike, width: int, rng: Seed) -> None:
        self.architecture = architecture
        self.inputs = checked_inputs(x)
        self.width = whole_number("width", width, 1, MAX_WIDTH)
        whole_number("width × k", self.width * len(self.inputs), 1, MAX_LAYER_VALUES)
        self._key = draw_key(rng)
        self._first_atoms = np.array(self.inputs[None], order="C")
        # n log n vanishes at width 1, where the sum has one term and needs no scaling.
        slowing = math.log(width) if architecture.needs_log_scaling and width > 1 else 1.0
        self._first_sum, self._hidden_sum = (
            StableSum(architecture.alpha, masses, architecture.sigma_w, architecture.sigma_b, True)
            for masses in (np.ones(self.inputs.shape[1]), np.full(self.width, 1 / width / slowing))
        )

    def _activated(self, layer: Floats) -> Floats:
        if self.architecture.alpha < LEAST_TILED_ALPHA:
            np.clip(layer, -_LARGEST, _LARGEST, out=layer)
        values = self.architecture.activation.function(layer)
        return np.require(values, np.float64, ["C", "W"])

    def _layers(self, numbers: range) -> Iterator[tuple[int, StableSum, Floats]]:
        """Each depth, with the sum and the atoms that make its units."""
        total, atoms = self._first_sum, self._first_atoms
        for depth in range(1, self.architecture.depth + 1):
            yield depth, total, atoms
            layer = total.draw(atoms, self.width, self._key, 2 * depth, numbers)
            total, atoms = self._hidden_sum, self._activated(layer)

    def outputs(
        self,
        numbers: range,
        depths: Sequence[int],
        units: int = 1,
        threads: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> Floats:
        """Output units of the networks `numbers`, as depths × networks × units × k.

        One pass yields every depth. Outputs have streams of their own, so a depth's draws are the
        same whichever others are asked for. `progress` is told of each finished batch's size.
        """
        k = len(self.inputs)
        units = whole_number("units", units, 1, MAX_WIDTH)
        depths = [whole_number("depths", depth, 1, self.architecture.depth) for depth in depths]
        shape = (len(depths), len(numbers), units, k)
        whole_number("size × units × k", math.prod(shape), 0, MAX_OUTPUT_VALUES)
        out = np.empty(shape)
        side = max(self.width, units, 16)
        terms = max(self.inputs.shape[1], self.width if max(depths) > 2 else 1)
        batch = max(1, min(_BATCH_VALUES // (side * k), _BATCH_WEIGHTS // (side * terms)))

        def fill(start: int) -> None:
            chosen = numbers[start : start + batch]
            for depth, total, atoms in self._layers(chosen):
                if depth in depths:
                    values = total.draw(atoms, units, self._key, 2 * depth + 1, chosen)[..., :units]
                    if np.isnan(values).any():
                        raise ValueError(
                            f"layer {depth} is not a number: x or sigma_w is too large for "
                            "float64, or the activation returned NaN"
                        )
                    out[np.equal(depths, depth), start : start + batch] = values.transpose(0, 2, 1)
                if depth == max(depths):
                    break
            if progress:
                progress(len(chosen))

        map_in_threads(fill, range(0, len(numbers), batch), threads)
        return out

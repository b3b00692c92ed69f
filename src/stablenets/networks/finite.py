"""Draws from networks of finite width. Each draw is an independent network."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.numerics.arguments import Floats, Seed, finite_array, whole_number
from stablenets.numerics.streams import draw_key
from stablenets.numerics.threads import map_in_threads
from stablenets.sums.weighted_sum import LEAST_TILED_ALPHA, StableSum
from stablenets.sums.weights import TILE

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
        units = whole_number("units", units, 1, MAX_WIDTH)

        def read(depth: int, total: StableSum, atoms: Floats, batch: range) -> Floats:
            values = total.draw(atoms, units, self._key, 2 * depth + 1, batch)
            return values[..., :units].transpose(0, 2, 1)

        return self._collect(read, (units, len(self.inputs)), numbers, depths, threads, progress)

    def exponents(
        self, numbers: range, depths: Sequence[int], t: ArrayLike, threads: int | None = None
    ) -> Floats:
        """ψ_n(t) of the networks `numbers`, as depths × networks, for one direction t.

        Given a network's hidden layers, t·f is stable with characteristic function exp(−ψ_n(t)).
        Its mean over networks is far less noisy than the characteristic function of the outputs.
        """
        direction = finite_array("t", t)

        def read(depth: int, total: StableSum, atoms: Floats, batch: range) -> Floats:
            return total.exponent(atoms, direction)

        return self._collect(read, (), numbers, depths, threads, None)

    def _collect(
        self,
        read: Callable[[int, StableSum, Floats, range], Floats],
        shape: tuple[int, ...],
        numbers: range,
        depths: Sequence[int],
        threads: int | None,
        progress: Callable[[int], object] | None,
    ) -> Floats:
        """Pass through the networks a batch at a time, and `read` each of `depths` on the way."""
        depths = [whole_number("depths", depth, 1, self.architecture.depth) for depth in depths]
        count = len(depths) * len(numbers) * math.prod(shape)
        whole_number("size × units × k", count, 0, MAX_OUTPUT_VALUES)
        out = np.empty((len(depths), len(numbers), *shape))
        side = max(self.width, TILE, *shape[:1])
        terms = max(self.inputs.shape[1], self.width if max(depths) > 2 else 1)
        step = (
            min(_BATCH_VALUES // (side * len(self.inputs)), _BATCH_WEIGHTS // (side * terms)) or 1
        )

        def fill(start: int) -> None:
            batch = numbers[start : start + step]
            total, atoms = self._first_sum, self._first_atoms
            for depth in range(1, max(depths) + 1):
                if depth in depths:
                    values = _checked(read(depth, total, atoms, batch), depth)
                    out[np.equal(depths, depth), start : start + step] = values
                if depth < max(depths):
                    layer = total.draw(atoms, self.width, self._key, 2 * depth, batch)
                    total, atoms = self._hidden_sum, self._activated(layer)
            if progress:
                progress(len(batch))

        map_in_threads(fill, range(0, len(numbers), step), threads)
        return out

    def _activated(self, layer: Floats) -> Floats:
        if self.architecture.alpha < LEAST_TILED_ALPHA:
            np.clip(layer, -_LARGEST, _LARGEST, out=layer)
        values = self.architecture.activation.function(layer)
        return np.require(values, np.float64, ["C", "W"]).reshape(layer.shape)


def _checked(values: Floats, depth: int) -> Floats:
    if np.isnan(values).any():
        raise ValueError(
            f"layer {depth} is not a number: x or sigma_w is too large for float64, "
            "or the activation returned NaN"
        )
    return values

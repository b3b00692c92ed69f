"""Draws from networks of finite width. Each draw is an independent network."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from stablenets.layers.layer import finite_through
from stablenets.networks.architecture import MAX_WIDTH, Architecture, Block, Width, checked_inputs
from stablenets.numerics.arguments import Floats, Seed, finite_array, whole_number
from stablenets.numerics.streams import draw_key
from stablenets.numerics.threads import map_in_threads
from stablenets.sums.laws import LEAST_TILED_ALPHA, WEIGHT_LAWS
from stablenets.sums.weighted_sum import StableSum
from stablenets.sums.weights import TILE

MAX_LAYER_VALUES = 50_000_000  # width × k × positions
MAX_TERM_VALUES = 250_000_000  # the same × taps
MAX_OUTPUT_VALUES = 2_000_000_000

_BATCH_VALUES = 2**15  # a batch of layers stays in the second-level cache
_BATCH_WEIGHTS = 2**25  # and is done in well under a second
_LARGEST = np.finfo(np.float64).max


class FiniteNetworks:
    """An endless, numbered sequence of independent networks, evaluated at the same inputs.

    Where a depth has positions, its k stands for k × positions, flattened in that order.
    """

    def __init__(self, architecture: Architecture, x: ArrayLike, width: Width, rng: Seed) -> None:
        self.architecture = architecture
        self.inputs = checked_inputs(x)
        self.width = width
        self.widths = architecture.widths(width)
        self.key = draw_key(rng)
        self._sums = architecture.check(self.inputs.shape[1:])
        self._first_units = np.array(architecture.arranged(self.inputs)[None], order="C")
        self._rows = [len(self.inputs) * math.prod(one.shape) for one in self._sums]
        read = [self._first_units.shape[-1], *self.widths]
        self._terms = [n * one.taps for n, one in zip(read, self._sums, strict=False)]
        for rows, terms, units, one in zip(
            self._rows, self._terms, self.widths, self._sums, strict=True
        ):
            whole_number(
                "width × k" + " × positions" * bool(one.shape), units * rows, 1, MAX_LAYER_VALUES
            )
            if one.taps > 1:
                whole_number(f"{one.name}: k × positions × terms", rows * terms, 1, MAX_TERM_VALUES)

        @cache
        def total(terms: int, mass: float, sigma_w: float, sigma_b: float, law: str) -> StableSum:
            masses, code = np.full(terms, mass), WEIGHT_LAWS.index(law)
            return StableSum(architecture.alpha, masses, sigma_w, sigma_b, True, code)

        self.totals = [
            total(
                self._terms[number],
                architecture.term_mass(one, read[number], first=number == 0),
                one.layer.sigma_w,
                one.layer.sigma_b,
                one.layer.weights,
            )
            for number, one in enumerate(self._sums)
        ]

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
        blocks = self._blocks(depths)
        kept = [self.widths[block.sums[-1]] for block in blocks if block.keeps_width]
        units = whole_number("units", units, 1, min(kept, default=MAX_WIDTH))
        rows = {self._rows[block.sums[-1]] for block in blocks}
        if len(rows) > 1:
            raise ValueError(f"depths must have outputs of one shape, but {list(depths)} do not")

        def read(block: Block, before: Floats, batch: range) -> Floats:
            weights = _Streams(self, batch, block.sums[0], output=block.sums[-1], units=units)
            values = finite_through(block.layers, before, weights)
            return values.reshape(len(batch), -1, units).transpose(0, 2, 1)

        return self._collect(read, (units, *rows), numbers, blocks, threads, progress)

    def exponents(
        self, numbers: range, depths: Sequence[int], t: ArrayLike, threads: int | None = None
    ) -> Floats:
        """ψ_n(t) of the networks `numbers`, as depths × networks, for one direction t.

        Given a network's hidden layers, t·f is stable with characteristic function exp(−ψ_n(t)).
        Its mean over networks is far less noisy than the characteristic function of the outputs.
        """
        direction, blocks = finite_array("t", t).ravel(), self._blocks(depths)
        for block in blocks:
            if block.keeps_width or self._sums[block.sums[-1]].layer.weights != "stable":
                raise ValueError(f"{block.name} is not stable given the layer before it")

        def read(block: Block, before: Floats, batch: range) -> Floats:
            exponent = _Exponent(self.totals[block.sums[-1]], direction)
            return finite_through(block.layers, before, exponent)

        return self._collect(read, (), numbers, blocks, threads, None)

    def _blocks(self, depths: Sequence[int]) -> list[Block]:
        blocks = self.architecture.blocks
        return [blocks[whole_number("depths", depth, 1, len(blocks)) - 1] for depth in depths]

    def _collect(
        self,
        read: Callable[[Block, Floats, range], Floats],
        shape: tuple[int, ...],
        numbers: range,
        wanted: Sequence[Block],
        threads: int | None,
        progress: Callable[[int], object] | None,
    ) -> Floats:
        """Pass through the networks a batch at a time, and `read` the wanted blocks on the way."""
        count = len(wanted) * len(numbers) * math.prod(shape)
        whole_number("size × units × k", count, 0, MAX_OUTPUT_VALUES)
        out = np.empty((len(wanted), len(numbers), *shape))
        ends = np.array([block.sums[-1] for block in wanted])
        last = int(ends.max())
        sides = np.maximum([*self.widths[:last], *shape[:1], 1][: last + 1], TILE)
        values = (
            np.maximum(sides, self._terms[: last + 1] * (np.arange(last + 1) > 0))
        ) * self._rows[: last + 1]
        weights_made = sides * self._terms[: last + 1]
        step = int(min(_BATCH_VALUES // values.max(), _BATCH_WEIGHTS // weights_made.max())) or 1

        def fill(start: int) -> None:
            batch, units = numbers[start : start + step], self._first_units
            hidden = _Streams(self, batch, 0)
            for block in self.architecture.blocks:
                if (here := ends == block.sums[-1]).any():
                    out[here, start : start + step] = _checked(read(block, units, batch), block)
                if block.sums[-1] == last:
                    break
                units = finite_through(block.layers, units, hidden)
            if progress:
                progress(len(batch))

        map_in_threads(fill, range(0, len(numbers), step), threads)
        return out


@dataclass
class _Streams:
    """The weights of a batch of networks, from the weighted layer `number` on."""

    networks: FiniteNetworks
    batch: range
    number: int
    output: int = -1  # the weighted layer that makes `units` output units
    units: int = 0

    def weighted_sum(self, terms: Floats) -> Floats:
        networks, number, is_output = self.networks, self.number, self.number == self.output
        self.number += 1
        units = self.units if is_output else networks.widths[number]
        atoms = np.require(terms.reshape(len(terms), -1, terms.shape[-1]), None, ["C", "W"])
        purpose = 2 * self.number + is_output
        sums = networks.totals[number].draw(atoms, units, networks.key, purpose, self.batch)
        if networks.architecture.alpha < LEAST_TILED_ALPHA and not is_output:
            np.clip(sums, -_LARGEST, _LARGEST, out=sums)
        return sums.reshape(len(sums), *terms.shape[1:-1], units)


@dataclass(frozen=True)
class _Exponent:
    """In place of a layer's weights: the exponent of their sum along t."""

    total: StableSum
    t: Floats

    def weighted_sum(self, terms: Floats) -> Floats:
        return self.total.exponent(terms.reshape(len(terms), -1, terms.shape[-1]), self.t)


def _checked(values: Floats, block: Block) -> Floats:
    if np.isnan(values).any():
        raise ValueError(
            f"{block.name} is not a number: x or sigma_w is too large for float64, "
            "or the activation returned NaN"
        )
    return values

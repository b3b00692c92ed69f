"""What a finite network and its limit have in common: α and a checked list of layers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stablenets.layers import Activation, Conv, Dense, Flatten, Layer, Weighted
from stablenets.layers.activations import as_activation, as_layers
from stablenets.layers.layer import Shape, Signal, Sum, traced
from stablenets.numerics.arguments import Floats, finite_array, stability_index, whole_number

MAX_DEPTH = 1_000
MAX_INPUTS = 10_000
MAX_DIMENSION = 1_000_000
MAX_WIDTH = 1_000_000

Width = int | Sequence[int]


@dataclass(frozen=True)
class Block:
    """The layers that lead from one depth to the next. The last is weighted, or a Residual."""

    layers: tuple[Layer, ...]
    name: str  # of the last
    sums: range  # its weighted layers, among all of the network's

    @property
    def keeps_width(self) -> bool:
        return not isinstance(self.layers[-1], Weighted)


@dataclass(frozen=True, init=False, repr=False)
class Architecture:
    """See `Network`, which adds the methods that draw and compute."""

    alpha: float
    layers: tuple[Layer, ...]
    log_scaling: bool
    blocks: tuple[Block, ...] = field(compare=False)
    # Whether some hidden sum converges only when scaled by (n log n)^(−1/α).
    needs_log_scaling: bool = field(compare=False)
    # The shorthand's arguments. They are None for a list of layers.
    sigma_w: Any = field(compare=False, default=None)
    sigma_b: Any = field(compare=False, default=None)
    activation: Any = field(compare=False, default=None)
    fan_in: Any = field(compare=False, default=None)
    weights: Any = field(compare=False, default=None)

    def __init__(
        self,
        alpha: float,
        depth: int | None = None,
        sigma_w: float = 1.0,
        sigma_b: float = 1.0,
        activation: str | Activation | Callable[[Floats], Floats] = "tanh",
        fan_in: bool = False,
        weights: str = "stable",
        *,
        layers: Sequence[Any] | None = None,
        log_scaling: bool = True,
    ) -> None:
        own = vars(self)  # the class is frozen
        own.update(alpha=stability_index(alpha), log_scaling=log_scaling)
        if not isinstance(log_scaling, bool | np.bool_):
            raise ValueError(f"log_scaling must be True or False, not {log_scaling!r}")
        if layers is None:
            count = whole_number("depth", depth, 1, MAX_DEPTH)
            first, hidden = Dense(sigma_w, sigma_b, fan_in), Dense(sigma_w, sigma_b, False, weights)
            own.update(vars(hidden), fan_in=fan_in, activation=as_activation(activation))
            layers = [first, *[self.activation, hidden] * (count - 1)]
        elif (depth, sigma_w, sigma_b, fan_in, weights) != (None, 1, 1, False, "stable") or (
            activation != "tanh"
        ):
            raise ValueError(
                "layers replaces depth, sigma_w, sigma_b, activation, fan_in and weights; "
                "give those to each layer"
            )
        own.update(layers=as_layers(layers))
        blocks, sums = self._trace(None)
        whole_number("the number of weighted layers", len(sums), 1, MAX_DEPTH)
        own.update(blocks=blocks, needs_log_scaling=any(one.linear for one in sums))

    def __repr__(self) -> str:
        names = ("depth", "sigma_w", "sigma_b", "fan_in", "weights")
        shown = {name: getattr(self, name) for name in names}
        if self.activation is None:
            shown = {"layers": [getattr(layer, "name", layer) for layer in self.layers]}
        else:
            shown["activation"] = self.activation.name
        shown = {"alpha": self.alpha, **shown, "log_scaling": self.log_scaling}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in shown.items())})"

    @property
    def depth(self) -> int:
        """The number of weighted layers in the list. A Residual counts as one."""
        return len(self.blocks)

    def check(self, input_shape: int | Sequence[int]) -> tuple[Sum, ...]:
        """The weighted layers, for inputs of this shape. A ValueError names one that does not fit.

        `input_shape` is that of one input, `x.shape[1:]`.
        """
        return self._trace(self.layout(input_shape)[1:])[1]

    def output_shapes(self, input_shape: int | Sequence[int]) -> list[Shape]:
        """The positions of a unit at each depth: () for a vector, (H, W) for an image."""
        sums = self.check(input_shape)
        return [sums[block.sums[-1]].shape for block in self.blocks]

    def weight_count(self, input_shape: int | Sequence[int], width: Width) -> int:
        """The number of weights in a network with one output unit."""
        return sum(self._sizes(input_shape, width, lambda one: 1))

    def multiply_adds(self, input_shape: int | Sequence[int], width: Width) -> int:
        """The cost of that network at one input. It exceeds `weight_count` for convolutions."""
        return sum(self._sizes(input_shape, width, lambda one: math.prod(one.shape)))

    def layout(self, input_shape: int | Sequence[int]) -> Shape:
        """One input as channels × positions…, which is how the first layer reads it."""
        lengths = np.atleast_1d(input_shape).tolist() or [1]
        shape = tuple(whole_number("input_shape", n, 1, MAX_DIMENSION) for n in lengths)
        if len(shape) > 3:
            raise ValueError(f"input_shape must be that of one input, not {shape}")
        first = self._first_layer()
        return first.input_layout(shape) if isinstance(first, Weighted) else shape

    def arranged(self, inputs: Floats) -> Floats:
        """Checked inputs as k × positions… × channels, the order of a layer's units."""
        return np.moveaxis(inputs.reshape(-1, *self.layout(inputs.shape[1:])), 1, -1)

    def widths(self, width: Width, units: int = 1) -> list[int]:
        """The number of units that each weighted layer makes, with `units` outputs."""
        given: Any = width
        if isinstance(width, str) or not np.iterable(width):
            given = [whole_number("width", width, 1, MAX_WIDTH)] * (self.depth - 1)
        by_depth = [whole_number("width", one, 1, MAX_WIDTH) for one in given]
        if len(by_depth) != self.depth - 1:
            raise ValueError(
                f"width must be one number, or {self.depth - 1}: one for each weighted layer or "
                f"Residual but the last, not {len(by_depth)}"
            )
        by_depth.append(by_depth[-1] if self.blocks[-1].keeps_width else units)
        for before, own, block in zip(by_depth, by_depth[1:], self.blocks[1:], strict=False):
            if block.keeps_width and own != before:
                raise ValueError(f"width must stay {before} through {block.name}, not become {own}")
        return [n for n, block in zip(by_depth, self.blocks, strict=True) for _ in block.sums]

    def term_mass(self, one: Sum, read_units: int, first: bool) -> float:
        """The factor of a finite sum over `read_units` units, to the power α."""
        if first:
            return 1 / one.layer.divisor(one.taps, read_units)
        # n log n vanishes at width 1, where the sum has one term and needs no scaling.
        slowed = one.linear and self.log_scaling and read_units > 1
        return (
            1 / read_units / (math.log(read_units) if slowed else 1) / one.layer.divisor(one.taps)
        )

    def _sizes(self, input_shape: Any, width: Width, uses: Callable[[Sum], int]) -> list[int]:
        counts = [self.layout(input_shape)[0], *self.widths(width)]
        sums = self.check(input_shape)
        return [counts[n] * one.taps * counts[n + 1] * uses(one) for n, one in enumerate(sums)]

    def _first_layer(self) -> Layer:
        return next((one for one in self.layers if not isinstance(one, Flatten)), self.layers[0])

    def _trace(self, shape: Shape | None) -> tuple[tuple[Block, ...], tuple[Sum, ...]]:
        signal = Signal(self.alpha, shape, spatial=isinstance(self._first_layer(), Conv))
        blocks: list[Block] = []
        start = 0
        for number, layer in enumerate(self.layers, 1):
            before, signal = len(signal.sums), traced(layer, str(number), signal)
            name = layer.name_at(str(number))
            if len(signal.sums) > before:
                blocks.append(
                    Block(self.layers[start:number], name, range(before, len(signal.sums)))
                )
                start = number
        if start < len(self.layers):
            raise ValueError(f"{name}: the last layer must be a Dense, a Conv or a Residual")
        return tuple(blocks), signal.sums


def checked_inputs(x: ArrayLike, name: str = "x", most: int | None = MAX_INPUTS) -> Floats:
    """The k inputs: vectors, sequences or images. A flat list is k inputs of dimension 1."""
    inputs = finite_array(name, x)
    if inputs.ndim > 4 or inputs.size == 0:
        raise ValueError(
            f"{name} must be k × I inputs, or k × H × W or k × C × H × W images, "
            f"not of shape {inputs.shape}"
        )
    if inputs.ndim < 2:
        inputs = inputs.reshape(-1, 1)
    if len(inputs) > (most or math.inf) or inputs[0].size > MAX_DIMENSION:
        raise ValueError(
            f"{name} may hold {MAX_INPUTS:,} inputs of dimension {MAX_DIMENSION:,} at most, "
            f"not {len(inputs):,} of dimension {inputs[0].size:,}"
        )
    return inputs

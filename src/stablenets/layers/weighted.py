"""The layers with weights. They differ only in which positions each weight reads."""

import math
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stablenets.layers.layer import AnyLaw, Indices, Layer, Shape, Signal, Sum, Weights
from stablenets.numerics.arguments import Floats, real_number, whole_number
from stablenets.sums.laws import LEAST_TILED_ALPHA, WEIGHT_LAWS

MAX_KERNEL_SIZE = 1_000


class Weighted(Layer):
    """Each unit is a bias plus a weighted sum, over the units before it and over `taps`.

    A subclass says which positions each tap reads, and inherits the finite and the limit step.

    >>> Conv(2, padding="valid").taps((4,))
    array([[0, 1, 2],
           [1, 2, 3]])
    """

    sigma_w: float
    sigma_b: float
    fan_in: bool
    weights: str

    def __post_init__(self) -> None:
        for name in "sigma_w", "sigma_b":
            object.__setattr__(self, name, real_number(name, getattr(self, name), 0))
        if not isinstance(self.fan_in, bool | np.bool_):
            raise ValueError(f"fan_in must be True or False, not {self.fan_in!r}")
        if not isinstance(self.weights, str) or self.weights not in WEIGHT_LAWS:
            raise ValueError(
                f"weights must be one of {', '.join(WEIGHT_LAWS)}, not {self.weights!r}"
            )

    @abstractmethod
    def taps(self, shape: Shape) -> Indices:
        """The flat position that each tap reads, as taps × the new shape. −1 reads a zero."""

    @abstractmethod
    def input_layout(self, input_shape: Shape) -> Shape:
        """One input as channels × positions…, when this is the first layer."""

    @abstractmethod
    def weight_shape(self, channels: int, shape: Shape) -> Shape:
        """The shape of one unit's weights, as in PyTorch."""

    def trace(self, signal: Signal) -> Signal:
        if self.weights != "stable":
            if not signal.sums:
                raise ValueError(
                    f"{self.weights} weights have no stable limit in the first layer, whose "
                    "number of terms is fixed; leave its weights stable"
                )
            if not LEAST_TILED_ALPHA <= signal.alpha < 2:
                raise ValueError(
                    f"{self.weights} weights need {LEAST_TILED_ALPHA} ≤ alpha < 2, "
                    f"not alpha = {signal.alpha:g}"
                )
        count, *shape = (1,) if signal.shape is None else self.taps(signal.shape).shape
        linear = bool(signal.sums) and signal.growth == 1 and signal.alpha < 2
        name = self.name_at(signal.place)
        own = Sum(self, name, linear, signal.shape or (), count, tuple(shape))
        known = None if signal.shape is None else own.shape
        return replace(signal, shape=known, growth=1.0, summed=True, sums=(*signal.sums, own))

    def finite(self, units: Floats, weights: Weights) -> Floats:
        if units.ndim == 3:
            return weights.weighted_sum(units)
        flat = units.reshape(*units.shape[:2], -1, units.shape[-1])
        terms = tapped(flat, np.moveaxis(self.taps(units.shape[2:-1]), 0, -1), axis=2)
        return weights.weighted_sum(terms.reshape(*terms.shape[:-2], -1))

    def limit(self, law: AnyLaw) -> AnyLaw:
        return law.weighted_sum(self, self.taps(law.shape))

    def divisor(self, taps: int, input_channels: int | None = None) -> int:
        """The sum is divided by this to the power 1/α, besides a hidden layer's width."""
        return taps * (input_channels or 1) if self.fan_in else 1


def tapped(values: Floats, taps: Indices, axis: int) -> Floats:
    """`values` with their axis of flat positions replaced by the axes of `taps`."""
    result = values.take(taps, axis)
    result[(slice(None),) * axis + (taps < 0,)] = 0
    return result


@dataclass(frozen=True)
class Dense(Weighted):
    """A fully connected layer. As the first layer, it flattens its input.

    Args:
        sigma_w: The scale of the weights.
        sigma_b: The scale of the biases, which are always stable.
        fan_in: Divide the sum by (the number of its terms)^(1/α). Otherwise a hidden layer is
            divided by (the units or channels before it)^(1/α), and the first layer by nothing.
        weights: "stable", or "student" or "pareto" with the same tails and so the same limit.

    >>> Dense(sigma_w=2, weights="student")
    Dense(sigma_w=2.0, sigma_b=1.0, fan_in=False, weights='student')
    """

    sigma_w: float = 1.0
    sigma_b: float = 1.0
    fan_in: bool = False
    weights: str = "stable"

    def trace(self, signal: Signal) -> Signal:
        if signal.spatial:
            raise ValueError("its input has positions; put Flatten or GlobalAvgPool before it")
        return super().trace(signal)

    def taps(self, shape: Shape) -> Indices:
        return np.arange(math.prod(shape))

    def input_layout(self, input_shape: Shape) -> Shape:
        return (math.prod(input_shape),)

    def weight_shape(self, channels: int, shape: Shape) -> Shape:
        return (channels * math.prod(shape),)


@dataclass(frozen=True)
class Conv(Weighted):
    """A convolution in one or two dimensions, whose channels grow with the width.

    Inputs are k × C × H × W or k × H × W images, or k × L sequences. For k × C × L sequences,
    give the first convolution a kernel of one dimension, such as `Conv((3,))`.

    Args:
        kernel_size: A size for all dimensions, or a tuple with one for each.
        stride: The step between positions, likewise.
        padding: "same", "valid", or the number of zeros on each side. "same" puts
            (size − 1) // 2 zeros before and size // 2 after, at any stride.
        sigma_w, sigma_b, fan_in, weights: As for `Dense`.

    >>> from stablenets import Network
    >>> net = Network(1.5, layers=[Conv(3, stride=2, fan_in=True), "tanh", Conv(2, 1, "valid")])
    >>> net.sample(np.ones((2, 8, 8)), width=4, size=5, rng=0).shape
    (5, 2, 3, 3)
    """

    kernel_size: int | Shape
    stride: int | Shape = 1
    padding: str | int | Shape = "same"
    _: KW_ONLY
    sigma_w: float = 1.0
    sigma_b: float = 1.0
    fan_in: bool = False
    weights: str = "stable"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in ("kernel_size", 1), ("stride", 1), ("padding", 0):
            value = getattr(self, name)
            if name != "padding" or not isinstance(value, str):
                object.__setattr__(self, name, _sizes(name, value, least))
            elif value not in ("same", "valid"):
                raise ValueError(f'padding must be "same", "valid" or a number, not {value!r}')

    def trace(self, signal: Signal) -> Signal:
        if not signal.spatial:
            raise ValueError("its input has no positions: a convolution cannot follow a vector")
        return super().trace(signal)

    def taps(self, shape: Shape) -> Indices:
        size, stride = self._for_each("kernel_size", shape), self._for_each("stride", shape)
        if self.padding == "same":
            zeros = tuple(((length - 1) // 2, length // 2) for length in size)
        else:
            sides = (
                (0,) * len(shape) if self.padding == "valid" else self._for_each("padding", shape)
            )
            zeros = tuple(zip(sides, sides, strict=True))
        return _windows(shape, size, stride, zeros)

    def input_layout(self, input_shape: Shape) -> Shape:
        dimensions = len(self.kernel_size) if isinstance(self.kernel_size, tuple) else 2
        return input_shape if len(input_shape) > dimensions else (1, *input_shape)

    def weight_shape(self, channels: int, shape: Shape) -> Shape:
        return (channels, *self._for_each("kernel_size", shape))

    def _for_each(self, name: str, shape: Shape) -> Shape:
        value = getattr(self, name)
        sizes = value if isinstance(value, tuple) else (value,) * len(shape)
        if len(sizes) != len(shape):
            raise ValueError(f"{name} {value} does not fit positions of shape {shape}")
        return sizes


def _sizes(name: str, value: Any, least: int) -> int | Shape:
    if not isinstance(value, tuple | list):
        return whole_number(name, value, least, MAX_KERNEL_SIZE)
    if len(value) not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, not {value!r}")
    return tuple(whole_number(name, size, least, MAX_KERNEL_SIZE) for size in value)


@lru_cache(maxsize=64)
def _windows(shape: Shape, size: Shape, stride: Shape, zeros: tuple[Shape, ...]) -> Indices:
    positions = np.pad(np.arange(math.prod(shape)).reshape(shape), zeros, constant_values=-1)
    if any(np.greater(size, positions.shape)):
        raise ValueError(f"a kernel of size {size} does not fit positions of shape {shape}")
    windows = sliding_window_view(positions, size)[tuple(slice(0, None, s) for s in stride)]
    whole_number("kernel size × positions", windows.size, 1, 100_000_000)
    return np.moveaxis(windows.reshape(*windows.shape[: len(shape)], -1), -1, 0)

"""What a layer is: a check of what reaches it, a finite step and a limit step.

A unit (or channel) has a value for each of the k inputs and each position. The units of a vector
have no positions, so their shape is ().
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats

if TYPE_CHECKING:
    from stablenets.layers.activations import Activation
    from stablenets.layers.weighted import Weighted

Shape = tuple[int, ...]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Sum:
    """A weighted layer at its place in a network."""

    layer: "Weighted"
    name: str  # for errors, such as "layer 3 (Dense)"
    linear: bool  # its terms grow as fast as the stable units before them
    read_shape: Shape  # of the positions that it reads
    taps: int  # weights for each unit that it reads
    shape: Shape  # of the positions that it writes


@dataclass(frozen=True)
class Signal:
    """What is known of the units at some point of a network, without drawing any."""

    alpha: float
    shape: Shape | None  # of the positions; None until there are inputs
    spatial: bool  # the positions are still a grid
    growth: float = 1.0  # of the activations since the last weighted layer
    summed: bool = False  # the units come straight from a weighted layer
    sums: tuple[Sum, ...] = ()  # the weighted layers so far
    place: str = ""  # of the current layer: "2", or "2.1" inside a Residual


class Weights(Protocol):
    """The source of a finite network's weights."""

    def weighted_sum(self, terms: Floats) -> Floats:
        """The next weighted layer's units. The last axis of `terms`, taps × units, is summed."""


class Law(Protocol):
    """The law of one unit in the limit. The units of a layer are independent copies of it."""

    @property
    def shape(self) -> Shape:
        """The shape of the unit's positions."""

    def activated(self, activation: "Activation") -> Self:
        """The law of φ(unit)."""

    def mixed(self, matrix: Floats) -> Self:
        """The law of `unit @ matrix`. The matrix is flat positions × the new shape."""

    def weighted_sum(self, layer: "Weighted", taps: Indices) -> Self:
        """The stable law of `layer`'s sum over many copies of the unit."""

    def plus(self, branch: Self) -> Self:
        """The law of the sum of two independent stable units."""


AnyLaw = TypeVar("AnyLaw", bound=Law)


class Layer(ABC):
    """One step of a network. Subclass it to add a layer.

    >>> from stablenets import Network
    >>> from stablenets.layers import Dense
    >>> class Skip(Layer):
    ...     def trace(self, signal): return signal
    ...     def finite(self, units, weights): return units
    ...     def limit(self, law): return law
    >>> Network(1.5, layers=[Dense(), "tanh", Skip(), Dense()]).depth
    2
    """

    @abstractmethod
    def trace(self, signal: Signal) -> Signal:
        """What is known after this layer. A ValueError if it does not fit `signal`."""

    @abstractmethod
    def finite(self, units: Floats, weights: Weights) -> Floats:
        """The next units. Both arrays are networks × k × positions… × units."""

    @abstractmethod
    def limit(self, law: AnyLaw) -> AnyLaw:
        """The next law."""

    def name_at(self, place: str) -> str:
        """How an error refers to this layer."""
        return f"layer {place} ({type(self).__name__})"


class LayerError(ValueError):
    """An error that already names its layer."""


def traced(layer: Layer, place: str, signal: Signal) -> Signal:
    """`layer.trace`, with the layer named in any error."""
    try:
        return replace(layer.trace(replace(signal, place=place)), place=signal.place)
    except LayerError:
        raise
    except ValueError as error:
        raise LayerError(f"{layer.name_at(place)}: {error}") from None


def finite_through(layers: Sequence[Layer], units: Floats, weights: Weights) -> Floats:
    for layer in layers:
        units = layer.finite(units, weights)
    return units


def limit_through(layers: Sequence[Layer], law: AnyLaw) -> AnyLaw:
    for layer in layers:
        law = layer.limit(law)
    return law

"""A skip connection around a list of layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stablenets.layers.activations import as_layers
from stablenets.layers.layer import (
    AnyLaw,
    Layer,
    Signal,
    Weights,
    finite_through,
    limit_through,
    traced,
)
from stablenets.numerics.arguments import Floats


@dataclass(frozen=True)
class Residual(Layer):
    """f + branch(f). It follows a weighted layer or another `Residual`, and keeps their width.

    Args:
        layers: The branch. It ends in a weighted layer and keeps the shape of f.

    >>> from stablenets import Network
    >>> from stablenets.layers import Dense
    >>> block = Residual(["tanh", Dense(sigma_w=0.5)])
    >>> Network(1.5, layers=[Dense(), block, block, "tanh", Dense()]).depth
    4
    """

    layers: Sequence[Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", as_layers(self.layers))

    def trace(self, signal: Signal) -> Signal:
        if not signal.summed:
            raise ValueError(
                "it must come straight after a weighted layer or a Residual, so that the sum is "
                "stable; move the activation into its branch"
            )
        branch = signal
        for number, layer in enumerate(self.layers, 1):
            branch = traced(layer, f"{signal.place}.{number}", branch)
        if not branch.summed or branch.sums == signal.sums:
            raise ValueError("its branch must end in a weighted layer, so that the sum is stable")
        if (branch.shape, branch.spatial) != (signal.shape, signal.spatial):
            raise ValueError("its branch must keep the shape of the positions")
        return branch

    def finite(self, units: Floats, weights: Weights) -> Floats:
        branch = finite_through(self.layers, units, weights)
        return units[..., : branch.shape[-1]] + branch  # an output layer has fewer units

    def limit(self, law: AnyLaw) -> AnyLaw:
        # One unit has no effect on an infinite sum, so it is independent of its branch.
        return law.plus(limit_through(self.layers, law))

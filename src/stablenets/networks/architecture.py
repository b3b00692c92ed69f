"""What a finite network and its limit have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from stablenets.layers.activations import Activation, as_activation
from stablenets.numerics.arguments import (
    Floats,
    finite_array,
    real_number,
    stability_index,
    whole_number,
)

MAX_DEPTH = 1_000
MAX_INPUTS = 10_000
MAX_DIMENSION = 1_000_000


@dataclass(init=False)
class Architecture:
    """Weights are iid St(alpha, sigma_w) and biases iid St(alpha, sigma_b).

    Depth 2 is one hidden layer.
    """

    alpha: float
    depth: int
    sigma_w: float
    sigma_b: float
    activation: Activation

    def __init__(
        self,
        alpha: float,
        depth: int,
        sigma_w: float = 1.0,
        sigma_b: float = 1.0,
        activation: str | Activation | Callable[[Floats], Floats] = "tanh",
    ) -> None:
        self.alpha = stability_index(alpha)
        self.depth = whole_number("depth", depth, 1, MAX_DEPTH)
        self.sigma_w = real_number("sigma_w", sigma_w, 0)
        self.sigma_b = real_number("sigma_b", sigma_b, 0)
        self.activation = as_activation(activation)

    @property
    def needs_log_scaling(self) -> bool:
        """Whether hidden sums are scaled by (n log n)^(−1/α), in place of n^(−1/α)."""
        return self.activation.linear and self.alpha < 2


def checked_inputs(x: ArrayLike, name: str = "x") -> Floats:
    """The k × I array of inputs. A flat list is k inputs of dimension 1."""
    inputs = finite_array(name, x)
    if inputs.ndim > 2 or inputs.size == 0:
        raise ValueError(f"{name} must be a k × I array of inputs, not of shape {inputs.shape}")
    if inputs.ndim < 2:
        inputs = inputs.reshape(-1, 1)
    if len(inputs) > MAX_INPUTS or inputs.shape[1] > MAX_DIMENSION:
        raise ValueError(
            f"{name} may hold {MAX_INPUTS:,} inputs of dimension {MAX_DIMENSION:,} at most, "
            f"not {len(inputs):,} of dimension {inputs.shape[1]:,}"
        )
    return inputs

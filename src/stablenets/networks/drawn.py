"""One finite network, with its weights kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stablenets.layers.layer import Shape, finite_through
from stablenets.networks.architecture import MAX_WIDTH, Architecture, Width, checked_inputs
from stablenets.numerics.arguments import Floats, Seed, whole_number
from stablenets.numerics.streams import draw_key
from stablenets.numerics.threads import one_blas_thread
from stablenets.sums.laws import STABLE, WEIGHT_LAWS
from stablenets.sums.weighted_sum import standard_weights

MAX_WEIGHTS = 500_000_000  # 4 GB
_BATCH_MULTIPLY_ADDS = 2**28


@dataclass(frozen=True, eq=False, repr=False)
class DrawnNetwork:
    """A network as a function. `Network.draw` makes it.

    Attributes:
        weights: An array for each Dense and Conv in order, those inside a Residual too. The width's
            scaling is included, and the shapes are PyTorch's: out × in, or out × in × kernel….
        biases: A vector for each of them.

    >>> from stablenets import Network
    >>> f = Network(1.5, depth=2).draw(3, width=10, rng=0)
    >>> (w1, w2), (b1, b2), x = f.weights, f.biases, np.ones((1, 3))
    >>> np.allclose(f(x), np.tanh(x @ w1.T + b1) @ w2.T + b2)
    True
    """

    architecture: Architecture
    layout: Shape  # of one input: channels × positions…
    units: int | None
    weights: list[Floats]
    biases: list[Floats]

    def __repr__(self) -> str:
        return f"DrawnNetwork(weights of shapes {[array.shape for array in self.weights]})"

    @one_blas_thread()
    def __call__(self, x: ArrayLike) -> Floats:
        """The output at the k inputs `x`: k values, or k × units. Any positions come last."""
        net, inputs = self.architecture, checked_inputs(x, most=None)
        if net.layout(inputs.shape[1:]) != self.layout:
            raise ValueError(f"x must hold inputs of shape {self.layout}, not {inputs.shape[1:]}")
        positions = np.prod(self.layout[1:], dtype=int)
        cost = sum(array.size for array in self.weights) * positions
        step = max(_BATCH_MULTIPLY_ADDS // cost, 1 if positions > 1 else 64)
        # PyTorch orders a unit's weights by channel and then by tap; the terms are the other way.
        matrices = [
            array.reshape(len(array), -1, one.taps).swapaxes(1, 2).reshape(len(array), -1)
            for array, one in zip(self.weights, net.check(inputs.shape[1:]), strict=True)
        ]
        parts = []
        for start in range(0, len(inputs), step):
            kept = _Kept(zip(matrices, self.biases, strict=True))
            parts.append(
                finite_through(net.layers, net.arranged(inputs[start : start + step])[None], kept)[
                    0
                ]
            )
        outputs = np.concatenate(parts)
        if np.isnan(outputs).any():
            raise ValueError("the output is not a number: x is too large for float64")
        return outputs[..., 0] if self.units is None else np.moveaxis(outputs, -1, 1)


@dataclass
class _Kept:
    """The stored weights and biases, handed out in order."""

    arrays: Iterator[tuple[Floats, Floats]]

    def weighted_sum(self, terms: Floats) -> Floats:
        weights, biases = next(self.arrays)
        sums = terms.reshape(-1, terms.shape[-1]) @ weights.T + biases
        return sums.reshape(*terms.shape[:-1], -1)


def draw_network(
    net: Architecture, input_shape: int | Sequence[int], width: Width, rng: Seed, units: int | None
) -> DrawnNetwork:
    """See `Network.draw`."""
    layout, sums, key = net.layout(input_shape), net.check(input_shape), draw_key(rng)
    most = net.widths(width)[-1] if net.blocks[-1].keeps_width else MAX_WIDTH
    outputs = 1 if units is None else whole_number("units", units, 1, most)
    counts = [layout[0], *net.widths(width)[:-1], outputs]
    size = sum(counts[n] * one.taps * counts[n + 1] for n, one in enumerate(sums))
    whole_number("the number of weights", size, 1, MAX_WEIGHTS)
    weights, biases = [], []
    for number, one in enumerate(sums):
        layer, read, made = one.layer, counts[number], counts[number + 1]
        shape = (made, *layer.weight_shape(read, one.read_shape))
        law = WEIGHT_LAWS.index(layer.weights)
        factor = layer.sigma_w * net.term_mass(one, read, first=number == 0) ** (1 / net.alpha)
        with np.errstate(all="ignore"):
            weights.append(standard_weights(net.alpha, law, shape, key, 2 * number))
            weights[-1] *= factor
            biases.append(
                layer.sigma_b * standard_weights(net.alpha, STABLE, (made,), key, 2 * number + 1)
            )
        if not (np.isfinite(weights[-1]).all() and np.isfinite(biases[-1]).all()):
            raise ValueError(f"{one.name}: at alpha = {net.alpha:g} its weights overflow float64")
    return DrawnNetwork(net, layout, units, weights, biases)

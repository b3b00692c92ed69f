"""The two ways from channels with positions to a vector."""

import math
from dataclasses import dataclass, replace

import numpy as np

from stablenets.layers.layer import AnyLaw, Layer, Signal, Weights
from stablenets.numerics.arguments import Floats


@dataclass(frozen=True)
class Flatten(Layer):
    """Let the next `Dense` give each position of each channel a weight of its own.

    >>> from stablenets import Network
    >>> from stablenets.layers import Conv, Dense
    >>> net = Network(1.5, layers=[Conv(3), "tanh", Flatten(), Dense(fan_in=True)])
    >>> net.draw((8, 8), width=5, rng=0).weights[1].shape
    (1, 320)
    """

    def trace(self, signal: Signal) -> Signal:
        return replace(signal, spatial=False, summed=signal.summed and not signal.spatial)

    # Dense reads every position wherever it lies, so no value has to move.
    def finite(self, units: Floats, weights: Weights) -> Floats:
        return units

    def limit(self, law: AnyLaw) -> AnyLaw:
        return law


@dataclass(frozen=True)
class GlobalAvgPool(Layer):
    """Replace each channel by its mean over the positions.

    >>> from stablenets import Network
    >>> from stablenets.layers import Conv, Dense
    >>> net = Network(1.5, layers=[Conv(3), "tanh", GlobalAvgPool(), Dense()])
    >>> net.draw((8, 8), width=5, rng=0).weights[1].shape
    (1, 5)
    """

    def trace(self, signal: Signal) -> Signal:
        if not signal.spatial:
            raise ValueError("its input has no positions to average over")
        shape = None if signal.shape is None else ()
        return replace(signal, shape=shape, spatial=False, summed=False)

    def finite(self, units: Floats, weights: Weights) -> Floats:
        return units.mean(axis=tuple(range(2, units.ndim - 1)))

    def limit(self, law: AnyLaw) -> AnyLaw:
        positions = math.prod(law.shape)
        return law.mixed(np.full(positions, 1 / positions))

"""The limit at one or two inputs, against which networks and cheaper methods are measured."""

import math
from collections.abc import Sequence

import numpy as np

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

_VALUES = 2**16  # points × positions
_LEAST_POINTS = 4_096


def accurate_limits(
    network: Architecture, x: Floats, depths: Sequence[int], rng: np.random.Generator
) -> dict[int, SpectralMeasure]:
    """The default limit at each depth.

    Where no quadrature applies, the default refuses an error of a few percent. A comparison can
    still be made there, so it gets importance sampling with a fixed number of points.
    """
    layers = limit_layers(network, x, rng=rng)
    try:
        for depth in depths:
            _ = layers[depth - 1].atoms  # they are computed, or refused, on first use
    except ValueError:
        positions = max(map(math.prod, network.output_shapes(x.shape[1:])))
        layers = limit_layers(
            network, x, "importance", max(_VALUES // positions, _LEAST_POINTS), rng
        )
    return {depth: layers[depth - 1] for depth in depths}

"""The limit's spectral measure, layer by layer. For a stack of Dense layers:

ψ¹(t) = |σ_b t·1|^α + Σ_j |σ_w t·x_j|^α
ψˡ(t) = |σ_b t·1|^α + E |σ_w t·φ(f)|^α,   f ~ the limit at layer l − 1
"""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from stablenets.layers.layer import Indices, Sum
from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.networks.limits.kernel.covariance import Kernel, NoKernel
from stablenets.networks.limits.kernel.kernel_limit import KernelLimit
from stablenets.networks.limits.methods import check_method
from stablenets.networks.limits.on_demand import ImportanceLimit
from stablenets.networks.limits.reruns import Runs
from stablenets.networks.limits.subsets import Subsets
from stablenets.numerics.arguments import Floats, Seed, generator
from stablenets.spectral.measure import SpectralMeasure

_MOST_EXACT_VALUES = 20_000_000  # in the atoms of a convolution with linear growth


def limit_layers(
    architecture: Architecture,
    x: ArrayLike,
    method: str | None = None,
    points: int | None = None,
    rng: Seed = None,
) -> Sequence[SpectralMeasure]:
    """The limit at every depth.

    Args:
        architecture: A `Network`.
        x, method, points, rng: As for `Network.limit`.

    Returns:
        A measure for each weighted layer or Residual. Where it has positions, the measure's
        coordinates are k × positions, flattened. The first layer and the n log n limit need no
        approximation, so their method is "exact".

    >>> from stablenets import Network
    >>> [layer.method for layer in limit_layers(Network(1.5, depth=2), [0, 1, 2])]
    ['exact', 'importance']
    """
    net, (inputs, columns) = architecture, _distinct_rows(checked_inputs(x))
    sums = net.check(inputs.shape[1:])
    for one in sums:
        if one.linear and not net.log_scaling:
            raise ValueError(
                f"{one.name} has no limit with log_scaling=False: its terms grow linearly, "
                "so it diverges as (log n)^(1/α)"
            )
    chosen, points = check_method(method, len(inputs), net.alpha, points, len(sums), sums[0].shape)
    seed = tuple(generator(rng).integers(1 << 63, size=2).tolist())
    if points or chosen == "quadrature":
        return Runs(net, inputs, columns, chosen, points, seed).layers()

    if chosen == "kernel" and sums[0].shape:
        try:
            Kernel(net, inputs[:1], net.depth)
        except NoKernel:
            if method:
                raise ValueError(
                    "method 'kernel' cannot follow an activation, a pooling and another activation"
                ) from None
            chosen = "importance"
    exact = Runs(net, inputs, columns, "mc", 1, seed).measures()  # it is stopped before it samples
    layers = list(islice(exact, _exact_depth(net, sums, inputs)))
    lazy, subsets = (
        KernelLimit if chosen == "kernel" else ImportanceLimit,
        Subsets(net, inputs, seed),
    )
    positions = [math.prod(shape) for shape in net.output_shapes(inputs.shape[1:])]
    return layers + [
        lazy(subsets, columns, depth + 1, positions[depth])
        for depth in range(len(layers), net.depth)
    ]


def _exact_depth(net: Architecture, sums: Sequence[Sum], inputs: Floats) -> int:
    """How deep the atoms are exact, and few enough to list."""
    atoms = net.layout(inputs.shape[1:])[0]
    for depth, block in enumerate(net.blocks):
        for number in block.sums:
            one = sums[number]
            if number and not one.linear:
                return depth
            if one.read_shape:  # without positions, parallel atoms merge
                atoms = atoms * one.taps * (2 if number else 1) + 1
                if atoms * len(inputs) * math.prod(one.shape) > _MOST_EXACT_VALUES:
                    return depth
    return net.depth


def _distinct_rows(inputs: Floats) -> tuple[Floats, Indices]:
    """The distinct inputs in their order, and where each input is found among them."""
    places: dict[bytes, int] = {}
    columns = np.array([places.setdefault((row + 0.0).tobytes(), len(places)) for row in inputs])
    return inputs[np.unique(columns, return_index=True)[1]], columns

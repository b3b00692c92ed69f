"""Networks and their limits as random functions, along a line through the two inputs."""

from collections.abc import Sequence

import numpy as np

from stablenets.experiments.projections import ROUNDING
from stablenets.experiments.studies.budgets import path_method
from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats

_DRAWS = 3


def _rescaled(path: Floats, positions: Floats) -> Floats:
    """Levels and sizes are so heavy-tailed that one path would otherwise flatten all the others."""
    shape = path - path[np.abs(positions).argmin()]
    size = np.abs(shape).max()
    return shape / size if size > ROUNDING * np.abs(path).max() else np.full(len(path), np.nan)


def path_rows(setting: Setting, depths: Sequence[int], width: int, count: int) -> Rows:
    """`position` is 0 at the first input and 1 at the second."""
    depths, (first, second) = setting.depths(depths), setting.pair()
    positions = np.linspace(-1.5, 2.5, count)
    x = first + np.multiply.outer(positions, second - first)
    networks = FiniteNetworks(setting.network(max(depths)), x, width, setting.rng("paths"))
    finite, rng = networks.outputs(range(_DRAWS), depths), setting.rng("limit paths")
    network = setting.limiting_network(max(depths))
    limits = limit_layers(network, x, *path_method(setting.alpha), rng)
    for depth, of_network in zip(depths, finite[:, :, 0], strict=True):
        of_limit = limits[depth - 1].sample(_DRAWS, setting.rng("limit paths", depth))
        for source, paths in ("network", of_network), ("limit", of_limit):
            for draw, path in enumerate(paths):
                labels = {"alpha": setting.alpha, "depth": depth, "source": source, "draw": draw}
                for at, value, shape in zip(
                    positions, path, _rescaled(path, positions), strict=True
                ):
                    yield labels | {"position": at, "value": value, "rescaled": shape}

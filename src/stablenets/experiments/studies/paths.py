"""Networks and their limits as random functions, along a line through the two inputs."""

from collections.abc import Sequence

import numpy as np

from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.networks.limits.recursion import limit_layers

_DRAWS = 3
_POINTS = 4_096


def path_rows(setting: Setting, depths: Sequence[int], width: int, count: int) -> Rows:
    """`position` is 0 at the first input and 1 at the second."""
    first, second = setting.pair()
    positions = np.linspace(-1.5, 2.5, count)
    x = first + positions[:, None] * (second - first)
    network = setting.network(max(depths))
    finite = FiniteNetworks(network, x, width, setting.rng("paths")).outputs(range(_DRAWS), depths)
    limits = limit_layers(network, x, "qmc", _POINTS, setting.rng("limit paths"))
    for depth, of_network in zip(depths, finite[:, :, 0], strict=True):
        of_limit = limits[depth - 1].sample(_DRAWS, setting.rng("limit paths", depth))
        for source, paths in ("network", of_network), ("limit", of_limit):
            for (draw, place), value in np.ndenumerate(paths):
                labels = {"alpha": setting.alpha, "depth": depth, "source": source, "draw": draw}
                yield labels | {"position": positions[place], "value": value}

"""Monte Carlo against quasi-Monte Carlo: error and time as the number of points grows."""

import time
from collections.abc import Sequence
from itertools import product

import numpy as np

from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.limits.recursion import limit_layers

_METHODS = ("mc", "qmc")
_PROJECTIONS = {"first": [1, 0], "difference": [1, -1]}


def error_rows(setting: Setting, depths: Sequence[int], sizes: Sequence[int], repeats: int) -> Rows:
    """The RMS relative error of the limit's scales, against the most accurate method's."""
    network, x = setting.network(max(depths)), setting.pair()

    def scales(*options: object) -> np.ndarray:
        layers = limit_layers(network, x, *options)  # type: ignore[arg-type]
        return np.array([layers[depth - 1].scale(list(_PROJECTIONS.values())) for depth in depths])

    accurate = scales(None, None, setting.rng("reference"))
    for method, points in product(_METHODS, sorted(sizes)):
        rng = setting.rng("points", method, points)
        errors = [scales(method, points, rng) - accurate for _ in range(repeats)]
        relative = np.sqrt(np.square(errors).mean(axis=0)) / np.where(
            accurate > 0, accurate, np.nan
        )
        for (row, column), error in np.ndenumerate(relative):
            yield {
                "alpha": setting.alpha,
                "depth": depths[row],
                "projection": list(_PROJECTIONS)[column],
                "method": method,
                "points": points,
                "rms_error": error,
            }


def time_rows(setting: Setting, depths: Sequence[int], sizes: Sequence[int]) -> Rows:
    """CPU seconds for one recursion: the best of three, which leaves out compilation."""
    depth = max(depths)
    network, x = setting.network(depth), setting.pair()
    for method, points in product(_METHODS, sorted(sizes)):
        clock = [time.process_time()]
        for _ in range(3):
            limit_layers(network, x, method, points, rng=0)
            clock.append(time.process_time())
        labels = {"alpha": setting.alpha, "depth": depth, "method": method, "points": points}
        yield labels | {"seconds": np.diff(clock).min()}

"""Monte Carlo against quasi-Monte Carlo: error and time as the number of points grows."""

import time
from collections.abc import Sequence
from itertools import product

import numpy as np

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.projections import PROJECTIONS, STUDIED, is_resolved
from stablenets.experiments.studies.setting import Row, Setting
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats

_METHODS = ("mc", "qmc")


def point_tables(
    setting: Setting, depths: Sequence[int], sizes: Sequence[int], repeats: int
) -> tuple[list[Row], list[Row]]:
    """The rows of study_points and study_points_time, which come from the same recursions.

    The error is that of the limit's scales, relative to the most accurate method's. The time is
    that of the quickest repeat.
    """
    depths = setting.depths(depths)
    network, x = setting.limiting_network(max(depths)), setting.pair()
    directions = np.array([PROJECTIONS[name].direction() for name in STUDIED])

    def scales(method: str, points: int, rng: np.random.Generator) -> tuple[Floats, float]:
        start = time.process_time()
        layers = limit_layers(network, x, method, points, rng)
        seconds = time.process_time() - start
        return np.array([layers[depth - 1].scale(directions) for depth in depths]), seconds

    reference = accurate_limits(network, x, depths, setting.rng("reference"))
    accurate = np.full((len(depths), len(directions)), np.nan)
    for (row, column), _ in np.ndenumerate(accurate):
        limit, t = reference[depths[row]], directions[column]
        if (scale := float(limit.scale(t))) and is_resolved(scale, limit.scale(np.eye(2)), t):
            accurate[row, column] = scale

    errors, times = [], []
    for method, points in product(_METHODS, sorted(sizes)):
        scales(method, 4, setting.rng("warming up"))  # so that no repeat includes compilation
        rng = setting.rng("points", method, points)
        found, seconds = zip(*(scales(method, points, rng) for _ in range(repeats)), strict=True)
        own = {"method": method, "points": points}
        times.append({"alpha": setting.alpha, "depth": max(depths), **own, "seconds": min(seconds)})
        rms = np.sqrt(np.square(np.array(found) / accurate - 1).mean(axis=0))
        for (row, column), error in np.ndenumerate(rms):
            labels = {"alpha": setting.alpha, "depth": depths[row], "projection": STUDIED[column]}
            errors.append(labels | own | {"rms_error": error})
    return errors, times

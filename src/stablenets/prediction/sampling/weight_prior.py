"""The standard symmetric stable law of a hidden weight, for compiled code."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stablenets import stable
from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import inlined

_NODES_PER_UNIT = 512
_REACH = 24  # of asinh(weight). Beyond it the log density is a straight line.


class WeightPrior(NamedTuple):
    alpha: float
    table: Floats  # the log density of asinh(weight), on an even grid from zero


@lru_cache(maxsize=16)
def weight_prior(alpha: float) -> WeightPrior:
    nodes = np.arange(_REACH * _NODES_PER_UNIT + 1) / _NODES_PER_UNIT
    return WeightPrior(alpha, stable.logpdf(np.sinh(nodes), alpha) + np.log(np.cosh(nodes)))


@inlined
def asinh_log_density(table: Floats, position: float) -> tuple[float, float]:
    """The log density of asinh(weight) at `position`, and its slope."""
    place = abs(position) * _NODES_PER_UNIT
    node = int(place) if place < len(table) - 2 else len(table) - 2
    rise = table[node + 1] - table[node]
    return table[node] + (place - node) * rise, rise * math.copysign(_NODES_PER_UNIT, position)


@inlined
def log_density(table: Floats, weight: float) -> float:
    root = math.sqrt(1 + weight * weight)
    return asinh_log_density(table, math.log(abs(weight) + root))[0] - math.log(root)


@inlined
def draw_weight(alpha: float, rng: np.random.Generator) -> float:
    angle = math.pi * (rng.random() - 0.5)
    if alpha == 1:
        return math.tan(angle)
    lean = math.cos((1 - alpha) * angle) / (rng.standard_exponential() * math.cos(angle))
    return math.sin(alpha * angle) / math.cos(angle) * lean ** (1 / alpha - 1)

"""Newton's method for a log-likelihood of a few parameters, on finite differences."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from stablenets.numerics.arguments import Floats

Objective = Callable[[Floats], Floats]  # rows of parameters to their log-likelihoods

MOST_STEPS = 60


@dataclass(frozen=True)
class Climb:
    point: Floats
    value: float
    information: Floats  # minus the Hessian
    spacing: Floats  # suits finite differences here
    converged: bool


@cache
def _stencil(size: int) -> tuple[Floats, np.ndarray, tuple[np.ndarray, ...]]:
    """The moves to evaluate, how to put their values back in order, and the pairs of axes.

    That order is: none, up each axis, down each, up each pair. They are evaluated sorted, since
    the density is quicker for successive points of one α and β.
    """
    axes, pairs = np.eye(size), np.triu_indices(size, 1)
    moves = np.concatenate([np.zeros((1, size)), axes, -axes, axes[pairs[0]] + axes[pairs[1]]])
    order = np.lexsort(moves.T[::-1])
    return moves[order], np.argsort(order), pairs


def _derivatives(f: Objective, point: Floats, spacing: Floats) -> tuple[float, Floats, Floats]:
    size = len(point)
    moves, back, (i, j) = _stencil(size)
    values = f(point + moves * spacing)[back]
    with np.errstate(invalid="ignore"):
        rises = values[1:] - values[0]
        up, down, corners = rises[:size], rises[size : 2 * size], rises[2 * size :]
        hessian = np.diag(up + down)
        hessian[i, j] = hessian[j, i] = corners - up[i] - up[j]
        return values[0], (up - down) / (2 * spacing), -hessian / (spacing[:, None] * spacing)


def climb(
    f: Objective,
    point: Floats,
    units: Floats,
    n: float,
    tolerance: float,
    strayed: Callable[[Floats], bool] = lambda point: False,
) -> Climb:
    """Ascend until a step would gain less than `tolerance`, or the point has `strayed`.

    `units` are changes of the parameters that alter the law thoroughly; n is the sample size.
    """
    noise = 1e-12 * n
    fraction = min(3e-4 * np.sqrt(n), 0.1)  # of a standard error: the finite differences' spacing
    spacing = fraction / np.sqrt(n) * units
    value, information = -np.inf, np.full((len(point), len(point)), np.nan)
    if len(point) == 0:
        return Climb(point, f(point[None])[0], information, spacing, True)
    for _ in range(MOST_STEPS):
        value, gradient, information = _derivatives(f, point, spacing)
        if not np.isfinite(value):
            break
        if not np.isfinite(information).all():  # the edge of the support is near
            spacing = spacing / 10
            continue
        # In `reach`, no parameter has a curvature above 1.
        reach = 1 / np.sqrt(np.abs(np.diag(information)) + 1 / units**2)
        too_wide = (spacing > 10 * fraction * reach).any()
        spacing = np.clip(fraction * reach, spacing / 100, 1e-2 * units)
        curvatures, axes = np.linalg.eigh(information * np.outer(reach, reach))
        slopes = (gradient * reach) @ axes
        moves = slopes / np.maximum(np.abs(curvatures), 1e-7)
        saddle = curvatures < -1e-3
        moves[saddle] = np.copysign(np.maximum(np.abs(moves), 0.5), slopes)[saddle]
        step = reach * (axes @ moves)
        gain = slopes @ moves / 2
        small = gain < tolerance and not saddle.any()
        step /= max(1, np.abs(step / units).max() / 0.7)
        for halvings in range(25):
            trial = f((point + step)[None])[0]
            if trial > value - noise:
                point, value, gained = point + step, trial, trial - value
                break
            step = step / (2 if halvings < 2 else 4)
        else:
            gained = 0.0
        if not too_wide and (small or (gained < noise and gain < 1e-2)):
            return Climb(point, value, information, spacing, True)
        if strayed(point) or (gained <= 0 and not too_wide):
            break
    return Climb(point, value, information, spacing, False)

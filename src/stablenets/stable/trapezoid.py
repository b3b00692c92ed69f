"""Where the trapezoidal rule on Zolotarev's integrals starts, how it steps, and when it ends."""

import math

import numpy as np

from stablenets.numerics.compiling import inlined
from stablenets.stable.integrand import Side

NEGLIGIBLE = 1e-13  # a walk ends when what is left is at most this share of its sum
RIPPLE = 2e-7  # between the even and the odd nodes; the error of their sum is about its square
STEEP = 100.0  # from this slope of log g, rounding in g is cancelled by normalising the weights
POINT_MASS = 1e6  # from this slope, the peak is one point, to a relative 1 / slope²
FARTHEST = 600  # of t
MOST_HALVINGS = 6


@inlined
def peak_level(least_g: float, offset: float) -> float:
    """−γ is the mean of log g under the weight, which makes the one-point rule second order."""
    return math.log(least_g + math.exp(-np.euler_gamma)) - offset


@inlined
def is_at_peak(miss: float, slope: float) -> bool:
    """Whether a node whose level misses the peak's by so much is near enough to start from."""
    return abs(miss) < 0.3 * min(slope, 1.0) and slope < POINT_MASS


@inlined
def first_step(side: Side, peak_slope: float) -> float:
    """Near a light tail g has a plateau, whose edge needs a finer step than the peak may show."""
    step = 0.25 if side.alpha < 0.35 and side.other_length > 0.5 else 0.125
    while step * peak_slope > 0.25:
        step /= 2
    return step


@inlined
def is_smooth(density: float, ripple: float, ripple_moment: float, step: float) -> bool:
    """The ripple is the error of a step twice as long.

    It oscillates with y, and where it happens to vanish its moment does not.
    """
    return abs(ripple) + abs(ripple_moment) / (6 * step) <= RIPPLE * density

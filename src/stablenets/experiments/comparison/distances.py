"""Distances that need no moments, each with the level that sampling noise alone reaches."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.law import cdf

FALSE_ALARM_RATE = 0.05


def ks_noise(*sizes: int, rate: float = FALSE_ALARM_RATE) -> float:
    """The Kolmogorov–Smirnov distance that one or two samples of one law exceed at this rate."""
    return math.sqrt(math.log(2 / rate) / 2 * sum(1 / size for size in sizes))


def ks_between(first: Floats, second: Floats) -> float:
    """The largest gap between two samples' distribution functions."""
    first, second = np.sort(first), np.sort(second)
    gaps = [
        np.searchsorted(first, at, "right") / len(first)
        - np.searchsorted(second, at, "right") / len(second)
        for at in (first, second)
    ]
    return float(max(np.abs(gap).max() for gap in gaps))


def ks_to_stable(sample: Floats, alpha: float, scale: float) -> float:
    """The largest gap between a sample's distribution function and that of St(alpha, scale)."""
    if scale == 0:
        return float(max(np.mean(sample < 0), np.mean(sample > 0)))
    gaps = cdf(np.sort(sample), alpha, scale=scale) - np.arange(len(sample)) / len(sample)
    return float(max(gaps.max(), 1 / len(sample) - gaps.min()))

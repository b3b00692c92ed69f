"""Checks of arguments. Each returns the clean value or raises a ValueError that names it."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Seed = int | np.random.SeedSequence | np.random.Generator | None


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must lie in [{low:g}, {high:g}], not {value!r}")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An integer in [low, high]; 1e5 counts as one."""
    if not real_number(name, value).is_integer() or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def stability_index(value: Any) -> float:
    """An α in (0, 2]."""
    if not 0 < real_number("alpha", value) <= 2:
        raise ValueError(f"alpha must lie in (0, 2], not {value!r}")
    return float(value)


def real_array(name: str, value: Any) -> Floats:
    """A rectangular float64 array. It may hold NaN and infinities."""
    try:
        return np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be real numbers, in rows of equal length") from None


def finite_array(name: str, value: Any) -> Floats:
    """A rectangular float64 array of finite numbers."""
    array = real_array(name, value)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    return array


def generator(rng: Seed) -> np.random.Generator:
    """The NumPy Generator for an `rng` argument."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed ≥ 0 or a NumPy Generator, not {rng!r}") from None

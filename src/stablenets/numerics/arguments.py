"""Checks of arguments. Each returns the clean value or raises a ValueError that names it."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Seed = int | np.random.SeedSequence | np.random.Generator | np.random.RandomState | None


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]. An array without axes counts as one."""
    value = value[()] if isinstance(value, np.ndarray) else value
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


def size_shape(size: Any, most: int) -> tuple[int, ...]:
    """The shape that a `size` asks for: None, a count or a tuple, of at most `most` in all."""
    lengths = () if size is None else size if np.iterable(size) else (size,)
    shape = tuple(whole_number("size", length, 0, most) for length in lengths)
    whole_number("size", math.prod(shape), 0, most)
    return shape


def stability_index(value: Any) -> float:
    """An α in (0, 2]."""
    if not 0 < real_number("alpha", value) <= 2:
        raise ValueError(f"alpha must lie in (0, 2], not {value!r}")
    return float(value)


def _unboxed(objects: NDArray[np.object_]) -> Floats:
    """Python numbers, as nullable and mixed DataFrames yield them. Text is not a number."""
    kinds = set(map(type, objects.flat))
    missing = {kind for kind in kinds if kind.__name__ == "NAType"}  # of pandas
    if not all(issubclass(kind, Real | Decimal | np.bool_) for kind in kinds - missing):
        raise TypeError
    if missing:
        values = [math.nan if type(item) in missing else item for item in objects.flat]
        return np.array(values, np.float64).reshape(objects.shape)
    return objects.astype(np.float64)


def real_array(name: str, value: Any) -> Floats:
    """A rectangular float64 array. It may hold infinities, and NaN, as for a missing value."""
    try:
        array = np.asarray(value)
        array = _unboxed(array) if array.dtype == object else array
        array = array.astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be real numbers, in rows of equal length") from None
    is_masked = isinstance(value, np.ndarray) and hasattr(value, "mask")
    return np.where(value.mask, np.nan, array) if is_masked else array


def finite_array(name: str, value: Any) -> Floats:
    """A rectangular float64 array of finite numbers."""
    array = real_array(name, value)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    return array


def generator(rng: Seed) -> np.random.Generator:
    """The NumPy Generator for an `rng` argument."""
    try:
        # NumPy takes a RandomState itself only from version 2.2.
        return np.random.default_rng(getattr(rng, "_bit_generator", rng))
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed ≥ 0 or a NumPy Generator, not {rng!r}") from None

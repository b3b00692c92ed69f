"""The loops over rows, in which a chain spends its time. Rows are padded to a multiple of 16."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import polynomial
from stablenets.numerics.lanes import (
    converted,
    lane,
    load,
    magnitude,
    multiply_add,
    repeated,
    store,
    viewed,
    where_less,
    with_sign,
)

Singles = NDArray[np.float32]

WORK_PER_CALL = 10**9  # multiplications, after which compiled code returns so that Ctrl-C is seen
_EXPM1 = np.array([1 / math.factorial(n) for n in range(7, 0, -1)])
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in the low bits


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line, from which whole vectors load faster."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def padded(values: NDArray[Any], multiple: int = 16) -> NDArray[Any]:
    """A copy with zeros after the rows, which run along the last axis."""
    rows = values.shape[-1]
    result = aligned_zeros((*values.shape[:-1], rows + -rows % multiple), values.dtype)
    result[..., :rows] = values
    return result


@compiled
def tanh_in_place(values: Singles) -> None:
    """m / (m + 2) with m = expm1(2|x|), which keeps its relative accuracy near zero."""
    for start in range(0, values.size, 16):
        x = load(values, start, 16)
        twice = magnitude(x) * 2.0
        twice = where_less(twice, 20.0, twice, 20.0)
        rounded = multiply_add(twice, 1 / math.log(2), _ROUNDER)
        rest = multiply_add(rounded - _ROUNDER, -math.log(2), twice)
        power = viewed((viewed(rounded, np.uint32) << 23) + (127 << 23), np.float32)
        m = multiply_add(polynomial(_EXPM1, rest) * rest, power, power - 1.0)
        store(values, start, with_sign(m / (m + 2.0), x))


@inlined
def lane_sum(x: Any) -> float:
    low = (lane(x, 0) + lane(x, 4)) + (lane(x, 2) + lane(x, 6))
    return low + ((lane(x, 1) + lane(x, 5)) + (lane(x, 3) + lane(x, 7)))


@inlined
def _add_product(columns: Singles, offset: int, factor: Any, total: Any) -> Any:
    return multiply_add(converted(load(columns, offset, 8), np.float64), factor, total)


@compiled
def inner_products(columns: Singles, count: int, vector: Floats, out: Floats) -> None:
    """The products of `vector` with the first `count` columns, rounded up to a multiple of 8.

    Columns are stored in single precision, so that they stay in the cache. They are summed in
    double precision, because the sampler takes small differences of these sums.
    """
    rows = len(vector)
    for first in range(0, count, 8):
        a = b = c = d = e = f = g = h = repeated(0.0, 8)
        for row in range(0, rows, 8):
            factor, offset = load(vector, row, 8), first * rows + row
            a = _add_product(columns, offset, factor, a)
            b = _add_product(columns, offset + rows, factor, b)
            c = _add_product(columns, offset + 2 * rows, factor, c)
            d = _add_product(columns, offset + 3 * rows, factor, d)
            e = _add_product(columns, offset + 4 * rows, factor, e)
            f = _add_product(columns, offset + 5 * rows, factor, f)
            g = _add_product(columns, offset + 6 * rows, factor, g)
            h = _add_product(columns, offset + 7 * rows, factor, h)
        for place, total in enumerate((a, b, c, d, e, f, g, h)):
            out[first + place] = lane_sum(total)


@compiled
def weigh(column: Singles, precisions: Floats, targets: Floats, out: Floats) -> tuple[float, float]:
    """Write column × precisions, and return its products with the column and with the targets."""
    square = product = repeated(0.0, 8)
    for row in range(0, len(out), 8):
        values = converted(load(column, row, 8), np.float64)
        weighted = values * load(precisions, row, 8)
        store(out, row, weighted)
        square = multiply_add(weighted, values, square)
        product = multiply_add(weighted, load(targets, row, 8), product)
    return lane_sum(square), lane_sum(product)


@inlined
def copy(source: NDArray[Any], out: NDArray[Any]) -> None:
    """out[:] = source, which Numba does slowly."""
    for place in range(len(out)):
        out[place] = source[place]


@inlined
def add_multiple(out: Floats, factor: float, matrix: Floats, index: int) -> None:
    """out += factor × matrix[index]."""
    for start in range(0, len(out), 8):
        values = load(matrix, index * len(out) + start, 8)
        store(out, start, multiply_add(values, factor, load(out, start, 8)))


@inlined
def dot(vector: Floats, matrix: Floats, index: int) -> float:
    """vector · matrix[index]."""
    total = repeated(0.0, 8)
    for start in range(0, len(vector), 8):
        values = load(matrix, index * len(vector) + start, 8)
        total = multiply_add(values, load(vector, start, 8), total)
    return lane_sum(total)


@compiled
def combine(matrix: Floats, factors: Floats, out: Floats) -> None:
    """out = factors @ matrix."""
    width = len(out)
    for start in range(0, width - 24, 32):
        a = b = c = d = repeated(0.0, 8)
        for index in range(len(factors)):
            offset, factor = index * width + start, factors[index]
            a = multiply_add(load(matrix, offset, 8), factor, a)
            b = multiply_add(load(matrix, offset + 8, 8), factor, b)
            c = multiply_add(load(matrix, offset + 16, 8), factor, c)
            d = multiply_add(load(matrix, offset + 24, 8), factor, d)
        for place, total in enumerate((a, b, c, d)):
            store(out, start + 8 * place, total)
    for start in range(width - width % 32, width, 8):
        a = repeated(0.0, 8)
        for index in range(len(factors)):
            a = multiply_add(load(matrix, index * width + start, 8), factors[index], a)
        store(out, start, a)

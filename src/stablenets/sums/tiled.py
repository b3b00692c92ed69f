"""The hot loop. It makes weights as it uses them, a block at a time.

Sums are in double precision, so coordinates that nearly coincide keep their difference.
"""

import math
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.elementary import exp, log
from stablenets.numerics.lanes import lane, load, multiply_add, peek, repeated, store, where_less
from stablenets.numerics.streams import Key, open_stream
from stablenets.sums.orthogonal import dot, remove_along
from stablenets.sums.weights import TILE, fill_weights

_BLOCK = 320  # atoms whose weights are held at once: 40 kB, about a first-level cache


@compiled(fastmath={"reassoc"})
def _unit(values: Floats, count: int) -> float:
    """A power of two near the size of the values. Dividing by it keeps their powers in range."""
    total = 1e-300
    for place in range(count):
        total += abs(values[place])
    return math.ldexp(1.0, math.frexp(total)[1] - 1)


@inlined
def _combined_scale(sizes: Floats, count: int, alpha: float) -> float:
    """(Σ sizes^α)^(1/α) over the first `count`."""
    store(sizes, count, repeated(0.0, TILE))
    powers, unit = repeated(0.0, TILE), _unit(sizes, count)
    for start in range(0, count, TILE):
        size = load(sizes, start, TILE) * (1 / unit)
        powers = powers + where_less(size, 1e-307, size, exp(alpha * log(size)))
    total = 0.0
    for place in range(TILE):
        total += lane(powers, place)
    return unit * total ** (1 / alpha)


@inlined
def _gather(
    atoms: Floats,
    alpha: float,
    scales: Floats,
    bias: float,
    merging: bool,
    terms: Floats,
    merged: Floats,
) -> int:
    """Write the scaled atoms, then the bias, as the columns of `terms`. Returns their number."""
    k, count, merged_count = len(atoms), len(scales), 0
    for row in range(k):
        for atom in range(count):
            terms[row, atom] = scales[atom] * atoms[row, atom]
    for atom in range(count - 1 if merging else -1, -1, -1):
        row = 1
        while row < k and terms[row, atom] == terms[0, atom]:
            row += 1
        if row == k:
            merged[merged_count] = abs(terms[0, atom])
            merged_count += 1
            count -= 1
            for row in range(k):
                terms[row, atom] = terms[row, count]
    if merged_count:
        merged[merged_count] = bias
        bias = _combined_scale(merged, merged_count + 1, alpha)
    for row in range(k):
        terms[row, count] = bias
    return count + 1


@compiled(fastmath={"reassoc", "contract"})
def _triangularise(terms: Floats, count: int, factor: Floats) -> None:
    """Replace the columns of `terms` by k with the same Gram matrix, by modified Gram–Schmidt.

    Unlike a Cholesky factor of the covariance, this keeps small differences between coordinates.
    `factor` is k × k room, zero above the diagonal.
    """
    k = len(factor)
    units = np.empty(k)
    for row in range(k):
        units[row] = _unit(terms[row], count)
        inverse = 1 / units[row]
        for atom in range(count):
            terms[row, atom] *= inverse
    for pivot in range(k):
        axis = terms[pivot, :count]
        square = dot(axis, axis)
        factor[pivot, pivot] = math.sqrt(square)
        for row in range(pivot + 1, k):
            factor[row, pivot] = remove_along(terms[row, :count], axis, square) * math.sqrt(square)
    for row in range(k):
        for pivot in range(k):
            terms[row, pivot] = factor[row, pivot] * units[row]


@inlined
def _add_four_rows(
    weights: Floats, count: int, terms: Any, start: int, row: int, sums: Any
) -> None:
    """Add `count` weighted terms, from column `start` on, to four rows of a tile of sums."""
    a, b = load(sums, row * TILE, TILE), load(sums, (row + 1) * TILE, TILE)
    c, d = load(sums, (row + 2) * TILE, TILE), load(sums, (row + 3) * TILE, TILE)
    down = terms.shape[1]
    for place in range(count):
        w, at = load(weights, place * TILE, TILE), row * down + start + place
        a = multiply_add(w, peek(terms, at), a)
        b = multiply_add(w, peek(terms, at + down), b)
        c = multiply_add(w, peek(terms, at + 2 * down), c)
        d = multiply_add(w, peek(terms, at + 3 * down), d)
    store(sums, row * TILE, a)
    store(sums, (row + 1) * TILE, b)
    store(sums, (row + 2) * TILE, c)
    store(sums, (row + 3) * TILE, d)


@inlined
def _add_two_rows(weights: Floats, count: int, terms: Any, start: int, row: int, sums: Any) -> None:
    """The same for two rows. Odd and even terms are summed apart, to keep the processor busy."""
    a, b = load(sums, row * TILE, TILE), load(sums, (row + 1) * TILE, TILE)
    c = d = repeated(0.0, TILE)
    store(weights, count * TILE, c)  # evens out an odd count
    down = terms.shape[1]
    for place in range(0, count, 2):
        v, w = load(weights, place * TILE, TILE), load(weights, (place + 1) * TILE, TILE)
        at = row * down + start + place
        a = multiply_add(v, peek(terms, at), a)
        b = multiply_add(v, peek(terms, at + down), b)
        c = multiply_add(w, peek(terms, at + 1), c)
        d = multiply_add(w, peek(terms, at + down + 1), d)
    store(sums, row * TILE, a + c)
    store(sums, (row + 1) * TILE, b + d)


@inlined
def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line."""
    room = np.zeros(size + 8)
    return room[-(np.intp(room.ctypes.data) // 8) % 8 :]


@compiled
def sum_in_tiles(
    key: Key,
    purpose: int,
    first: int,
    atoms: Floats,
    alpha: float,
    scales: Floats,
    bias: float,
    merging: bool,
    law: int,
    body: Any,
    tail: Floats,
    out: Floats,
) -> None:
    """See `StableSum.draw`. `body` and `tail` are the law's `Quantiles`."""
    k, draws = out.shape[1:]
    # Rows and columns go in pairs, so there is room past the last of each.
    terms, sums = np.zeros((k + 1, len(scales) + 2)), _aligned((k + 1) * TILE)
    weights, merged = _aligned((_BLOCK + 1) * TILE), np.empty(len(scales) + 1 + TILE)
    gaussian = alpha == 2 and 2 * k < min(draws + -draws % TILE, len(scales))
    factor = np.zeros((k, k) if gaussian else (0, 0))
    count = 0
    for item in range(len(out)):
        if item < len(atoms):
            count = _gather(atoms[item], alpha, scales, bias, merging, terms, merged)
            if gaussian and k < count:
                _triangularise(terms, count, factor)
                count = k
        stream = open_stream(key, first + item, purpose)
        for unit in range(0, draws, TILE):
            for row in range(k):
                store(sums, row * TILE, repeated(0.0, TILE))
            for start in range(0, count, _BLOCK):
                block = min(_BLOCK, count - start)
                stream = fill_weights(stream, alpha, law, body, tail, weights, block * TILE)
                for row in range(0, k - 2, 4):
                    _add_four_rows(weights, block, terms, start, row, sums)
                if 0 < k % 4 <= 2:
                    _add_two_rows(weights, block, terms, start, k - k % 4, sums)
            for row in range(k):
                if unit + TILE <= draws:
                    store(out, (item * k + row) * draws + unit, load(sums, row * TILE, TILE))
                else:
                    for place in range(draws - unit):
                        out[item, row, unit + place] = sums[row * TILE + place]

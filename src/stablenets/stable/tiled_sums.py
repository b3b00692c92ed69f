"""The hot loop. It makes stable weights as it uses them, a block at a time.

Sums are in double precision, so coordinates that nearly coincide keep their difference.
"""

import math
from typing import Any

import numpy as np

from stablenets.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.numerics.lanes import lane, load, multiply_add, repeated, store
from stablenets.numerics.streams import Key, open_stream
from stablenets.stable.weights import TILE, fill_weights

_BLOCK = 160  # atoms whose weights are held at once: 20 kB, inside the first-level cache


@inlined
def _gather(
    atoms: Floats, alpha: float, scales: Floats, bias: float, merging: bool, terms: Floats
) -> int:
    """Write the scaled atoms, then the bias, as the rows of `terms`. Returns how many there are."""
    k, count = len(atoms), 0
    mass, saturated = 0.0, 0  # merged atoms; those of size 1 are only counted, to save a power
    for atom in range(len(scales)):
        lead, parallel = atoms[0, atom], merging
        for row in range(k):
            terms[count, row] = scales[atom] * atoms[row, atom]
            parallel &= atoms[row, atom] == lead
        usual = (abs(lead) == 1) & (scales[atom] == scales[0])
        saturated += parallel & usual
        count += not parallel
        if parallel & (lead != 0) & (not usual):
            mass += abs(scales[atom] * lead) ** alpha
    if saturated > 0 or mass > 0:
        bias = (bias**alpha + mass + saturated * scales[0] ** alpha) ** (1 / alpha)
    for row in range(k):
        terms[count, row] = bias
    return count + 1


@compiled(fastmath={"reassoc", "contract"})
def _triangularise(terms: Floats, count: int, columns: Floats) -> None:
    """Replace the rows of `terms` by k with the same Gram matrix, by modified Gram–Schmidt.

    Unlike a Cholesky factor of the covariance, this keeps small differences between coordinates.
    """
    k = terms.shape[1]
    for row in range(k):
        for atom in range(count):
            columns[row, atom] = terms[atom, row]
    for pivot in range(k):
        square = 0.0
        for row in range(k):
            product = 0.0
            if row >= pivot:
                for atom in range(count):
                    product += columns[pivot, atom] * columns[row, atom]
            if row == pivot:
                square = product
            share = product / square if square > 0 else 0.0
            terms[pivot, row] = share * math.sqrt(square)
            if row > pivot:
                for atom in range(count):
                    columns[row, atom] -= share * columns[pivot, atom]


@inlined
def _accumulate(
    weights: Floats, terms: Floats, start: int, count: int, row: int, rows: int, sums: Floats
) -> None:
    """Add `count` weighted terms to `rows` (a constant, up to 4) rows of a tile of sums."""
    a, b = load(sums, row * TILE, TILE), load(sums, (row + 1) * TILE, TILE)
    c, d = load(sums, (row + 2) * TILE, TILE), load(sums, (row + 3) * TILE, TILE)
    for place in range(count):
        w = load(weights, place * TILE, TILE)
        term = load(terms, (start + place) * terms.shape[1] + row, 4)
        a, b = multiply_add(w, lane(term, 0), a), multiply_add(w, lane(term, 1), b)
        c, d = multiply_add(w, lane(term, 2), c), multiply_add(w, lane(term, 3), d)
    store(sums, row * TILE, a)
    store(sums, (row + 1) * TILE, b)
    if rows > 2:
        store(sums, (row + 2) * TILE, c)
        store(sums, (row + 3) * TILE, d)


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
    body: Any,
    tail: Floats,
    out: Floats,
) -> None:
    """See `StableSum.draw`. `body` and `tail` are α's `Quantiles`."""
    k, draws = out.shape[1:]
    # Rows go in fours, so both arrays have room past the last one.
    terms, sums = np.zeros((len(scales) + 4, k)), _aligned((k + 3) * TILE)
    weights = _aligned(_BLOCK * TILE)
    gaussian = alpha == 2 and 2 * k < draws
    columns = np.empty((k, len(terms) if gaussian else 0))
    count = 0
    for item in range(len(out)):
        if item < len(atoms):
            count = _gather(atoms[item], alpha, scales, bias, merging, terms)
            if gaussian and k < count:
                _triangularise(terms, count, columns)
                count = k
        stream = open_stream(key, first + item, purpose)
        for unit in range(0, draws, TILE):
            for row in range(k):
                store(sums, row * TILE, repeated(0.0, TILE))
            for start in range(0, count, _BLOCK):
                block = min(_BLOCK, count - start)
                stream = fill_weights(stream, alpha, body, tail, weights, block * TILE)
                for row in range(0, k - 2, 4):
                    _accumulate(weights, terms, start, block, row, 4, sums)
                if 0 < k % 4 <= 2:
                    _accumulate(weights, terms, start, block, k - k % 4, 2, sums)
            for row in range(k):
                store(out, (item * k + row) * draws + unit, load(sums, row * TILE, TILE))

"""The scales of a matrix's rows and columns, which make even Gaussian weights look heavy-tailed.

Each scale is the one that Student's t with two degrees of freedom would fit to its line, given the
scales of the lines that cross it. A root mean square would not do: one large weight sets it. The
matrix is streamed, so memory grows only with its sides. Zeros are taken to be pruned, and ignored.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stablenets.checkpoints.kinds import MOST_TAPS, is_stack, name_parts
from stablenets.checkpoints.tensors import Tensor, in_rows
from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled

DEAD = 1e-3  # a line is dead below this share of the size of a typical living one
VANISHED = 1e-9  # and below this it is no more than a zero
BORDER = 30.0  # within this factor of DEAD, a line is neither clearly dead nor clearly alive
MOST_DEAD = 0.15  # a greater share of dead values would take over the pooled fit
LONGEST_SIDE = 1 << 22  # this bounds the memory
HELD_VALUES = 1 << 21  # a matrix up to this size is read once
SETTLED = 0.02  # the last change of the log scales, as a root mean square
MOST_PASSES = 12

Flags = NDArray[np.bool_]


@compiled(fastmath={"reassoc", "contract"})
def _add_logs(
    block: Floats, rows: Floats, live_rows: Flags, columns: Floats, live: Flags, sums: Floats
) -> None:
    """Set `rows` to each row's mean log₂ size, and add the rest to each column's `sums`."""
    bits, totals, counts = block.view(np.int64), sums[0], sums[1]
    logs, seen = np.empty(block.shape[1]), np.empty(block.shape[1])
    for i in range(len(block)):
        total = count = 0.0
        for j in range(len(logs)):
            size = bits[i, j] & 0x7FFFFFFFFFFFFFFF
            logs[j], seen[j] = size * 2.0**-52 - 1023, size != 0  # within 0.09 of log₂
            total += seen[j] * live[j] * (logs[j] - columns[j])
            count += seen[j] * live[j]
        mean = total / count if count else -np.inf
        rows[i] = mean
        if count and live_rows[i]:
            for j in range(len(logs)):
                totals[j] += seen[j] * (logs[j] - mean)
                counts[j] += seen[j]


@compiled(fastmath={"reassoc", "contract"})
def _add_scores(block: Floats, rows: Floats, columns: Floats, sums: Floats) -> None:
    """Refit `rows`, then add to each column's score and its slope. Both hold inverse scales.

    With u the square of a rescaled value, the fitted scale gives u / (2 + u) the mean 1/3.
    """
    scores, slopes, shares = sums[0], sums[1], np.empty(block.shape[1])
    for i in range(len(block)):
        for _ in range(50):
            factor, score, slope = rows[i], 0.0, 0.0
            for j in range(len(shares)):
                u = min((block[i, j] * factor * columns[j]) ** 2, 1e100)
                share = shares[j] = u / (2 + u)
                score += share - (share > 0) / 3
                slope += share * (1 - share)
            step = min(1.0, max(-1.0, score / (2 * slope + 1e-100)))
            rows[i] = factor * math.exp(-step)
            if abs(step) < SETTLED:
                break
        for j in range(len(shares)):
            scores[j] += shares[j] - (shares[j] > 0) / 3
            slopes[j] += shares[j] * (1 - shares[j])


def _relative(logs: Floats) -> Floats:
    """Sizes over that of a typical living line, however many are dead. 0 for a line of zeros."""
    present = logs[logs > -np.inf]
    if not present.size:
        return np.zeros(len(logs))
    living = present[present > np.quantile(present, 0.98, method="lower") + math.log2(DEAD)]
    return np.exp2(np.minimum(logs - np.median(living), 1000))


def _stand_out(sizes: Floats) -> bool:
    """Whether living lines form a group of their own. At a small α, short lines have any size."""
    living = sizes > BORDER * DEAD
    return bool(2 * np.sum(~living & (sizes > DEAD / BORDER)) < living.sum())


def _sides(tensor: Tensor) -> tuple[int, bool]:
    """The number of rows, and whether they lie along the tensor's last axis."""
    shape = tensor.shape
    square_first = len(shape) == 4 and shape[0] == shape[1] <= MOST_TAPS and shape[2] != shape[3]
    if name_parts(tensor.name)[-1] == "kernel" or (square_first and shape[0] < shape[3] > 11):
        return shape[-1], True  # the layout of Keras and Flax
    if is_stack(shape):
        return shape[0] * shape[1], False
    return next((length for length in shape if length > 1), 1), False


@dataclass(frozen=True)
class Matrix:
    """A tensor as outputs × (inputs × taps), or the transpose if it is stored that way."""

    tensor: Tensor
    shape: tuple[int, int]  # as stored
    transposed: bool

    @classmethod
    def of(cls, tensor: Tensor) -> "Matrix":
        outputs, last = _sides(tensor)
        shape, transposed = (outputs, tensor.size // outputs), last != tensor.transposed
        return cls(tensor, (shape[1], shape[0]) if transposed else shape, transposed)

    def _read(self) -> Iterator[tuple[slice, Floats]]:
        for rows, block in in_rows(self.tensor.chunks(), self.shape[1]):
            with np.errstate(invalid="ignore"):  # signalling NaNs
                values = block.astype(np.float64)
            yield rows, values

    @cached_property
    def _held(self) -> list[tuple[slice, Floats]]:
        return list(self._read())

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        return iter(self._held) if self.tensor.size <= HELD_VALUES else self._read()


@dataclass(frozen=True)
class Lines:
    """The rough sizes of a matrix's rows and columns, each relative to a typical living one."""

    matrix: Matrix
    rows: Floats
    columns: Floats
    unit: float  # the size of a typical value

    @classmethod
    def of(cls, matrix: Matrix) -> "Lines":
        """By geometric means. Dead lines blur those that cross them, so they are then left out."""
        rows, columns = (np.zeros(side) for side in matrix.shape)
        live_rows, live_columns = (np.ones(side, bool) for side in matrix.shape)
        for _ in range(4):
            sums = np.zeros((2, len(columns)))
            known = np.where(live_columns, columns, 0)
            for part, block in matrix.blocks():
                _add_logs(block, rows[part], live_rows[part], known, live_columns, sums)
            columns = np.where(sums[1] > 0, sums[0] / np.maximum(sums[1], 1), -np.inf)
            sizes = _relative(rows), _relative(columns)
            settled = (live_rows == (sizes[0] > DEAD)).all() & (
                live_columns == (sizes[1] > DEAD)
            ).all()
            live_rows, live_columns = sizes[0] > DEAD, sizes[1] > DEAD
            if settled or not (live_rows.any() and live_columns.any()):
                break
        typical = [
            np.median(logs[live]) if live.any() else 0
            for logs, live in ((rows, live_rows), (columns, live_columns))
        ]
        return cls(matrix, *sizes, 2.0 ** min(max(sum(typical), -1000), 1000))

    def dead_shares(self) -> tuple[float, float]:
        """Of the tensor's rows, and of its columns."""
        rows, columns = (float(np.mean(sizes <= DEAD)) for sizes in (self.rows, self.columns))
        return (columns, rows) if self.matrix.transposed else (rows, columns)

    def living_sides(self) -> tuple[int, int]:
        return int((self.rows > DEAD).sum()), int((self.columns > DEAD).sum())

    def pooled_lines(self) -> tuple[Flags, Flags]:
        """The rows and columns of the pooled fit: all, unless dead ones would take it over."""

        def above(limit: float) -> tuple[Flags, Flags]:  # lines of zeros are pruning's matter
            rows, columns = ((sizes > limit) | (sizes == 0) for sizes in (self.rows, self.columns))
            return rows, columns

        if not (_stand_out(self.rows) and _stand_out(self.columns)):
            return above(-1)
        present = np.count_nonzero(self.rows) * np.count_nonzero(self.columns)
        crowded = math.prod(self.living_sides()) < (1 - MOST_DEAD) * present
        return above(DEAD if crowded else VANISHED)

    def values(self, rows: Flags, columns: Flags) -> Iterator[Floats]:
        """Those in the given rows and columns."""
        for part, block in self.matrix.blocks():
            yield block[np.ix_(rows[part], columns)]

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """The inverse scales of the rows and of the columns, or 0 for a dead line."""
        rows, columns = ((s > DEAD) / np.maximum(s, DEAD) for s in (self.rows, self.columns))
        rows /= 1.5 * self.unit  # about the ratio of the t scale to the geometric mean
        for _ in range(MOST_PASSES):
            sums = np.zeros((2, len(columns)))
            for part, block in self.matrix.blocks():
                _add_scores(block, rows[part], columns, sums)
            steps = np.clip(sums[0] / (2 * sums[1] + 1e-100), -1, 1)
            columns = columns * np.exp(-steps)
            if np.sqrt(np.mean(steps**2)) < SETTLED:
                break
        return rows, columns

    def rescaled(self) -> Iterator[Floats]:
        """The living values, divided by the scales of their rows and columns."""
        rows, columns = self._factors
        for part, block in self.matrix.blocks():
            scaled = block * columns
            scaled *= rows[part, None]
            whole = rows[part].all() and columns.all()
            yield scaled if whole else scaled[np.ix_(rows[part] > 0, columns > 0)]

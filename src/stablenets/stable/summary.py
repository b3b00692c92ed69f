"""All of a tensor's values in bounded memory: distinct values if they are few, else fine bins.

A bin is 1/1024 of a binade of the distance from a centre, and keeps the count, mean, least and
greatest of its values. The centre is put where the values are densest. The result depends on the
values and their order only, not on their type or on how they are cut into chunks.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled

Chunks = Callable[[], Iterable[NDArray[Any]]]

EXACT_UP_TO = 1 << 15  # values
BLOCK = 1 << 14
BIN_BITS = 10
BINADES = 4096  # with sign
MOST_PASSES = 5
ZERO_BIN = BINADES << BIN_BITS
BLUR = 1 / 30  # of a step between levels: the most that floating point is taken to have added


@dataclass(frozen=True)
class Summary:
    """What `summarise` keeps of the values, and `fit_summary` fits."""

    values: Floats  # ascending: distinct values, or the means of bins
    counts: NDArray[np.int64]
    low: Floats  # the least value in each bin
    high: Floats  # the greatest
    zeros: int  # exact zeros that were left out as pruning
    nonfinite: int  # NaN and infinities, left out

    @property
    def n(self) -> int:
        return int(self.counts.sum())


def densest_point(values: Floats, counts: NDArray[Any]) -> float:
    """The half-sample mode of ascending values: the shortest half of the shortest half of…"""
    while len(values) > 2:
        total = np.cumsum(counts)
        ends = np.searchsorted(total, total - counts + total[-1] / 2)
        ends = ends[ends < len(values)]
        start = int(np.argmin(values[ends] / 2 - values[: len(ends)] / 2))
        if ends[start] - start + 1 == len(values):
            break
        values, counts = values[start : ends[start] + 1], counts[start : ends[start] + 1]
    return float(np.sum(values * (counts / counts.sum())))


@compiled
def _add(block: Floats, centre: float, pruned: bool, bins: Floats, used: NDArray[np.bool_]) -> None:
    for i in range(len(block)):
        x = block[i]
        half_distance = 0.5 * x - 0.5 * centre  # cannot overflow
        key = np.float64(half_distance).view(np.uint64) >> np.uint64(52 - BIN_BITS)
        key = np.uint64(ZERO_BIN) if pruned and x == 0 else key
        if bins[key, 0] == 0:
            bins[key, 2] = bins[key, 3] = x
            used[key >> np.uint64(BIN_BITS)] = True
        bins[key, 0] += 1
        bins[key, 1] += half_distance
        bins[key, 2] = min(bins[key, 2], x)
        bins[key, 3] = max(bins[key, 3], x)


def _blocks(chunks: Chunks) -> Iterator[Floats]:
    for chunk in chunks():
        flat = np.ravel(chunk)
        for start in range(0, len(flat), BLOCK):
            with np.errstate(invalid="ignore"):  # signalling NaNs
                block = flat[start : start + BLOCK].astype(np.float64)
            yield block


def _binned(
    blocks: Iterable[Floats], centre: float, pruned: bool, zeros: int = 0, nonfinite: int = 0
) -> Summary:
    # Only the pages of the binades in use are ever touched.
    bins, used = np.zeros((BINADES + 1, 1 << BIN_BITS, 4)), np.zeros(BINADES + 1, bool)
    for block in blocks:
        _add(block, centre, pruned, bins.reshape(-1, 4), used)
    infinite = [BINADES // 2 - 1, BINADES - 1]
    zeros += int(bins[BINADES, 0, 0])
    nonfinite += int(bins[infinite, :, 0].sum())
    used[[*infinite, BINADES]] = False
    binades = np.flatnonzero(used)
    negative, positive = binades[binades >= BINADES // 2], binades[binades < BINADES // 2]
    rows = np.concatenate([bins[negative].reshape(-1, 4)[::-1], bins[positive].reshape(-1, 4)])
    counts, sums, low, high = np.ascontiguousarray(rows.compress(rows[:, 0] > 0, axis=0).T)
    with np.errstate(over="ignore"):
        means = np.clip(centre + 2 * (sums / counts), low, high)
    return Summary(means, counts.astype(np.int64), low, high, zeros, nonfinite)


def _fullest_bin(summary: Summary) -> tuple[int, float]:
    """Count and mean of the fullest bin that mixes different values."""
    mixed = summary.counts * (summary.low < summary.high)
    return int(mixed.max()), float(summary.values[mixed.argmax()])


def _gathered(chunks: Chunks, pruned: bool) -> Summary:
    blocks, first, held, zeros, nonfinite = _blocks(chunks), [np.empty(0)], 0, 0, 0
    for block in blocks:
        finite, zero = np.isfinite(block), (block == 0) & pruned
        zeros, nonfinite = zeros + int(zero.sum()), nonfinite + int((~finite).sum())
        if (usable := block[finite & ~zero]).size:
            first.append(usable)
            held += len(usable)
        if held > EXACT_UP_TO:
            break
    values, counts = np.unique(np.concatenate(first)[:EXACT_UP_TO], return_counts=True)
    if held <= EXACT_UP_TO:
        return Summary(values, counts.astype(np.int64), values, values, zeros, nonfinite)
    centre = densest_point(values, counts)
    summary = _binned(chain(first, blocks), centre, pruned, zeros, nonfinite)
    for _ in range(MOST_PASSES - 1):
        fullest, centre = _fullest_bin(summary)
        if fullest <= summary.n / 1000 + 30:  # about twice what a good centre gives
            break
        recentred = _binned(_blocks(chunks), centre, pruned)
        if _fullest_bin(recentred)[0] >= fullest:
            break
        summary = recentred
    return summary


def _on_levels(summary: Summary, step: float) -> Summary | None:
    """The summary with near ties made exact, if its values lie on an even grid of that step."""
    starts = np.flatnonzero(np.r_[True, summary.low[1:] - summary.high[:-1] > step / 2])
    counts = np.add.reduceat(summary.counts, starts)
    if (counts >= 4).sum() < 3 or counts.max() > 0.9 * summary.n:
        return None
    low, high = summary.low[starts], np.maximum.reduceat(summary.high, starts)
    steps = (low[1:] - high[:-1]) / step
    steps = steps[steps < 5.5]
    if (steps < 1.5).sum() < 3 or np.abs(steps - np.rint(steps)).max() > 0.2:
        return None
    means = np.clip(np.add.reduceat(summary.values * summary.counts, starts) / counts, low, high)
    level = high - low < step / 2  # a far bin holds several levels
    low, high = np.where(level, means, low), np.where(level, means, high)
    return replace(summary, values=means, counts=counts, low=low, high=high)


def _unblurred(summary: Summary) -> Summary:
    """Arithmetic on rounded numbers, such as differences of prices, splits each level in several.

    The gaps between values then fall into two classes: errors of floating point, and whole steps.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.r_[summary.high - summary.low, summary.low[1:] - summary.high[:-1]]
        gaps = np.sort(gaps[gaps > 0])
        for step in gaps[1:][gaps[:-1] < BLUR * gaps[1:]][::-1]:
            if merged := _on_levels(summary, step):
                return merged
    return summary


def summarise(chunks: Chunks, pruned: bool = False) -> Summary:
    """Condense any number of values, in bounded memory, for `fitting.fit_summary`.

    Args:
        chunks: A function that yields the values as arrays of any shapes. It is called again,
            up to four times, if the first values prove to be unlike the rest.
        pruned: Whether exact zeros mark removed weights. By default they are values like any other.

    Returns:
        The `Summary`. Its `n` counts the values to fit, and its `nonfinite` NaN and infinities.

    >>> import numpy as np
    >>> summary = summarise(lambda: (np.arange(k) for k in (2, 3)))
    >>> summary.values.tolist(), summary.counts.tolist()
    ([0.0, 1.0, 2.0], [2, 2, 1])
    """
    return _unblurred(_gathered(chunks, pruned))

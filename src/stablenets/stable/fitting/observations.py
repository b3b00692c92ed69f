"""What a summary says about the values before they were rounded or pruned."""

from dataclasses import dataclass, replace

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.summary import Summary

POPULATED = 4  # values on a level; between two such levels, no other is likely to be missing
LEVEL_SLACK = 0.2
HOLE_EVIDENCE = 12  # values within twice the least magnitude; by chance once in 2,000 tensors


@dataclass(frozen=True)
class Observations:
    """Ascending values with counts. The originals lay between `lower` and `upper`."""

    values: Floats
    counts: Floats
    lower: Floats
    upper: Floats
    rounded: np.ndarray  # where [lower, upper] is a rounding cell, and not the extent of a bin
    hole: tuple[float, float] | None = None  # around zero: values in it are counted, not seen
    in_hole: float = 0.0

    def hole_is_level(self) -> bool:
        """Whether the hole is one level of a grid, about as densely filled as its neighbours."""
        if self.hole is None:
            return False
        beside = self.rounded & ((self.upper == self.hole[0]) | (self.lower == self.hole[1]))
        densities = self.counts[beside] / (self.upper - self.lower)[beside]
        density = self.in_hole / (self.hole[1] - self.hole[0])
        return len(densities) == 2 and bool(abs(density / densities.mean() - 1) < LEVEL_SLACK)

    def only(self, kept: np.ndarray) -> "Observations":
        names = ("values", "counts", "lower", "upper", "rounded")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def standardised(self, centre: float, unit: float) -> "Observations":
        values, lower, upper = ((a - centre) / unit for a in (self.values, self.lower, self.upper))
        hole = self.hole and ((self.hole[0] - centre) / unit, (self.hole[1] - centre) / unit)
        return replace(self, values=values, lower=lower, upper=upper, hole=hole)


def _grid_steps(summary: Summary) -> Floats | None:
    """If the values are rounded to levels, the step between levels in each gap between values.

    The levels are read off the data, so any locally even grid is found: integers times a scale,
    bfloat16, float16, float8 or a code book.
    """
    values, gaps = summary.values, np.diff(summary.values)
    level = (summary.low == summary.high) & (summary.counts >= POPULATED)
    single_step = level[:-1] & level[1:]
    if summary.zeros:
        single_step &= (values[:-1] > 0) | (values[1:] < 0)
    known = np.flatnonzero(single_step)
    if len(known) < 2 or summary.counts[level].sum() < summary.n / 4:
        return None
    if np.mean(np.abs(np.diff(np.log(gaps[known]))) < 0.75) < 0.7:  # repeated, but not rounded
        return None
    # The gap to an end level may be a long one to a mask or padding value.
    known = known[(known > 0) & (known < len(gaps) - 1)] if len(known) > 3 else known
    return np.minimum(gaps, np.interp(np.arange(len(gaps)), known, gaps[known]))


def _with_cells(summary: Summary) -> Observations:
    values, counts = summary.values, summary.counts.astype(np.float64)
    if (steps := _grid_steps(summary)) is None:
        return Observations(values, counts, summary.low, summary.high, np.zeros(len(values), bool))
    rounded = summary.low == summary.high
    down, up = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
    if summary.zeros:  # zero is a level too
        down = np.where((values > 0) & (values < 1.5 * down), values, down)
        up = np.where((values < 0) & (-values < 1.5 * up), -values, up)
    # A full level at the end of the grid also holds whatever was clipped.
    if counts[0] >= POPULATED and values[1] - values[0] < 8 * steps[0]:
        down[0] = np.inf
    if counts[-1] >= POPULATED and values[-1] - values[-2] < 8 * steps[-1]:
        up[-1] = np.inf
    lower = np.where(rounded, values - down / 2, summary.low)
    upper = np.where(rounded, values + up / 2, summary.high)
    return Observations(values, counts, lower, upper, rounded)


def observations_of(summary: Summary) -> Observations:
    """Zeros amid an unbroken density are dropped. With a gap around them, they fill a hole."""
    seen = _with_cells(summary)
    if not summary.zeros or ((summary.low < 0) & (summary.high > 0)).any():
        return seen
    inner, outer = np.sort(np.abs([summary.low, summary.high]), axis=0)
    nearest = int(inner.argmin())
    if seen.counts[outer <= 2 * inner[nearest]].sum() < HOLE_EVIDENCE:
        return seen
    # The hole takes in its rim, which is ragged if rows have their own thresholds or grids.
    reach = 0.0
    if seen.values[0] < 0 < seen.values[-1]:
        order = np.argsort(outer)
        rim = np.searchsorted(np.cumsum(seen.counts[order]), min(2 * summary.zeros, summary.n / 10))
        reach = outer[order[rim]]
    kept = outer >= reach
    if seen.rounded[nearest] and 1.5 * (seen.upper - seen.lower)[nearest] < inner[nearest]:
        kept &= outer > inner[nearest]  # a threshold has cut through this level's cell
    left, right = seen.upper[kept & (seen.values < 0)], seen.lower[kept & (seen.values > 0)]
    hole = (left[-1] if len(left) else -right[0], right[0] if len(right) else -left[-1])
    return replace(seen.only(kept), hole=hole, in_hole=summary.zeros + seen.counts[~kept].sum())

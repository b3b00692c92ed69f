"""How the estimators standardise features and targets."""

from dataclasses import dataclass

import numpy as np

from stablenets.numerics.arguments import Floats

_SKEWED = 1.5
_KNOTS = 200
FARTHEST = 1e12  # standardised values stop here, so that their squares fit single precision


@dataclass(frozen=True)
class Standardiser:
    """Each column's mean and standard deviation, with its gross outliers drawn in."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, values: Floats) -> "Standardiser":
        low, median, high = np.quantile(values, [0.1, 0.5, 0.9], axis=0)
        reach = np.where(high > low, 5 * (high - low), np.inf)
        tamed = np.clip(values - median, -reach, reach)
        size = np.abs(tamed).max(axis=0)
        # A column that varies only by rounding is constant.
        constant = size <= 1e-14 * np.abs(median)
        size = np.where(constant, 1.0, size)
        scale = np.where(
            constant, np.where(median == 0, 1, np.abs(median)), (tamed / size).std(axis=0) * size
        )
        return cls(median + tamed.mean(axis=0), scale)

    def __call__(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.scale, -FARTHEST, FARTHEST)


class Features:
    """The network's inputs: the columns that vary, the ranks of the skewed ones, and a constant.

    Most values of a skewed column are crowded together, and their ranks spread them out.
    """

    def __init__(self, x: Floats) -> None:
        self.standardise = Standardiser.of(x)
        standard = self.standardise(x)
        self.varying = np.flatnonzero(np.ptp(standard, axis=0) > 1e-12)
        self.ranks: dict[int, tuple[Floats, Floats]] = {}
        for column in self.varying.tolist():
            values = standard[:, column] - standard[:, column].mean()
            if abs(np.mean(values**3)) > _SKEWED * values.std() ** 3:
                knots = np.unique(
                    np.quantile(standard[:, column], np.linspace(0, 1, _KNOTS), method="nearest")
                )
                ordered = np.sort(standard[:, column])
                ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")
                if len(knots) > 2:
                    seen = np.interp(ordered, knots, ranks)
                    self.ranks[column] = knots, (ranks - seen.mean()) / seen.std()

    @property
    def sources(self) -> list[int]:
        """The column that each input but the constant comes from."""
        return [*self.varying, *self.ranks]

    def __call__(self, x: Floats) -> Floats:
        standard = self.standardise(x)
        ranks = [np.interp(standard[:, column], *curve) for column, curve in self.ranks.items()]
        return np.column_stack([standard[:, self.varying], *ranks, np.ones(len(x))])

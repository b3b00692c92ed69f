"""A user's table as a prediction problem: its target, its features as numbers, and its folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from stablenets.numerics.arguments import Floats
from stablenets.prediction.sizes import MAX_CELLS, MAX_CLASSES, MAX_ROWS

MAX_LEVELS = 100  # of a text column; rarer ones count as none of them


def _as_text(column: pd.Series) -> pd.Series:
    """A column of labels, some of which look like numbers, may be all numbers in another file."""
    return column.map(
        lambda cell: f"{cell:.15g}" if isinstance(cell, float) else cell, na_action="ignore"
    )


class Encoder:
    """Columns as numbers, in a way that is learned from the training rows alone.

    A missing number becomes the column's median, and a further column marks it. Text becomes one
    column for each value. A gap or a value that occurs only once gets no column, which would just
    name its row. So names and identifiers play no part.
    """

    def __init__(self, features: pd.DataFrame) -> None:
        numeric = features.select_dtypes("number").dropna(axis=1, how="all")
        self.medians, self.gappy = numeric.median(), numeric.columns[numeric.isna().sum() > 1]
        self.levels = {}
        for name, column in features.select_dtypes(exclude="number").items():
            counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            self.levels[name] = counts.index[counts > 1][:MAX_LEVELS]
        self.width = len(self.medians) + len(self.gappy) + sum(map(len, self.levels.values()))

    def __call__(self, features: pd.DataFrame) -> Floats:
        parts = [features[self.medians.index].fillna(self.medians), features[self.gappy].isna()]
        for name, levels in self.levels.items():
            parts.append(
                levels.get_indexer(_as_text(features[name]))[:, None] == np.arange(len(levels))
            )
        return np.hstack([np.asarray(part, float) for part in parts])


@dataclass(frozen=True)
class Problem:
    """The rows of a table that have a target, and those that have none."""

    features: pd.DataFrame
    target: pd.Series
    unlabelled: pd.DataFrame

    @classmethod
    def of(cls, table: pd.DataFrame, target: str | None, folds: int) -> "Problem":
        """A ValueError names the config key, and the column or row, that is at fault."""
        name = table.columns[-1] if target is None else target
        if name not in table:
            raise ValueError(
                f"target: data has no column {name!r}, only {', '.join(table.columns[:50])}"
            )
        _refuse_infinities("data", table)
        known = table[name].notna()
        problem = cls(table[known].drop(columns=name), table.loc[known, name], table[~known])
        counts, rows = problem.target.value_counts(), int(known.sum())
        if rows < max(folds, 10):
            raise ValueError(
                f"data has {rows} rows with a value of {name!r}, "
                "but needs 10 and at least prediction_folds"
            )
        if len(counts) < 2:
            raise ValueError(f"target: the column {name!r} has only one value")
        if problem.has_classes and len(counts) > MAX_CLASSES:
            raise ValueError(f"target: the text in {name!r} makes more than {MAX_CLASSES} classes")
        if problem.has_classes and counts.min() < 2:
            row = (problem.target == counts.idxmin()).idxmax()
            raise ValueError(
                f"target: the class {counts.idxmin()!r} of {name!r} occurs only in row {row}, "
                "so it cannot be cross-validated"
            )
        width = Encoder(problem.features).width
        if width == 0:
            raise ValueError(f"data has no column from which to predict {name!r}")
        if rows > MAX_ROWS or rows * width > MAX_CELLS:
            raise ValueError(
                f"data may have {MAX_ROWS:,} rows and {MAX_CELLS:,} cells, "
                f"not {rows:,} rows of {width:,} features"
            )
        return problem

    @property
    def has_classes(self) -> bool:
        return not is_numeric_dtype(self.target)

    def fit_seconds(self) -> float:
        """Roughly what one fit takes on one core."""
        outputs = self.target.nunique() / 6 if self.has_classes else 1
        return 5 + len(self.target) * (0.007 + 1e-4 * Encoder(self.features).width) * max(
            outputs, 1
        )

    def folds(self, count: int, rng: np.random.Generator) -> NDArray[Any]:
        """Each row's fold, from 1. Every class is spread evenly over the folds."""
        order = rng.permutation(len(self.target))
        if self.has_classes:
            order = order[np.argsort(self.target.factorize()[0][order], kind="stable")]
        return np.argsort(order) % count + 1

    def checked_new(self, table: pd.DataFrame) -> pd.DataFrame:
        """New rows, which must have the features' columns in any order, and may have others."""
        for name, column in self.features.items():
            if name not in table:
                raise ValueError(f"new_data lacks the column {name!r} of data")
            if is_numeric_dtype(column) and not is_numeric_dtype(table[name]):
                raise ValueError(
                    f"new_data has text in the column {name!r}, where data has numbers"
                )
        _refuse_infinities("new_data", table[self.features.columns])
        return table


def _refuse_infinities(key: str, table: pd.DataFrame) -> None:
    numeric = table.select_dtypes("number")
    for row, column in np.argwhere(np.isinf(numeric.to_numpy(float)))[:1]:
        raise ValueError(
            f"{key}: row {numeric.index[row]}, column {numeric.columns[column]} is infinite"
        )

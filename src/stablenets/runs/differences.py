"""Where a table differs from its reference by more than the stated tolerances."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd


def _agrees(found: pd.Series, reference: pd.DataFrame, column: str, rules: Any) -> pd.Series:
    wanted = reference[column]
    same = (found == wanted) | (found.isna() & wanted.isna())
    if wanted.dtype.kind not in "if":
        return same
    tolerance = next(one for glob, one in rules["tolerances"].items() if fnmatchcase(column, glob))
    allowed = tolerance.get("absolute", 0) + tolerance.get("relative", 0) * wanted.abs()
    if "of" in tolerance:
        allowed += tolerance["share"] * reference[tolerance["of"]].fillna(0)
    gap = (pd.to_numeric(found, errors="coerce") - wanted).abs()
    return (gap == 0) | same | (np.isfinite(gap) & (gap <= allowed))


def differences(
    table: pd.DataFrame, reference: pd.DataFrame, rules: Mapping[str, Any]
) -> Iterator[str]:
    """One line for each column, row or cell that differs. `rules` is from tolerances.yaml."""
    if odd := sorted(set(table) ^ set(reference)):
        yield f"columns in only one of the two: {', '.join(map(str, odd))}"
        return
    keys = rules["keys"]

    def named(frame: pd.DataFrame) -> pd.DataFrame:
        names = [
            ", ".join(f"{key}={v:g}" if isinstance(v, float) else f"{key}={v}" for key, v in row)
            for row in (zip(keys, values, strict=True) for values in frame[keys].to_numpy(object))
        ]
        return frame.drop(columns=keys).set_axis(names)

    table, reference = named(table), named(reference)
    yield from (f"{row}: row is repeated" for row in table.index[table.index.duplicated()])
    yield from (f"{row}: row is missing" for row in reference.index.difference(table.index))
    yield from (
        f"{row}: row is not in the reference" for row in table.index.difference(reference.index)
    )
    shared = reference.index.intersection(table.index)
    table, reference = table[~table.index.duplicated()].loc[shared], reference.loc[shared]
    for column in reference.columns.difference(rules.get("ignored", []), sort=False):
        for row in shared[~_agrees(table[column], reference, column, rules)]:
            yield f"{row}: {column} is {table.at[row, column]}, not {reference.at[row, column]}"

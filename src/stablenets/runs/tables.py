"""CSV tables in which text stays text, for pandas and for spreadsheets."""

import re
from typing import Any

import pandas as pd

from stablenets.runs.storage import StrPath, replacing

TEXT_COLUMNS = ("model", "tensor", "checkpoint")  # a tensor may be named "0.10" or "NA"
_FORMULA_START = re.compile(r"^(?=[=+\-@\t\r'])")


def _guarded(cell: Any) -> Any:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def _unguarded(cell: Any) -> Any:
    return cell.removeprefix("'") if isinstance(cell, str) else cell


def _map_text(table: pd.DataFrame, change: Any) -> pd.DataFrame:
    text = table.select_dtypes(include=["object", "string"])
    return table.assign(**{name: text[name].map(change) for name in text})


def write_table(path: StrPath, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    guarded = _map_text(table, _guarded).rename(columns=_guarded)
    with replacing(path) as file:
        guarded.to_csv(file, index=False, float_format="%.10g", lineterminator="\n")


def read_table(path: StrPath) -> pd.DataFrame:
    """The table that `write_table` was given."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""]
    )
    return _map_text(table, _unguarded).rename(columns=_unguarded)

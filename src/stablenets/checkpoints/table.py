"""The table of fits: its columns, and several models in one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from stablenets.checkpoints.ordering import check_patterns

COLUMNS = (
    *("model", "tensor", "kind", "order", "layer", "shape", "dtype", "n", "zeros"),
    *("alpha", "alpha_se", "alpha_low", "alpha_high", "beta", "beta_se"),
    *("loc", "loc_se", "loc_s0", "loc_s0_se", "scale", "scale_se", "status", "verdict", "sound"),
    *("ks_stable", "ks_gaussian", "ks_student", "ks_noise", "expected_beyond"),
    *("loglik_stable", "loglik_gaussian", "loglik_student", "student_df", "best_law"),
    *("order_from", "note", "role", "dead", "dead_rows", "dead_columns", "hill_index"),
    *("alpha_rescaled", "alpha_rescaled_se", "status_rescaled", "verdict_rescaled"),
    *("sound_rescaled", "best_law_rescaled", "hill_index_rescaled"),
)
STEP_COLUMNS = ("checkpoint", "step", "step_from")  # they follow `model` in the table of a run

_COUNTS = ("order", "layer", "n", "zeros", "dead")
_SPARSE_TEXT = ("note", "role")  # text even where no row has any


def fits_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Rows as a table with every column."""
    filled = [{key: cell for key, cell in row.items() if cell is not None} for row in rows]
    types = dict.fromkeys(_COUNTS, "Int64") | dict.fromkeys(_SPARSE_TEXT, object)
    table = pd.DataFrame(filled, columns=COLUMNS).astype(types)
    return table.assign(**{name: table[name].eq(True) for name in ("sound", "sound_rescaled")})


def last_checkpoint(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of one model's table that describe the end of its run."""
    if "checkpoint" not in table:
        return table
    last = table[table["checkpoint"] == table["checkpoint"].iloc[-1]]
    return last.drop(columns=list(STEP_COLUMNS))


def missing_table(record: Mapping[str, Any]) -> pd.DataFrame:
    """The one row of a model that could not be fetched."""
    return fits_table([{"model": record["name"], "status": "missing", "note": record["missing"]}])


def join_tables(tables: Iterable[pd.DataFrame], **patterns: Sequence[str]) -> pd.DataFrame:
    """Several models in one table. Each setting's patterns must match in some model."""
    table = fits_table(row for part in tables for row in last_checkpoint(part).to_dict("records"))
    if "missing" not in set(table["status"]):
        for setting, globs in patterns.items():
            check_patterns(setting, globs, table["tensor"].tolist())
    return table

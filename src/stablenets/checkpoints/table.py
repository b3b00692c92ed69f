"""The table of fits: its columns, and the rows that a figure asks for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from stablenets.checkpoints.ordering import check_patterns, matches

COLUMNS = (
    *("model", "tensor", "kind", "order", "layer", "shape", "dtype", "n", "zeros"),
    *("alpha", "alpha_se", "alpha_low", "alpha_high", "beta", "beta_se"),
    *("loc", "loc_se", "loc_s0", "loc_s0_se", "scale", "scale_se", "status", "verdict", "sound"),
    *("ks_stable", "ks_gaussian", "ks_student", "ks_noise", "expected_beyond"),
    *("loglik_stable", "loglik_gaussian", "loglik_student", "student_df", "best_law"),
    *("order_from", "note"),
)
MOST_LAYERS = 48  # panels of Figure 3

_COUNTS = ("order", "layer", "n", "zeros")


def fits_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Rows as a table with every column. `sound` is what the figures draw as a good fit."""
    table = pd.DataFrame(list(rows), columns=COLUMNS).astype(dict.fromkeys(_COUNTS, "Int64"))
    return table.assign(sound=(table["status"] == "ok") & (table["verdict"] != "poor"))


def missing_table(record: Mapping[str, Any]) -> pd.DataFrame:
    """The one row of a model that could not be fetched."""
    return fits_table([{"model": record["name"], "status": "missing", "note": record["missing"]}])


def join_tables(tables: Iterable[pd.DataFrame], **patterns: Sequence[str]) -> pd.DataFrame:
    """Several models in one table. Each setting's patterns must match in some model."""
    table = fits_table(row for part in tables for row in part.to_dict("records"))
    if "missing" not in set(table["status"]):
        for setting, globs in patterns.items():
            check_patterns(setting, globs, table["tensor"].tolist())
    return table


def chosen_layers(table: pd.DataFrame, layers: int | Sequence[str]) -> pd.DataFrame:
    """Of one model's fitted tensors: the first `layers` weights, or those that match patterns."""
    fitted = table[table["alpha"].notna()]
    if isinstance(layers, int) or fitted.empty:
        return fitted[fitted["kind"] == "weight"].head(layers if isinstance(layers, int) else 0)
    check_patterns("figure3_layers", layers, fitted["tensor"].tolist(), "fitted tensors")
    chosen = fitted[[any(matches(name, glob) for glob in layers) for name in fitted["tensor"]]]
    if len(chosen) > MOST_LAYERS:
        raise ValueError(f"figure3_layers matches {len(chosen)} tensors; at most {MOST_LAYERS} fit")
    return chosen

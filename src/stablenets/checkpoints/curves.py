"""The numbers behind Figure 3 and its tails, for the layers that the user chose."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stablenets.checkpoints.ordering import check_patterns, matches

MOST_LAYERS = 48  # panels of Figure 3

_LAWS = ("stable", "gaussian", "student")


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


def curve_tables(
    layers: pd.DataFrame, curves: Mapping[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """figure3.csv and figure3_tails.csv, for some rows of a model's table and its curves."""
    bins, tails = [], []
    for model, tensor, order in layers[["model", "tensor", "order"]].to_numpy():
        own = {name: lines[list(curves["order"]).index(order)] for name, lines in curves.items()}
        edges = np.linspace(0, 1, len(own["cdf_stable"]) + 1)
        densities = zip(edges[:-1], edges[1:], *(own[f"cdf_{law}"] for law in _LAWS), strict=True)
        bins += [(model, tensor, *row, float(own["cdf_noise"])) for row in densities]
        shares = zip(own["radius"], *(own[f"tail_{law}"] for law in ("data", *_LAWS)), strict=True)
        tails += [(model, tensor, *row) for row in shares]
    return (
        pd.DataFrame(bins, columns=["model", "tensor", "low", "high", *_LAWS, "noise"]),
        pd.DataFrame(tails, columns=["model", "tensor", "distance", "data", *_LAWS]),
    )

"""The fitted α of each model's weights and biases: its distribution and its trend with depth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

KINDS = ("weight", "bias")
BIN_WIDTH = 0.05

_TREND_COLUMNS = ("model", "kind", "fits", "tensors", "median_alpha")
_TREND_COLUMNS_BY_DEPTH = ("first_third", "last_third", "rank_correlation")


def _groups(table: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for model, rows in table[table["alpha"].notna()].groupby("model", sort=False):
        for kind in KINDS:
            yield str(model), kind, rows[rows["kind"] == kind]


def alpha_histograms(table: pd.DataFrame) -> pd.DataFrame:
    """Counts of sound and of doubtful fits, by model, kind and bin of α."""
    edges = np.linspace(0, 2, round(2 / BIN_WIDTH) + 1)
    bins = []
    for model, kind, rows in _groups(table):
        sound, doubtful = (
            np.histogram(rows["alpha"][rows["sound"] == wanted], edges)[0]
            for wanted in (True, False)
        )
        counted = zip(edges[:-1], edges[1:], sound, doubtful, strict=True)
        bins += [(model, kind, *one) for one in counted if one[2] + one[3]]
    return pd.DataFrame(bins, columns=["model", "kind", "low", "high", "sound", "doubtful"])


def alpha_trends(table: pd.DataFrame) -> pd.DataFrame:
    """Median α, overall and at both ends of each model, over all fits and over the sound ones."""
    trends = []
    for model, kind, rows in _groups(table):
        for fits, alpha in (("all", rows["alpha"]), ("sound", rows["alpha"][rows["sound"]])):
            third = len(alpha) // 3
            ranks = alpha.rank()
            varies = third and alpha.nunique() > 1
            correlation = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] if varies else np.nan
            ends = alpha.head(third).median(), alpha.tail(third).median()
            trends.append((model, kind, fits, len(alpha), alpha.median(), *ends, correlation))
    return pd.DataFrame(trends, columns=[*_TREND_COLUMNS, *_TREND_COLUMNS_BY_DEPTH])

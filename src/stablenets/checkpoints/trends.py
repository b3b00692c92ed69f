"""The fitted α of each model's weights and biases: its distribution and its trend with depth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

KINDS = ("weight", "bias")
BIN_WIDTH = 0.05  # in √(2 − α), so that bins are finer near 2, where a transformer's tensors crowd

_MEASURES = ("tensors", "median_alpha", "first_third", "last_third", "rank_correlation")
_VERSIONS = ("", "_rescaled")  # how the columns of the pooled and of the rescaled fit end


def _groups(table: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for model, rows in table[table["alpha"].notna()].groupby("model", sort=False):
        for kind in KINDS:
            yield str(model), kind, rows[rows["kind"] == kind]


def alpha_histograms(table: pd.DataFrame) -> pd.DataFrame:
    """Counts of sound and of doubtful fits, by model, kind and bin of α."""
    edges = (2 - np.arange(np.sqrt(2), step=BIN_WIDTH)[::-1] ** 2).round(10)
    bins = []
    for model, kind, rows in _groups(table):
        sound, doubtful = (
            np.histogram(rows["alpha"][rows["sound"] == wanted], edges)[0]
            for wanted in (True, False)
        )
        counted = zip(edges[:-1], edges[1:], sound, doubtful, strict=True)
        bins += [(model, kind, *one) for one in counted if one[2] + one[3]]
    return pd.DataFrame(bins, columns=["model", "kind", "low", "high", "sound", "doubtful"])


def _trend(alpha: pd.Series) -> tuple[float, ...]:
    """The values of _MEASURES."""
    third, ranks = len(alpha) // 3, alpha.rank()
    varies = third and alpha.nunique() > 1
    correlation = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] if varies else np.nan
    ends = alpha.head(third).median(), alpha.tail(third).median()
    return len(alpha), alpha.median(), *ends, correlation


def alpha_trends(table: pd.DataFrame) -> pd.DataFrame:
    """Median α, overall and at both ends of each model, over all fits and over the sound ones."""
    trends = []
    for model, kind, rows in _groups(table):
        for fits in ("all", "sound"):
            measures: list[float] = []
            for version in _VERSIONS:
                chosen = rows if fits == "all" else rows[rows[f"sound{version}"]]
                measures += _trend(chosen[f"alpha{version}"].dropna())
            trends.append((model, kind, fits, *measures))
    columns = [measure + version for version in _VERSIONS for measure in _MEASURES]
    return pd.DataFrame(trends, columns=["model", "kind", "fits", *columns])

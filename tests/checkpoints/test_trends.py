import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from stablenets.checkpoints.table import fits_table
from stablenets.checkpoints.trends import alpha_histograms, alpha_trends


def table_of(alphas):
    status = {True: "alpha at bound", False: "ok"}
    return fits_table(
        {"model": "m", "kind": "weight", "alpha": alpha, "status": status[alpha == 2]}
        for alpha in alphas
    )


@given(st.lists(st.floats(0.1, 2), min_size=1))
def test_every_fit_is_in_one_bin(alphas):
    bins = alpha_histograms(table_of(alphas))
    assert bins["doubtful"].sum() == alphas.count(2)
    assert bins["sound"].sum() == len(alphas) - alphas.count(2)
    assert all(((bins["low"] <= alpha) & (alpha <= bins["high"])).any() for alpha in alphas)


def test_trends():
    alphas = [1.2, 1.0, 1.7, 1.5, 2.0, 2.0]
    every, sound, *biases = alpha_trends(table_of(alphas)).to_dict("records")
    assert (every["first_third"], every["median_alpha"], every["last_third"]) == (1.1, 1.6, 2)
    assert every["rank_correlation"] == pytest.approx(spearmanr(alphas, range(6)).statistic)
    assert (sound["tensors"], sound["last_third"]) == (4, 1.5)
    assert all(row["tensors"] == 0 and np.isnan(row["median_alpha"]) for row in biases)

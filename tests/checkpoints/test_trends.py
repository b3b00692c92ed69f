import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from stablenets.checkpoints.table import fits_table
from stablenets.checkpoints.trends import alpha_histograms, alpha_trends


def table_of(alphas):
    """The fits at α = 2 stand for doubtful ones."""
    return fits_table(
        {"model": "m", "kind": "weight", "alpha": alpha, "sound": alpha < 2}
        | {"alpha_rescaled": 3 - alpha, "sound_rescaled": alpha > 1}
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
    assert every["rank_correlation_rescaled"] == pytest.approx(-every["rank_correlation"])
    assert (every["first_third_rescaled"], sound["tensors_rescaled"]) == (1.9, 5)


def test_values_near_two_are_spread_over_several_bins():
    assert len(alpha_histograms(table_of([1.955, 1.97, 1.985, 1.995, 2.0]))) == 5

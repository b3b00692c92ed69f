import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stablenets import SpectralMeasure
from stablenets.experiments.comparison.agreement import agreement_rows
from stablenets.experiments.comparison.distances import ks_between, ks_noise, ks_to_stable

SAMPLES = st.lists(st.integers(-9, 9), min_size=3, max_size=40).map(lambda ties: np.array(ties) / 3)


@given(SAMPLES, SAMPLES)
def test_distances_are_scipys(first, second):
    assert ks_between(first, second) == pytest.approx(
        stats.ks_2samp(first, second, method="asymp").statistic
    )
    assert ks_to_stable(first, 1, 2) == pytest.approx(
        stats.kstest(first, stats.cauchy(0, 2).cdf).statistic
    )


def test_noise_is_the_five_percent_point():
    assert ks_noise(10_000) == pytest.approx(stats.kstwo.isf(0.05, 10_000), rel=2e-3)
    assert ks_noise(20_000, 20_000) == pytest.approx(ks_noise(10_000))


def test_a_wrong_difference_shows_only_along_the_difference():
    right, wrong = (SpectralMeasure(1.5, [[1, 1], [d, -d]]) for d in (1e-6, 1.2e-6))
    for row in agreement_rows(right.sample(50_000, rng=0), wrong.sample(50_000, rng=1), right):
        differs = row["projection"] == "difference"
        assert row["ks_network_accurate"] < ks_noise(50_000, rate=1e-4)
        assert (row["ks_limit_accurate"] > ks_noise(50_000, rate=1e-4)) == differs
        assert (row["ks_network_limit"] > ks_noise(50_000, 50_000, rate=1e-4)) == differs

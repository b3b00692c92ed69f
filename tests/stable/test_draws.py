from functools import partial

import numpy as np
import pytest
from same_law import follows
from scipy import stats

from stablenets.stable.draws import rvs
from stablenets.stable.law import cdf


@pytest.mark.parametrize(
    ("alpha", "beta", "law"),
    [
        (2, 0, stats.norm(100, 5 * np.sqrt(2))),
        (2, 1, stats.norm(100, 5 * np.sqrt(2))),
        (1, 0, stats.cauchy(100, 5)),
        (0.5, 1, stats.levy(100, 5)),
        (0.5, -1, stats.levy_l(100, 5)),
    ],
)
def test_closed_forms(alpha, beta, law):
    assert follows(rvs(alpha, beta, 100, 5, size=200_000, rng=0), law.cdf)


@pytest.mark.parametrize(
    ("alpha", "beta"),
    [(1, 1), (1, -0.4), (1 + 1e-9, 0.7), (0.15, 0.3), (0.8, -1), (1.5, 0.8), (1.98, 1)],
)
def test_follows_the_law_and_not_a_nearby_one(alpha, beta):
    draws = rvs(alpha, beta, 1, 3, size=200_000, rng=1)
    assert follows(draws, partial(cdf, alpha=alpha, beta=beta, loc=1, scale=3))
    assert not follows(
        draws, partial(cdf, alpha=alpha, beta=beta, loc=1, scale=4 if alpha < 0.5 else 3.2)
    )


@pytest.mark.parametrize("alpha", [1e-3, 0.02])
def test_small_alpha_overflows_without_nan(alpha):
    draws = rvs(alpha, 0.5, size=200_000, rng=2)
    # As α → 0, |S|^(−α) becomes a standard exponential.
    assert not np.isnan(draws).any()
    assert np.mean(np.abs(draws) > 1) == pytest.approx(1 - np.exp(-1), abs=0.01)


def test_shapes_and_broadcasting():
    assert isinstance(rvs(1.5, rng=0), float)
    assert rvs(1.5, size=0).shape == (0,)
    assert rvs(1.5, loc=[1, 2, 3]).shape == (3,)
    draws = rvs([1, 2, 0.5], [0, 0, 1], size=(20_001, 3), rng=3)
    for column, law in zip(draws.T, [stats.cauchy, stats.norm(0, 2**0.5), stats.levy], strict=True):
        assert follows(column, law.cdf)


def test_a_seed_repeats_and_a_generator_moves_on():
    rng = np.random.default_rng(5)
    assert rvs(1.2, rng=5) == rvs(1.2, rng=5) == rvs(1.2, rng=rng) != rvs(1.2, rng=rng)


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": 0},
        {"alpha": 2.1},
        {"beta": 2},
        {"scale": -1},
        {"loc": np.nan},
        {"size": -1},
        {"size": 2.5},
        {"rng": "a"},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        rvs(**{"alpha": 1.5, **bad})


def test_s0_draws_are_shifted_s1_draws_and_continuous_at_one():
    def s0(alpha, beta):
        return rvs(alpha, beta, size=1000, rng=0, parameterization="S0")

    s1 = rvs(1.9, 0.1, size=1000, rng=0)
    np.testing.assert_allclose(s0(1.9, 0.1) - s1, 0.01583844403, rtol=1e-9)
    for gap in (-1e-15, 1e-12, -2e-8, 1e-7):
        np.testing.assert_allclose(s0(1 + gap, 0.7), s0(1, 0.7), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("alpha", [1.5, np.linspace(0.5, 2, 7)])
def test_batches_leave_the_draws_as_they_are(monkeypatch, alpha):
    whole = rvs(alpha, 0.5, np.arange(7), size=(5, 7), rng=0)
    monkeypatch.setattr("stablenets.stable.draws.BATCH", 16)
    assert (rvs(alpha, 0.5, np.arange(7), size=(5, 7), rng=0) == whole).all()

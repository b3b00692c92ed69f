import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate

from stablenets import StableRegressor
from stablenets.prediction.target_scale import TargetScale, best_scale


def growth(rows, seed=0):
    """A log-normal target, with its true mean."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 2))
    centres = np.exp(x.sum(axis=1))
    return x, centres * rng.lognormal(0, 0.5, rows), centres * np.exp(0.5**2 / 2)


@given(st.integers(0, 10**6), st.sampled_from([-2.6, -1.3, 0, 1.3, 2.6]), st.floats(-50, 50))
def test_the_scale_has_an_inverse_and_its_slope(seed, bend, exponent):
    y = 10**exponent * np.random.default_rng(seed).lognormal(size=50)
    scale, grid = TargetScale(y, bend), y.max() * np.linspace(-1, 3, 101)
    values, logs = scale.forward(grid)
    step = 1e-7 * y.max()
    np.testing.assert_allclose(scale.back(values), grid, atol=1e-10 * y.max())
    slopes = (scale.forward(grid + step)[0] - values) / step
    np.testing.assert_allclose(np.exp(logs), slopes, rtol=1e-3)
    assert logs[-1] == logs[-2] and logs[0] == logs[1]


@pytest.mark.parametrize(
    ("kind", "sign"), [("products", 1), ("mirrored", -1), ("sums", 0), ("counts", 0)]
)
def test_it_bends_only_where_the_targets_fit_better(kind, sign):
    rng, (x, y, _) = np.random.default_rng(1), growth(400)
    if kind == "sums":  # as skewed, but linear and with even noise
        x = np.exp(2 * x)
        y = x.sum(axis=1) + 0.1 * rng.standard_normal(400)
    y = {"mirrored": -y, "counts": y.round()}.get(kind, y)
    inputs = np.column_stack([(x - x.mean(axis=0)) / x.std(axis=0), np.ones(400)])
    assert np.sign(best_scale(inputs, y, 1.0, 15, rng).bend) == sign


def test_a_skewed_target_gets_its_mean_and_one_consistent_law():
    model = StableRegressor(n_units=15, n_chains=2, n_sweeps=100, random_state=0)
    model.fit(*growth(2_000)[:2])
    new, observed, means = growth(2_000, seed=1)
    assert np.mean(model.predict(new) / means) == pytest.approx(1, abs=0.04)  # the median is 0.88
    below = model.cdf(new, observed)
    assert np.mean(below < 0.05) == pytest.approx(0.05, abs=0.025)
    assert np.mean(below > 0.95) == pytest.approx(0.05, abs=0.025)
    low, high = model.predict_quantiles(new[:1], [0.1, 0.8])[0]
    grid = np.linspace(low, high, 201)
    density = np.exp(model.log_density(new[[0] * 201], grid))
    assert integrate.simpson(density, x=grid) == pytest.approx(0.7, abs=1e-4)
    draws = model.sample_y(new[:1], 10_000)
    assert np.mean((low < draws) & (draws < high)) == pytest.approx(0.7, abs=0.02)

import pickle

import numpy as np
import pandas as pd
import pytest
from same_law import follows, plausible_count
from scipy import stats
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from stablenets import StableClassifier, StableRegressor


def regressor(**options):
    return StableRegressor(
        **{"n_units": 15, "n_chains": 2, "n_sweeps": 100, "random_state": 0, **options}
    )


def classifier(**options):
    return StableClassifier(**{"n_chains": 2, "n_sweeps": 60, "random_state": 0, **options})


def data(rows=150, columns=3, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, columns))
    truth = np.sin(3 * x[:, 0]) + x[:, 1]
    return x, truth + noise * rng.standard_normal(rows), truth


def error(model, columns=3):
    new, _, truth = data(200, columns, seed=1)
    return np.sqrt(np.mean((model.predict(new) - truth) ** 2))


@pytest.mark.slow
@pytest.mark.parametrize("model", [regressor(n_sweeps=20), classifier(n_sweeps=30, n_units=4)])
def test_it_passes_the_checks_of_scikit_learn(model):
    check_estimator(model, on_skip=None)


def test_intervals_cover_where_the_noise_is_small_and_where_it_is_large():
    x, y, truth = data(1_400, noise=1)
    y = truth + (y - truth) * np.where(x[:, 2] > 0, 0.5, 0.1)
    model, new, observed = regressor(n_sweeps=200).fit(x[:600], y[:600]), x[600:], y[600:]
    lower, upper = model.predict_quantiles(new, [0.05, 0.95]).T
    inside = (lower < observed) & (observed < upper)
    for side in new[:, 2] > 0, new[:, 2] < 0:
        assert plausible_count(inside[side].sum(), side.sum(), 0.9)
        assert not plausible_count(inside[side].sum(), side.sum(), 0.75)
    assert np.median((upper - lower)[new[:, 2] > 0]) > 3 * np.median((upper - lower)[new[:, 2] < 0])


def test_draws_density_and_quantiles_describe_one_law():
    x, y, _ = data()
    model = regressor().fit(x, 40 * y + 7)
    draws = model.sample_y(x[:1], n_samples=3_000)[0]

    def cdf(values):
        return model.cdf(x[[0] * len(values)], values)

    assert follows(draws, cdf) and not follows(draws + 0.3 * stats.iqr(draws), cdf)
    ends = model.predict_quantiles(x[:1], [0.1, 0.7])[0]
    grid = np.linspace(*ends, 200)
    assert np.trapezoid(np.exp(model.log_density(x[[0] * 200], grid)), grid) == pytest.approx(
        0.6, 1e-4
    )


@pytest.mark.parametrize("make", [regressor, classifier])
def test_one_seed_gives_one_result_on_any_threads_and_after_pickling(make):
    x, y, _ = data(300)
    frame, y = (
        pd.DataFrame(x, columns=list("abc")),
        y if make is regressor else np.where(y > 0, "up", "down"),
    )
    one, other, third = (
        make(n_sweeps=12, threads=n, random_state=s).fit(frame, y)
        for n, s in ((1, 0), (3, 0), (1, 1))
    )
    method = "predict" if make is regressor else "predict_proba"
    results = [getattr(m, method)(frame) for m in (one, pickle.loads(pickle.dumps(other)), third)]
    assert np.array_equal(results[0], results[1]) and not np.array_equal(results[0], results[2])
    assert one.convergence(frame).r_hat.shape == results[0].shape
    with pytest.raises(ValueError, match="feature names"):
        one.predict(frame[["b", "a", "c"]])


def test_classes_are_learned_in_a_pipeline():
    x, y, _ = data(240)
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [-0.5, 0.5])]
    assert (
        cross_val_score(make_pipeline(StandardScaler(), classifier()), x, labels, cv=2).min() > 0.85
    )


def test_labels_that_are_noise_get_their_frequencies():
    x, labels = data(300)[0], np.random.default_rng(1).random(300) < 0.25
    probabilities = classifier().fit(x, labels).predict_proba(data(seed=2)[0])[:, 1]
    assert np.abs(probabilities - labels.mean()).mean() < 0.05


def test_units_of_measurement_do_not_matter():
    x, y, _ = data()
    scales = np.array([2.0**-600, 2.0**600, 1])
    plain, scaled = (
        regressor(n_sweeps=12).fit(x, y),
        regressor(n_sweeps=12).fit(x * scales, y * 2.0**-700),
    )
    np.testing.assert_allclose(scaled.predict(x * scales) * 2.0**700, plain.predict(x))


def test_repeated_rows_and_constant_columns():
    x, y, _ = data()
    x[:, 2] = 0.1
    model = regressor().fit(np.tile(x, (3, 1)), np.tile(y, 3))
    assert error(model) < 0.1 and model.feature_importances_[2] == 0
    assert regressor().fit(x[:, 2:], y).predict([[5]]) == pytest.approx(y.mean(), abs=0.1)
    assert regressor().fit(x, np.full(150, 3e-9)).predict(x) == pytest.approx(3e-9, rel=1e-3, abs=0)


def test_more_features_than_rows():
    x, y, _ = data(60, 100)
    model = regressor(n_sweeps=300).fit(x, y)
    assert error(model, 100) < 0.38  # no linear function does better than 0.41
    assert model.feature_importances_[:2].sum() > 0.8


def test_noiseless_targets():
    assert error(regressor(n_sweeps=200).fit(*data(noise=0)[:2])) < 0.01


@pytest.mark.parametrize("size", [10, 1e9])
def test_outliers_in_targets_and_features_are_ignored(size):
    x, y, _ = data()
    y[:8], x[8, 0] = size, size
    assert error(regressor().fit(x, y)) < 0.1


def test_far_extrapolation_is_finite_and_unsure():
    x, y, _ = data()
    model, far = regressor().fit(x, y), [[0, 0, 0], [30, -30, 0], [1e300, 1e300, -1e300]]
    widths = np.diff(model.predict_quantiles(far, [0.05, 0.95])).ravel()
    assert np.abs(model.predict(far)).max() < 300 and widths[1:].min() > 3 * widths[0]
    assert widths.max() < 2_000


def test_progress_is_shown_when_it_is_asked_for(capsys):
    for progress in None, True:
        regressor(n_sweeps=10, progress=progress).fit(*data(20)[:2])
        assert ("20/20" in capsys.readouterr().err) == bool(progress)


@pytest.mark.parametrize(
    "options",
    [
        {"stability": 0.3},
        {"n_units": 0},
        {"n_chains": 1.5},
        {"n_sweeps": 3},
        {"threads": 0},
        {"random_state": "a"},
    ],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        regressor(**options).fit(*data(20)[:2])


def test_counts_are_not_explained_by_their_zeros_alone():
    x, _, truth = data(300)
    rates = np.exp(truth - 1.3)
    model = regressor(n_sweeps=300).fit(x, np.random.default_rng(0).poisson(rates))
    assert model.predict(x).mean() == pytest.approx(rates.mean(), rel=0.25)

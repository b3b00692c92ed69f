from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import comparison_of, fit
from stablenets.stable.fitting.gaussian_and_student import MOST_DEGREES, fit_gaussian, fit_student
from stablenets.stable.fitting.goodness import CDF_BINS
from stablenets.stable.law import cdf


def judged(data, pruned=False):
    found = fit(data, pruned=pruned)
    return found, asdict(found.goodness), comparison_of(found).curves()


@pytest.mark.parametrize("n", [2000, 100_000])  # distinct values, and bins
def test_measures_and_curves_equal_those_of_the_raw_values(n):
    data = 3 + 0.01 * np.random.default_rng(0).standard_t(4, n)
    found, measures, curves = judged(data)
    levels = {
        "stable": cdf(data, found.alpha, found.beta, found.loc, found.scale),
        "gaussian": stats.norm.cdf(data, data.mean(), data.std()),
    }
    for law, level in levels.items():
        distance = stats.kstest(level, "uniform").statistic
        assert measures[f"ks_{law}"] == pytest.approx(distance, abs=1e-9 if n < 10_000 else 1e-4)
        counts = np.histogram(level, CDF_BINS, (0, 1))[0]
        assert curves[f"cdf_{law}"] * n / CDF_BINS == pytest.approx(counts, abs=1 + n / 5000)
    gaussian = stats.norm.logpdf(data, data.mean(), data.std()).sum()
    assert measures["loglik_gaussian"] == pytest.approx(gaussian, abs=0.01)
    beyond = [(np.abs(data - np.median(data)) > radius).sum() for radius in curves["radius"]]
    assert curves["tail_data"] * n == pytest.approx(beyond, rel=2e-3, abs=1)


@pytest.mark.parametrize("degrees", [0.6, 3, 30])
def test_students_t_is_as_likely_as_scipys(degrees):
    data = np.sort(stats.t.rvs(degrees, 1, 2, size=1000, random_state=0))
    ours = fit_student(data, np.ones(1000), 0.5, 1.0)
    loglik = stats.t.logpdf(data, ours.degrees, ours.loc, ours.scale).sum()
    assert ours.logpdf(data).sum() == pytest.approx(loglik)
    theirs, loc, scale = stats.t.fit(data, degrees, loc=1, scale=2)
    assert loglik > stats.t.logpdf(data, min(theirs, MOST_DEGREES), loc, scale).sum() - 1e-3


def test_the_gaussian_is_fitted_to_what_pruning_leaves():
    data = np.sort(np.random.default_rng(0).normal(0.2, 1, 3000))
    data = data[np.abs(data) > 0.7]

    def loss(point):
        law = stats.norm(*point)
        return len(data) * np.log(law.cdf(-0.7) + law.sf(0.7)) - law.logpdf(data).sum()

    ours = fit_gaussian(data, np.ones(len(data)), (-0.7, 0.7))
    best = optimize.minimize(loss, [0.2, 1], method="Nelder-Mead").x
    assert [ours.loc, ours.scale] == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("pruned", [0, 0.2, 0.6])
@pytest.mark.parametrize(
    ("draw", "best", "verdict"),
    [
        (lambda rng: rvs(1.6, 0.3, size=50_000, rng=rng), "stable", "compatible"),
        (lambda rng: rng.standard_t(4, 50_000), "student", "approximate"),
    ],
)
def test_stable_data_passes_and_a_near_miss_does_not(draw, best, verdict, pruned):
    """A verdict other than "compatible" has a false-alarm rate of 1%."""
    data = draw(np.random.default_rng(0))
    data[np.abs(data) < np.quantile(np.abs(data), pruned)] = 0
    _, measures, _ = judged(data, pruned=True)
    assert (measures["best_law"], measures["verdict"]) == (best, verdict)


def test_clipped_tails_are_found_where_the_cdf_hides_them():
    data = rvs(1.6, size=20_000, rng=0)
    _, measures, _ = judged(data[np.abs(data) < 25])
    assert measures["ks_stable"] < measures["ks_noise"]
    assert measures["verdict"] == "approximate"


def test_rounding_is_no_misfit():
    _, measures, curves = judged(rvs(1.6, size=200_000, rng=0).astype(np.float16))
    assert measures["verdict"] == "compatible"
    assert np.abs(curves["cdf_stable"] - 1).max() < 2.4 * curves["cdf_noise"]  # false alarm 1e-4


@settings(max_examples=5)
@given(st.integers(-30, 30), st.sampled_from([-1, 1]))
def test_units_and_sign_do_not_matter(exponent, sign):
    data = rvs(1.4, 0.3, size=500, rng=0)
    plain, changed = judged(data)[1], judged(sign * 10.0**exponent * data)[1]
    for name in ("ks_stable", "ks_gaussian", "ks_student", "student_df", "expected_beyond"):
        assert changed[name] == pytest.approx(plain[name], rel=2e-3)


@pytest.mark.parametrize("n", [900, 250_000])
def test_hills_index_is_that_of_the_raw_values(n):
    data = 5 + np.random.default_rng(0).standard_t(3, n)
    far = np.sort(np.abs(data - np.median(data)))[-round(n**0.5) - 1 :]
    index = comparison_of(fit(data)).hill_index()
    assert index == pytest.approx(1 / np.log(far[1:] / far[0]).mean(), rel=2e-3)
    assert abs(index - 3) < 3.9 * 3 / n**0.25  # false alarm 1e-4


@pytest.mark.parametrize("powers", [(-30, -12), (-13, -12), (-9, -6)])
@pytest.mark.parametrize("tiny", [1500, 2000])
def test_a_crowd_of_tiny_values_leaves_students_t_above_the_gaussian(powers, tiny):
    rng = np.random.default_rng(0)
    data = rng.normal(size=3000 + tiny) * np.r_[np.ones(3000), 10 ** rng.uniform(*powers, tiny)]
    goodness = fit(data).goodness
    assert goodness.loglik_student > goodness.loglik_gaussian


def test_there_is_no_goodness_without_a_fit():
    with pytest.raises(ValueError, match="too few values"):
        _ = fit([1, 2, 3]).goodness

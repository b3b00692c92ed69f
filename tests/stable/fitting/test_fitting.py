import math
import pickle

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import fit, fit_summary
from stablenets.stable.law import logpdf
from stablenets.stable.summary import Summary, summarise

Z = stats.norm.isf(1e-4 / 2)  # each statistical check has a false-alarm rate of 1e-4
WEIGHTS = rvs(1.7, 0.3, 0.002, 0.02, size=100_000, rng=5)
SOUND = ("ok", "alpha at bound", "beta at bound")


def loglik(x, alpha, beta, loc_s0, scale):
    return logpdf(x, alpha, beta, loc_s0, scale, "S0").sum()


def parameters(found):
    return np.array([found.alpha, found.beta, found.loc_s0, found.scale])


@pytest.mark.parametrize(
    ("alpha", "beta"), [(0.2, 0.5), (0.6, -0.3), (1.0, 0.4), (1.5, 0.8), (1.9, 0)]
)
def test_it_recovers_the_law_and_rejects_a_near_one(alpha, beta):
    found = fit(rvs(alpha, beta, 0.01, 0.005, size=40_000, rng=1))
    assert found.status == "ok"
    for name, true in {"alpha": alpha, "beta": beta, "scale": 0.005}.items():
        assert abs(getattr(found, name) - true) < Z * found.stderr[name]
    assert abs(found.alpha - 1.04 * alpha) > Z * found.stderr["alpha"]


@pytest.mark.parametrize(("alpha", "beta", "n"), [(1.5, 0.5, 100), (0.9, -0.4, 2000)])
def test_it_is_the_maximum_of_the_plain_likelihood(alpha, beta, n):
    x = rvs(alpha, beta, size=n, rng=2)
    found = fit(x)
    plain = optimize.minimize(
        lambda p: -loglik(x, *p),
        [alpha, beta, np.median(x), 1],
        bounds=[(0.5, 1.99), (-0.99, 0.99), (None, None), (0.1, 9)],
        options={"eps": 1e-6, "ftol": 1e-12},
    )
    assert_allclose(parameters(found), plain.x, atol=2e-4)
    assert_allclose(found.loglik, -plain.fun, atol=1e-5)


def test_the_nodes_are_refined_where_the_density_falls_steeply(monkeypatch):
    x = rvs(0.7, 0.98, size=1_000_000, rng=0)
    summary = summarise(lambda: [x])

    def gain_nearby(found):
        errors = [found.stderr[name] for name in ("alpha", "beta", "loc_s0", "scale")]
        nearby = parameters(found) + 0.02 * np.r_[np.diag(errors), -np.diag(errors)]
        sums = [logpdf(summary.values, *p, "S0") @ summary.counts for p in nearby]
        return max(sums) - found.loglik

    assert gain_nearby(fit_summary(summary)) < 0
    monkeypatch.setattr("stablenets.stable.fitting.search.RULE_ERROR", math.inf)
    assert gain_nearby(fit_summary(summary)) > 0


@pytest.mark.parametrize(("beta", "n", "seed"), [(-0.9, 200, 0), (0.5, 60, 1), (1, 200, 2)])
def test_at_small_alpha_no_other_peak_is_higher(beta, n, seed):
    x = rvs(0.22, beta, size=n, rng=seed)
    found = fit(x)
    rivals = [fit(x, loc=loc).loglik for loc in (0, *x[np.argsort(np.abs(x))[:3]])]
    assert found.status in SOUND
    assert found.loglik > max(rivals) - 1e-3


@settings(max_examples=12)
@given(st.floats(0.7, 2), st.floats(-1, 1), st.integers(-30, 30), st.floats(-1e5, 1e5))
def test_equivariance(alpha, beta, exponent, shift):
    x, factor = rvs(alpha, beta, size=300, rng=3), 10.0**exponent
    one, other = fit(x), fit((shift - x) * factor)
    undone = parameters(other) / [1, -1, -factor, factor] + [0, 0, shift, 0]
    assert one.status == other.status
    assert_allclose(undone, parameters(one), atol=1e-4)


@pytest.mark.parametrize(
    "pins",
    [
        {"beta": 0},
        {"loc": 0.001},
        {"loc": 0.001, "parameterization": "S0"},
        {"alpha": 1, "loc": 0.003},
        {"scale": 0.03, "beta": -0.5},
        {"alpha": 1.6, "beta": 0.1, "loc": 0, "scale": 0.02},
    ],
)
def test_pins_hold_and_the_rest_is_a_maximum(pins):
    x, convention = WEIGHTS[:400], pins.get("parameterization", "S1")
    found = fit(x, **pins)
    best = {name: getattr(found, name) for name in ("alpha", "beta", "loc", "scale")}
    assert found.status == "ok"
    assert_allclose(logpdf(x, **best, parameterization=convention).sum(), found.loglik)
    for name, value in best.items():
        if name in pins:
            assert value == pins[name]
            assert found.stderr[name] < 1e-9
            continue
        for move in np.array([-0.02, 0.02]) * found.stderr[name]:
            moved = {**best, name: value + move}
            assert logpdf(x, **moved, parameterization=convention).sum() < found.loglik


def test_pinned_at_two_it_is_the_gaussian_fit():
    x = WEIGHTS[:1000]
    found, error = fit(x, alpha=2), x.std() / math.sqrt(len(x))
    assert_allclose([found.loc, found.scale], [x.mean(), x.std() / math.sqrt(2)], atol=1e-3 * error)
    assert_allclose([found.stderr["loc"], found.stderr["scale"]], [error, error / 2], rtol=0.01)


def test_cauchy_errors_are_fishers():
    found = fit(stats.cauchy.ppf(np.arange(0.5, 4000) / 4000), beta=0, alpha=1)
    assert_allclose([found.stderr["loc"], found.stderr["scale"]], math.sqrt(2 / 4000), rtol=0.01)


def test_bounds_are_reported():
    x = stats.norm.ppf(np.arange(0.5, 400) / 400)
    gaussian = fit(x)
    assert (gaussian.status, gaussian.alpha, gaussian.beta) == ("alpha at bound", 2, 0)
    assert math.isnan(gaussian.stderr["alpha"])
    low, high = gaussian.alpha_interval
    assert high == 2
    assert_allclose(2 * (gaussian.loglik - fit(x, alpha=low).loglik), 3.84, atol=0.1)
    levy = fit(stats.levy.ppf(np.arange(0.5, 400) / 400))
    assert (levy.status, levy.beta) == ("beta at bound", 1)
    assert abs(levy.alpha - 0.5) < 0.005


@pytest.mark.parametrize(
    ("alpha", "beta", "order"), [(0.25, 0.6, np.sort), (1.1, 0, np.ravel), (1.95, 0.9, np.sort)]
)
def test_binning_moves_alpha_by_less_than_its_bound(alpha, beta, order):
    x = order(rvs(alpha, beta, loc=50, size=100_000, rng=4))
    values, counts = np.unique(x, return_counts=True)
    binned, exact = fit(x), fit_summary(Summary(values, counts, values, values, 0, 0))
    assert binned.binning_error < 1e-5
    assert abs(binned.alpha - exact.alpha) < binned.binning_error + 1e-3 * exact.stderr["alpha"]


def test_the_binning_bound_holds_for_coarse_bins_and_flags_them():
    x = np.sort(WEIGHTS)
    starts = np.unique(np.floor(8 * np.arcsinh(x / 0.02)), return_index=True)[1]
    counts = np.diff(starts, append=len(x))
    means = np.add.reduceat(x, starts) / counts
    coarse = fit_summary(Summary(means, counts, x[starts], x[starts + counts - 1], 0, 0))
    assert coarse.status == "coarse bins"
    assert 1e-4 < abs(coarse.alpha - fit(x).alpha) < coarse.binning_error


def by_magnitude(x, share):
    return np.where(np.abs(x) > np.quantile(np.abs(x), share), x, 0)


def at_random(x, share, value=0):
    return np.where(np.random.default_rng(0).random(x.shape) < share, value, x)


def on_grid(x, step, levels):
    return (np.rint(x / step).clip(-levels, levels) * step).astype(np.float32)


ALTERED = {
    "bfloat16": lambda x: x.astype(ml_dtypes.bfloat16),
    "bfloat16 near 1": lambda x: (1 + x / 6).astype(ml_dtypes.bfloat16),
    "subnormal float16": lambda x: (x * 1e-5).astype(np.float16),
    "pruned at random": lambda x: at_random(x, 0.5),
    "pruned by magnitude": lambda x: by_magnitude(x, 0.5),
    "pruned by magnitude, in bfloat16": lambda x: by_magnitude(x, 0.8).astype(ml_dtypes.bfloat16),
    "int8, clipped": lambda x: on_grid(x, 0.002, 127),
    "int8, pruned at random": lambda x: at_random(on_grid(x, 0.002, 127), 0.3),
    "int4": lambda x: on_grid(x, 0.02, 7),
}


@pytest.mark.parametrize("name", ALTERED)
def test_pruning_and_rounding_leave_alpha_alone(name):
    x = ALTERED[name](WEIGHTS)
    found, plain = fit(x, pruned=True), fit(WEIGHTS)
    assert (found.status, found.zeros, found.n) == ("ok", (x == 0).sum(), (x != 0).sum())
    # What the lost information allows: the difference has the difference of the variances.
    lost = max(found.stderr["alpha"] ** 2 - plain.stderr["alpha"] ** 2, 0)
    assert abs(found.alpha - plain.alpha) < Z * math.sqrt(lost) + 0.1 * plain.stderr["alpha"]


def test_that_check_rejects_a_fit_that_only_drops_the_zeros():
    x = by_magnitude(WEIGHTS, 0.1)
    naive = fit(x[x != 0])
    assert abs(naive.alpha - fit(WEIGHTS).alpha) > Z * naive.stderr["alpha"]


@pytest.mark.parametrize(("n", "share"), [(3000, 0.04), (3000, 0.15), (100_000, 0.04)])
def test_zeros_are_data_whatever_the_shift(n, share):
    x = at_random(WEIGHTS[:n], share)
    found, shifted = fit(x), fit(x + 0.37)
    assert (found.n, found.zeros, found.status) == (n, 0, shifted.status)
    assert_allclose(found.alpha, shifted.alpha, atol=1e-5)
    assert_allclose(found.loglik, loglik(x, *parameters(found)), rtol=1e-7)
    assert found.alpha < fit(x, pruned=True).alpha - 0.01


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [2000, 50_000])
def test_differences_of_rounded_prices_fit_like_whole_cents(n, dtype):
    prices = np.round(100 + np.cumsum(rvs(1.6, scale=0.02, size=n, rng=0)), 2)
    found, cents = fit(np.diff(prices.astype(dtype))), fit(np.diff(np.rint(100 * prices)))
    assert found.status == "ok" and abs(found.alpha - 1.6) < Z * found.stderr["alpha"]
    assert_allclose(found.alpha, cents.alpha, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
@pytest.mark.parametrize("n", [1500, 4096])
def test_a_uniform_initialisation_is_a_poor_fit_and_no_spike(n, dtype):
    for seed in range(8):
        found = fit(np.random.default_rng(seed).uniform(-0.05, 0.05, n).astype(dtype))
        assert (found.status, found.goodness.verdict) == ("alpha at bound", "poor")


@pytest.mark.parametrize("convention", ["S0", "S1"])
def test_the_frozen_law_is_the_fitted_one(convention):
    found = fit(WEIGHTS[:300], parameterization=convention)
    assert_allclose(found.freeze().logpdf(WEIGHTS[:300]).sum(), found.loglik)


def two_of_four(x):
    groups = np.abs(x.reshape(-1, 4))
    return np.where((groups > np.median(groups, axis=1, keepdims=True)).ravel(), x, 0)


@pytest.mark.parametrize(
    ("status", "x"),
    [
        ("spike", at_random(WEIGHTS, 0.12, WEIGHTS * 1e-6)),
        ("spike", at_random(WEIGHTS, 0.005, 0.01)),
        ("spike", WEIGHTS.clip(-0.08, 0.08)),
        ("pruned", two_of_four(WEIGHTS)),
        ("pruned", at_random(by_magnitude(WEIGHTS, 0.5), 0.5)),
    ],
)
def test_doubtful_fits_say_so(status, x):
    found = fit(x, pruned=True)
    assert found.status == status and not found.sound
    assert math.isfinite(found.alpha)


@pytest.mark.parametrize(
    ("status", "x"),
    [
        ("empty", []),
        ("constant", np.zeros(50)),
        ("constant", np.ones(50_000)),
        ("not finite", np.r_[WEIGHTS, np.nan]),
        ("not finite", np.r_[WEIGHTS[:50], np.inf]),
        ("too few values", WEIGHTS[:29]),
        ("degenerate", on_grid(WEIGHTS, 0.02, 1)),
        ("degenerate", at_random(WEIGHTS, 0.3, 0.01)),
    ],
)
def test_no_fit_says_why(status, x):
    found = fit_summary(summarise(lambda: [np.asarray(x)]))
    assert found.status == status
    assert np.isnan([*parameters(found), *found.stderr.values(), *found.alpha_interval]).all()


def test_lists_matrices_and_masked_arrays():
    x = WEIGHTS[:600]
    expected = pickle.loads(pickle.dumps(fit(x)))
    assert fit(x.tolist()) == fit(x.reshape(20, 30).T) == expected
    assert fit(np.ma.masked_invalid(np.r_[x, np.nan])) == expected


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": 0.05},
        {"beta": 2},
        {"loc": np.nan},
        {"scale": -1},
        {"beta": [0, 1]},
        {"parameterization": 0},
        {"data": np.array(["a"])},
        {"data": [[1, 2], [3]]},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        fit(**{"data": WEIGHTS[:50], **bad})


def covers_95_percent(hits):
    return stats.binomtest(int(np.sum(hits)), len(hits), 0.95).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(("alpha", "beta"), [(0.9, 0), (1.5, 0.5)])
def test_standard_errors_cover_and_smaller_ones_would_not(alpha, beta):
    fits = [fit(rvs(alpha, beta, size=1000, rng=seed)) for seed in range(600)]
    for name, true in {"alpha": alpha, "beta": beta, "loc": 0, "scale": 1}.items():
        if name != "loc" or alpha > 1.2:  # near α = 1 the S1 location is far from normal
            z = np.array([abs(getattr(f, name) - true) / f.stderr[name] for f in fits])
            assert covers_95_percent(z < 1.96)
            assert not covers_95_percent(z < 0.75 * 1.96)


@pytest.mark.slow
@pytest.mark.parametrize(("alpha", "n"), [(1.5, 30), (1.95, 1000), (2, 1000)])
def test_the_interval_covers_in_small_samples_and_at_the_bound(alpha, n):
    low, high = np.array([fit(rvs(alpha, size=n, rng=k)).alpha_interval for k in range(300)]).T

    def too_rare(value):
        hits = int(((low <= value) & (value <= high)).sum())
        return stats.binomtest(hits, len(low), 0.95, alternative="less").pvalue < 1e-4

    assert not too_rare(alpha)
    assert too_rare(alpha - 2 / math.sqrt(n))

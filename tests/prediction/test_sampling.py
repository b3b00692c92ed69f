"""The parts of the sampler, each against something independent."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from same_law import follows, same_law
from scipy import signal, special, stats

from stablenets import stable
from stablenets.prediction.noise import FREEDOM, OUTLIER_SCALE, Predictive
from stablenets.prediction.sampling import hamiltonian
from stablenets.prediction.sampling.chains import convergence
from stablenets.prediction.sampling.hamiltonian import Likelihood, Priors, Rows, log_posterior
from stablenets.prediction.sampling.learned_series import Series
from stablenets.prediction.sampling.proposals import propose
from stablenets.prediction.sampling.row_loops import tanh_in_place
from stablenets.prediction.sampling.weight_prior import weight_prior


def test_tanh_has_single_precision_at_every_size():
    sizes = np.append(np.geomspace(1e-30, 1e30, 1_598), [0, np.inf])
    values = np.concatenate([sizes, -sizes]).astype(np.float32)
    expected = np.tanh(values.astype(float))
    tanh_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=4e-7)


@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.7])
def test_the_proposals_keep_the_prior_and_would_not_without_their_ratios(alpha):
    rng, scales, prior = np.random.default_rng(0), np.array([0.2, 1, 3]), weight_prior(alpha)
    kept = []
    for share in 1, 0.5:
        points, new = scales * stable.rvs(alpha, size=(4_000, 3), rng=rng), np.empty(3)
        for point in points:
            for threshold in -rng.standard_exponential(15):
                if share * propose(point, new, scales, 50.0, prior, rng) > threshold:
                    point[:] = new
        reference = abs(stable.rvs(alpha, size=50_000, rng=rng))
        kept.append(same_law(abs(points / scales).ravel(), reference))
    assert kept == [True, False]


@pytest.mark.parametrize("kind", [hamiltonian.GAUSSIAN, hamiltonian.LOG_SCALE, hamiltonian.SOFTMAX])
def test_the_log_posterior_and_its_gradient(kind):
    rng, count = np.random.default_rng(0), 3 if kind == hamiltonian.SOFTMAX else 1
    x, sizes, y = rng.standard_normal((300, 3)), rng.uniform(0.5, 2, 6), rng.standard_normal(300)
    rows, labels, spreads = Rows(x), rng.integers(3, size=300), rng.uniform(1, 2, count + 4)

    def expected(position):
        hidden, standard, offsets, logs = np.split(position, [18, 24, 24 + count])
        units = np.tanh(np.sinh(hidden).reshape(6, 3) * np.exp(logs[:3]) @ x.T)
        terms = (standard * sizes * np.exp(logs[3]))[:, None] * units
        f = terms.reshape(count, -1, 300).sum(axis=1) + offsets[:, None]
        data = [
            stats.norm.logpdf(y, f[0]),
            stats.t.logpdf(y, 5, scale=np.sqrt(np.exp(2 * f[0]) + 0.1)),
            special.log_softmax(f, axis=0)[labels % count, range(300)],
        ][kind]
        prior = stats.hypsecant.logpdf(hidden).sum() + stats.norm.logpdf(standard).sum()
        return data.sum() + prior + stats.norm.logpdf(position[24:], 0.3, spreads).sum()

    targets = [y[None], y[None] ** 2, np.eye(3)[labels].T][kind]
    likelihood = Likelihood(kind, rows.pad(targets), rows.pad(np.ones(300)), 5.0, 0.1)
    priors = Priors(weight_prior(1.0).table, sizes, np.full(count + 4, 0.3), spreads)
    positions, gradient = 0.4 * rng.standard_normal((2, 28 + count)), np.empty(28 + count)
    fitted = np.empty_like(likelihood.targets)
    first, second = (
        log_posterior(p, rows.blocks, likelihood, priors, gradient, fitted) for p in positions
    )
    assert first - second == pytest.approx(
        expected(positions[0]) - expected(positions[1]), abs=1e-3
    )
    steps = 1e-5 * np.eye(len(gradient))
    slopes = [(expected(positions[1] + s) - expected(positions[1] - s)) / 2e-5 for s in steps]
    np.testing.assert_allclose(gradient, slopes, atol=3e-3)


def test_alternating_moves_with_new_labels_keeps_the_prior():
    """Geweke's test of the Hamiltonian move and of the scales' updates together."""
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.standard_normal((4, 2)), np.ones(4)])
    rows, series, draws = Rows(x), Series(1.3, 2, 2, 3, 1.0, rng), []
    series.log_step = np.log(0.4)
    for _ in range(5_000):
        logits = (series.outputs * np.tanh(x @ series.weights.T)).reshape(4, 2, 2).sum(axis=2)
        labels = np.argmax(logits + series.offsets + rng.gumbel(size=(4, 2)), axis=1)
        likelihood = Likelihood(
            hamiltonian.SOFTMAX, rows.pad(np.eye(2)[labels].T), rows.pad(np.ones(4))
        )
        series.glide(rows.blocks, likelihood, 8, 0.0)
        series.update_scales()
        draws.append(
            [
                series.arrivals[0],
                stats.norm.cdf((series.log_amplitude - series.amplitude_centre) / 1.5),
                stats.norm.cdf((series.common - series.common_centre) / 1.5),
                stats.chi2.cdf(3 / series.spread**2, 3),
                stable.cdf(series.weights[0, 0] / np.exp(series.log_scales[0]), 1.3),
            ]
            if len(draws) % 25 == 0
            else None
        )
    thinned = np.array(draws[::25])
    assert all(follows(column, stats.uniform.cdf) for column in thinned.T)
    assert not follows(thinned[:, 1] ** 2, stats.uniform.cdf)


def test_convergence_knows_the_autocorrelation_time_and_sees_a_stuck_chain():
    noise = np.random.default_rng(0).standard_normal((4, 2_000, 50))
    values = np.exp(signal.lfilter([1], [1, -0.8], noise, axis=1))
    r_hat, size = convergence(values)
    assert r_hat.max() < 1.03 and size.mean() == pytest.approx(8_000 / 9, rel=0.1)
    values[0] *= 30
    r_hat, size = convergence(values)
    assert r_hat.min() > 1.2 and size.max() < 30


@given(st.integers(0, 10**6), st.floats(1e-6, 1 - 1e-6), st.floats(-4, 2))
def test_the_predictive_law_is_its_mixture(seed, level, log_scale):
    rng = np.random.default_rng(seed)
    centres, scales = rng.standard_cauchy((3, 5)), 10**log_scale * rng.lognormal(size=(3, 5))
    shares = rng.beta(0.1, 10, 5) + 1e-300
    law = Predictive(centres, scales, shares)
    y = law.quantile(level)
    parts = stats.t(FREEDOM, centres, scales), stats.cauchy(centres, OUTLIER_SCALE)
    below = (1 - shares) * parts[0].cdf(y[:, None]) + shares * parts[1].cdf(y[:, None])
    density = (1 - shares) * parts[0].pdf(y[:, None]) + shares * parts[1].pdf(y[:, None])
    np.testing.assert_allclose([below.mean(axis=1), law.cdf(y)], level, rtol=1e-7)
    np.testing.assert_allclose(law.log_density(y), np.log(density.mean(axis=1)), atol=1e-9)

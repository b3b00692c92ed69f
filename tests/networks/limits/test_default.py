"""The default limit at many inputs, against quadrature on one pair at a time."""

import pickle

import numpy as np
import pytest
from same_law import FALSE_ALARM
from scipy import stats

from stablenets import Activation, Network, SpectralMeasure
from stablenets.layers import Conv, Dense, Flatten
from stablenets.networks.limits.importance import checked


def differences(k, pairs):
    first, second = np.transpose(pairs)
    return np.eye(k)[first] - np.eye(k)[second]


def alone(net, x, pairs):
    return np.array([net.limit(np.asarray(x)[list(pair)]).scale([1, -1]) for pair in pairs])


def joint(limit):
    """What `sample` draws from."""
    return SpectralMeasure(limit.alpha, limit.atoms, limit.masses)


def test_a_question_about_a_pair_has_the_answer_that_it_has_alone():
    net, x = Network(1, 3), np.linspace(-1, 1, 300)
    limit, pair = net.limit(np.append(x, x[8])), net.limit(x[7:9])
    rows = np.eye(301)[[7, 300]]
    t = np.array([[1, -1], [0.3, 2]])
    assert limit.scale(t @ rows) == pytest.approx(pair.scale(t), rel=1e-12)
    assert limit.cf(t @ rows) == pytest.approx(pair.cf(t), rel=1e-12)
    assert limit.project(rows).pdf([1, 1]) == pytest.approx(pair.pdf([1, 1]), rel=1e-6)
    assert limit.project(np.eye(301)[7:10]).scale([1, -1, 0]) == pytest.approx(pair.scale([1, -1]))
    assert "atoms" not in repr(limit)
    assert pickle.loads(pickle.dumps(limit)).scale(rows[0]) == limit.scale(rows[0])


@pytest.mark.parametrize(
    ("net", "x", "t"),
    [
        (Network(1.5, 2, 1, 0), [1e-6, 1, 2], [1, 0, 0]),
        (Network(1.2, 3), [0.3, 0.3001, 2], [1, -1, 0]),
        (Network(1.5, 2, 1, 0.2, Activation(np.cbrt, growth=1 / 3)), [0.3, 0.31, 2], [1, -1, 0]),
    ],
)
def test_jumps_centre_the_scale_where_equal_masses_miss_it(net, x, t):
    truth = net.limit(x[:2]).exponent(t[:2])
    ratios = (
        np.array([net.limit(x, "importance", 4096, seed).exponent(t) for seed in range(40)]) / truth
    )
    assert stats.ttest_1samp(ratios, 1).pvalue > FALSE_ALARM
    assert stats.ttest_1samp(ratios, 1.1).pvalue < FALSE_ALARM


def test_joint_draws_are_right_along_a_tiny_output_and_a_tiny_difference():
    net, x = Network(1.5, 2, 1, 0), [1e-6, 1, 1.001, 2]
    draws = net.limit(x, rng=0).sample(40_000, rng=1) @ np.array([[1, 0, 0, 0], [0, 1, -1, 0]]).T
    scales = np.exp(np.log(np.abs(draws)).mean(axis=0) - np.euler_gamma * (1 / 1.5 - 1))
    assert scales == pytest.approx([4.38e-6, *alone(net, x, [(1, 2)])], rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("alpha", "x", "pairs"),
    [
        (1.9, [0.3, 0.301, 2], [(0, 1), (1, 2)]),
        (0.5, np.linspace(-1, 1, 10), [(1, 2), (3, 6), (0, 8)]),
    ],
)
def test_joint_scales_are_right_at_depth_ten(alpha, x, pairs):
    net = Network(alpha, 10)
    limit = joint(net.limit(x, rng=0))
    assert limit.scale(differences(len(x), pairs)) == pytest.approx(alone(net, x, pairs), rel=0.1)
    assert np.linalg.matrix_rank(limit.atoms) == len(x)


@pytest.mark.slow
def test_many_real_inputs_have_full_rank_and_right_scales():
    from sklearn.datasets import load_digits

    net, x, pairs = Network(1.5, 3, fan_in=True), load_digits().data[:300] / 16, [(0, 30), (5, 299)]
    limit = joint(net.limit(x, rng=0))
    assert limit.scale(differences(300, pairs)) == pytest.approx(alone(net, x, pairs), rel=0.1)
    assert np.linalg.matrix_rank(limit.atoms) == 300


@pytest.mark.slow
@pytest.mark.parametrize("dimension", [1, 4])
def test_many_pairs_at_once_agree_with_each_alone(dimension):
    """On a line they are interpolated. Where features differ by turns, they are sampled."""
    rng = np.random.default_rng(0)
    steps = rng.exponential(0.05, (80, 1)) * np.eye(dimension)[rng.integers(dimension, size=80)]
    net, x, pairs = Network(1.3, 3), np.cumsum(steps, axis=0) - 0.7, [(i, i + 1) for i in range(79)]
    scales = net.limit(x, rng=0).scale(differences(80, pairs))
    assert scales[::10] == pytest.approx(alone(net, x, pairs[::10]), rel=0.05)


def test_a_joint_limit_that_fails_its_check_is_refused_with_its_error(monkeypatch):
    monkeypatch.setattr(checked, "_MOST_MEASURED", 1e-12)
    monkeypatch.setattr(checked, "_GROWTHS", (1,))
    limit = Network(1.5, 2).limit([0, 1, 2], rng=0)
    with pytest.raises(ValueError, match=r"is off by \d+%.*method='importance'"):
        limit.sample(1)
    assert limit.scale([1, -1, 0]) > 0


def test_explicit_points_and_methods_give_what_was_asked():
    net = Network(1.5, 2)
    assert net.limit([0, 1, 2], points=64, rng=0).atoms.shape == (65, 3)
    assert net.limit([0, 1, 2], "mc", rng=0).atoms.shape == (1001, 3)


def test_a_pair_of_images_does_not_depend_on_the_others():
    net, x = (
        Network(1.5, layers=[Conv(2), "tanh", Flatten(), Dense()]),
        np.arange(27.0).reshape(3, 3, 3) / 9,
    )
    assert net.limit(x, rng=0).scale([1, -1, 0]) == pytest.approx(
        net.limit(x[:2], rng=1).scale([1, -1]), 0.05
    )


def test_outputs_that_coincide_to_rounding_are_marked():
    shallow, deep = (Network(2, depth, activation="sigmoid").limit([-0.5, 1]) for depth in (3, 30))
    assert shallow.resolves([[1, 0], [1, -1]]).all()
    assert deep.resolves([[1, 0], [1, -1]]).tolist() == [True, False]
    assert deep.scale_error([1, -1]) > deep.scale([1, -1])


@pytest.mark.parametrize("alpha", [0.7, 2])
@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(0, 0), (0, 1), (1, 0)])
def test_degenerate_joint_limits_stay_on_their_lines(alpha, sigma_w, sigma_b):
    draws = Network(alpha, 2, sigma_w, sigma_b).limit([0, 1, -1], rng=0).sample(20, rng=0)
    assert draws.any() == bool(sigma_w or sigma_b)
    np.testing.assert_allclose(draws[:, 1] + draws[:, 2], 2 * draws[:, 0], atol=1e-7)


@pytest.mark.slow
def test_deep_quadrature_is_not_decided_by_rounding():
    first, second = (Network(1, 100).limit([-0.5, 1 + gap]).scale([1, -1]) for gap in (0, 1e-9))
    assert [first, second] == pytest.approx([5.48e-6] * 2, rel=0.02)  # at twice the fineness

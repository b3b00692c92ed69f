import pickle
import warnings

import numpy as np
import pytest
from prediction_proofs import NOISE, X, Y, calibration_ranks, distance, weighted_networks
from same_law import FALSE_ALARM, follows, same_law
from scipy import stats

from stablenets import Network
from stablenets.layers import Conv, Dense, Flatten, Residual
from stablenets.prediction.posterior import posterior

# Most chains here are short.
pytestmark = pytest.mark.filterwarnings("ignore:the (chains disagree|draws miss)")


@pytest.mark.slow
@pytest.mark.parametrize(("alpha", "depth", "width"), [(0.6, 2, 150), (1.8, 2, 150), (1.3, 3, 80)])
def test_it_is_the_law_of_wide_networks_given_the_data(alpha, depth, width):
    networks = weighted_networks(Network(alpha, depth), width, 100_000, np.random.default_rng(0))
    right, wrong = (
        posterior(Network(alpha, depth, sigma_w), X, Y, NOISE, 1, sweeps=500, terms=24, points=128)
        for sigma_w in (1, 2.5 ** (1 / alpha))
    )
    assert distance(right, *networks)[1] > FALSE_ALARM > distance(wrong, *networks)[1]


@pytest.mark.slow
@pytest.mark.parametrize(("depth", "width"), [(2, 3_000), (3, 300)])
def test_true_values_have_uniform_ranks_among_the_draws(depth, width):
    rng, network = np.random.default_rng(0), Network(1.2, depth)
    x, sizes = rng.standard_normal((9, 2)), {"sweeps": 80, "terms": 16, "points": 64}
    truths = network.sample(x, width, 150, rng)
    right = calibration_ranks(network, truths, x, 0.2, rng, **sizes)
    wrong = calibration_ranks(Network(1.2, depth, 0.1), truths, x, 0.2, rng, **sizes)
    assert follows(right[:, 0], stats.uniform.cdf) and follows(right[:, 1], stats.uniform.cdf)
    assert not follows(abs(2 * wrong[:, 0] - 1), stats.uniform.cdf)


@pytest.mark.parametrize(
    ("alpha", "middle"),
    [
        (0.5, ["tanh"]),
        (1.9, ["tanh"]),
        (1.2, [np.sin]),
        (0.7, ["tanh", Dense(3, 0.2), "tanh"]),
        (1.6, [np.cos, Dense(0.7, 0), "tanh", Dense(2, 0.1), np.sin]),
    ],
)
def test_with_data_that_say_nothing_it_is_the_limit(alpha, middle):
    """At α = 1.9 the Gaussian rest is most of the law, and at 0.5 some units are enormous."""
    layers = [Dense(2, 0.5, fan_in=True), *middle, Dense(1.5, 0.3)]
    network, new = Network(alpha, layers=layers), np.array([[0.5, -1], [1, 2]])
    law = posterior(network, [[0, 1], [1, 1]], [0, 0], 1e9, 0, sweeps=700, terms=12, chains=3)
    draws = law.sample(new, 400, rng=0)
    networks = network.sample(new, 200, 3_000, rng=0)
    for direction in [1, 0], [1, -1]:
        assert same_law(draws @ direction, networks @ direction)
    assert not same_law(abs(draws[:, 0]), 2 * abs(networks[:, 0]))


def test_the_rest_tends_to_the_gaussian_process():
    """With many close rows and little noise, most of its components are not integrated out."""
    rng = np.random.default_rng(0)
    x, new = rng.standard_normal((200, 6)), rng.standard_normal((20, 6))
    gaussian = Network(2, 2, 0.5)
    y = gaussian.limit(x).sample(1, rng=0)[0] + 0.05 * rng.standard_normal(200)
    mean, covariance = posterior(gaussian, x, y, 0.05).moments(new)
    law = posterior(Network(1.9999, 2, 0.5), x, y, 0.05, 0, sweeps=200, terms=8)
    scores = (law.sample(new, 400, rng=0) - mean) / np.sqrt(np.diag(covariance))
    assert np.abs(scores.mean(axis=0)).mean() < 0.2 and 0.9 < scores.std() < 1.1


def test_at_two_it_is_the_arc_cosine_process():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((12, 3)), rng.standard_normal(8)
    first = 2 * (x @ x.T + 0.25)
    sizes = np.sqrt(np.outer(np.diag(first), np.diag(first)))
    angles = np.arccos((first / sizes).clip(-1, 1))
    kernel = 0.5 + sizes * (np.sin(angles) + (np.pi - angles) * np.cos(angles)) / np.pi
    gain = np.linalg.solve(kernel[:8, :8] + 0.01 * np.eye(8), kernel[:8, 8:]).T
    law = posterior(Network(2, 2, 1, 0.5, "relu"), x[:8], y, 0.1)
    mean, covariance = law.moments(x[8:])
    np.testing.assert_allclose(mean, gain @ y, rtol=1e-6)
    np.testing.assert_allclose(covariance, kernel[8:, 8:] - gain @ kernel[:8, 8:], rtol=1e-5)
    draws, direction = law.sample(x[[8, 9, 10, 11, 8]], 4_000, rng=0), np.array([1, -2, 0.5, 1])
    spread = np.sqrt(direction @ covariance @ direction)
    assert follows(draws[:, :4] @ direction, stats.norm(mean @ direction, spread).cdf)
    assert not follows(draws[:, :4] @ direction, stats.norm(mean @ direction, 1.3 * spread).cdf)
    np.testing.assert_allclose(draws[:, 0], draws[:, 4], atol=1e-6)


@pytest.mark.parametrize(
    ("layers", "positions"),
    [
        ([Conv(3), "relu", Flatten(), Dense(), Residual(["tanh", Dense()])], ()),
        ([Conv(3), "erf", Conv(1)], (4, 4)),
    ],
)
def test_at_two_any_architecture_fits_its_data(layers, positions):
    network, images = Network(2, layers=layers), np.random.default_rng(0).normal(size=(5, 4, 4))
    y = network.sample(images, 50, 1, rng=0)[0]
    draws = posterior(network, images, y, 1e-3).sample(images[:2], (3, 2), rng=0)
    assert draws.shape == (3, 2, 2, *positions)
    assert np.abs(draws - y[:2]).max() < 0.01


@pytest.mark.parametrize("depth", [2, 4])
def test_a_draw_is_one_function_whatever_the_inputs_and_the_threads(depth):
    options = {"sweeps": 10, "terms": 8, "points": 32}
    one, other = (
        posterior(Network(1, depth), X, Y, NOISE, 0, threads=n, **options) for n in (1, 3)
    )
    grid = np.linspace(-3, 3, 2_100)
    whole = one.sample(grid, 7, rng=1)
    assert np.array_equal(whole, pickle.loads(pickle.dumps(other)).sample(grid, 7, rng=1))
    np.testing.assert_allclose(one.sample(grid[-2:], 7, rng=1), whole[:, -2:], rtol=1e-9)
    assert one.sample(grid, 0).shape == (0, 2_100) and one.sample(0.5).shape == (1,)


@pytest.mark.parametrize(
    "layers",
    [
        [Dense(1, 0), "tanh", Dense(1, 0)],
        [Dense(0), "tanh", Dense()],
        [Dense(), "tanh", Dense(0)],
        [Dense(1, 0), "tanh", Dense(1, 0), "tanh", Dense(1, 0)],
        [Dense(), "tanh", Dense(0), "tanh", Dense()],
    ],
)
def test_scales_may_be_zero(layers):
    law = posterior(Network(1, layers=layers), [0, 0, 1], [0, 0, 1], 0.1, 0, sweeps=20, terms=8)
    left, right = law.sample([-2, 2], 20, rng=0).T
    np.testing.assert_allclose(left, -right if layers[0].sigma_b == 0 else right, atol=1e-9)


def test_huge_targets_and_repeated_rows_are_fitted():
    x, y = np.repeat([-1.0, 1.0], 20), np.repeat([3e4, -5e4], 20)
    law = posterior(Network(0.5, 2), x, y, 0.1, 0, sweeps=200, terms=16)
    scores = (law.sample([-1, 1], 300, rng=0) - [3e4, -5e4]) / (0.1 / np.sqrt(20))
    assert follows(scores.ravel(), stats.norm.cdf)


def test_each_layer_has_its_own_activation_in_the_chains_and_in_the_draws():
    layers = [Dense(2), "sigmoid", Dense(3), np.sin, Dense(), "erf", Dense()]
    law = posterior(Network(1.2, layers=layers), X, Y, 1e-3, 0, sweeps=60, terms=8, points=32)
    assert np.abs(law.sample(X, 50, rng=0) - Y).max() < 0.01


def test_an_error_in_the_activation_reaches_the_caller():
    def fragile(sums):
        if sums.shape == (16,):
            raise ArithmeticError("mine")
        return np.tanh(sums)

    with pytest.raises(ArithmeticError, match="mine"):
        posterior(Network(1, 2, activation=fragile), X, Y, NOISE, sweeps=10, terms=2)


@pytest.mark.parametrize("depth", [3, 4])
def test_the_data_move_the_first_layer_of_a_deep_network(depth):
    """No fixed draw of a unit has an edge this close to the true one."""
    x = np.random.default_rng(0).uniform(-1, 1, (700, 6))
    y = np.sign(x[:, 0] - x[:, 1] + 0.5 * x[:, 2] - 0.2)
    network = Network(1, depth, fan_in=True)
    law = posterior(network, x[:200], y[:200], 0.05, 0, sweeps=300, terms=8, points=32, chains=3)
    errors = np.median(law.sample(x[200:], 200, rng=0), axis=0) - y[200:]
    assert np.mean(abs(errors) < 0.05) > 0.9


@pytest.mark.parametrize("sigma_b", [1, 0])
def test_a_very_deep_prior_is_flat_unless_the_data_say_otherwise(sigma_b):
    x, network = np.linspace(-1, 1, 16), Network(0.7, 25, 1 if sigma_b else 0.1, sigma_b)
    options = {"sweeps": 150, "terms": 8, "points": 32, "chains": 2}
    step = posterior(network, x, np.sign(x), 0.05, 0, **options).sample(x, 100, rng=0)
    assert np.abs(np.median(step, axis=0) - np.sign(x)).max() < 0.1
    free = posterior(network, x, np.sign(x), 100, 0, **options).sample(x, 100, rng=0)
    assert np.mean(np.ptp(free, axis=1) < 1e-2) > 0.8


def test_draws_that_miss_the_data_are_reported():
    x, y = np.repeat([0.0, 1.0], 20), np.tile([-1.0, 1.0], 20)
    with pytest.warns(RuntimeWarning, match="miss the data by 10 times the noise"):
        posterior(Network(1, 2), x, y, 0.1, 0, sweeps=50, terms=8)


def test_chains_that_disagree_are_reported_to_the_caller():
    x = np.random.default_rng(0).uniform(-1, 1, (60, 8))
    with pytest.warns(RuntimeWarning, match="R-hat") as caught:
        Network(1, 3).posterior(x, np.sign(x).sum(axis=1), 0.05, 0, sweeps=20)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        posterior(Network(1, 3), X, Y, NOISE, 0, sweeps=300, terms=8)


@pytest.mark.parametrize(
    ("network", "changes", "message"),
    [
        (Network(0.4, 2), {}, "alpha from 0.5 to 2"),
        (Network(1, 1), {}, "depth of 2"),
        (Network(1, 2, activation="relu"), {}, "relu.*bounded"),
        (Network(1, layers=[Conv(1), "tanh", Flatten(), Dense()]), {}, "Conv.*Dense layers"),
        (Network(1, layers=[Dense(), Residual(["tanh", Dense()])]), {}, "Residual"),
        (Network(1, layers=[Dense(), Dense()]), {}, "one activation between"),
        (Network(1, 3), {"branches": 0}, "branches"),
        (Network(1, 900), {}, "the weights of a unit"),
        (Network(1, 2), {"y": [1, 2]}, "y must have the shape"),
        (Network(1, 2), {"y": [1, 2, np.nan]}, "y must be finite"),
        (Network(1, 2), {"noise": 0}, "noise must be positive"),
        (Network(1, 2), {"noise": 1e-9}, "noise must be at least"),
        (Network(1, 3), {"x": np.ones(10**5), "y": np.ones(10**5)}, "rows of x × .*lower layer"),
        (Network(2, 2), {"x": np.ones(9_000), "y": np.ones(9_000)}, "8,000 inputs"),
        (
            Network(2, 1),
            {"noise": 1e-12, "x": np.arange(9), "y": np.ones(9)},
            "lost in the rounding",
        ),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(network, changes, message):
    with pytest.raises(ValueError, match=message):
        posterior(network, **{"x": X, "y": Y, "noise": NOISE, **changes})

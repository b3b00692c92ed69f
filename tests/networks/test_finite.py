import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_layers import BOUNDED, PLAIN
from plain_network import plain_networks
from same_law import follows, same_law

from stablenets import Network
from stablenets.networks.finite import FiniteNetworks
from stablenets.stable.law import cdf

X = [[-0.5], [1.0]]
WIDE_X = np.random.default_rng(0).normal(size=(7, 3))
SIZE = 40_000


def views(draws):
    """Marginals, differences, and products, which see dependence among inputs and units."""
    first, last, other_unit = draws[:, 0, 0], draws[:, 0, -1], draws[:, -1, 0]
    # At small α many differences are mere rounding, which has no law to compare.
    difference = np.where(np.isclose(first, last, rtol=1e-13, atol=0), 0, first - last)
    return [first, last, difference, first + last, first * last, first * other_unit]


def agree(first, second):
    return all(same_law(*pair) for pair in zip(views(first), views(second), strict=True))


@pytest.mark.parametrize(
    ("alpha", "x", "width", "depth", "activation", "sigmas"),
    [
        (0.5, X, 3, 4, "tanh", (1, 1)),
        (1.0, X, 2, 2, "erf", (2, 0.3)),
        (1.5, WIDE_X, 4, 3, "sigmoid", (3, 0.1)),
        (2.0, X, 7, 3, "tanh", (1.5, 0.2)),
        (2.0, WIDE_X[:3], 8, 3, "relu", (1, 0.5)),
        (1.3, WIDE_X[:1], 3, 4, "tanh", (1, 0.2)),
        (0.3, WIDE_X[:5], 2, 3, "tanh", (1, 1)),
        (0.08, X, 2, 2, "erf", (1, 0)),
        (1.7, X, 1, 3, "tanh", (1, 0)),
        (0.7, X, 3, 3, "relu", (1, 1)),
        (1.9, WIDE_X[:4], 2, 3, "gelu", (1, 0.1)),
        (1.2, X, 3, 2, "leaky_relu", (1, 0)),
        (1.2, X, 3, 3, "identity", (0.5, 1)),
    ],
)
def test_law_is_that_of_a_plain_network(alpha, x, width, depth, activation, sigmas):
    net = Network(alpha, depth, *sigmas, activation)
    divisor = width * math.log(width) if alpha < 2 and activation not in BOUNDED else width
    rng = np.random.default_rng(1)
    plain = plain_networks(alpha, x, width, depth, SIZE, rng, PLAIN[activation], sigmas, divisor)
    assert agree(net.sample(x, width, SIZE, rng=2, units=width), plain)


@pytest.mark.parametrize("wrong", [{"width": 4}, {"alpha": 1.4}, {"divisor": 3.6}, {"depth": 4}])
def test_that_comparison_rejects_a_slightly_wrong_network(wrong):
    right = {"alpha": 1.5, "width": 3, "depth": 3}
    rng = np.random.default_rng(1)
    plain = plain_networks(x=X, size=SIZE, rng=rng, sigmas=(1, 0.2), **right | wrong)
    assert not agree(Network(1.5, 3, 1, 0.2).sample(X, 3, SIZE, rng=2, units=3), plain)


@pytest.mark.parametrize("alpha", [0.6, 2])
def test_first_layer_is_stable_and_not_divided_by_the_dimension(alpha):
    x = np.random.default_rng(3).normal(size=(3, 401))  # more atoms than one block
    draws = Network(alpha, 1, 0.7, 2).sample(x, width=1, size=2000, rng=4, units=20)
    for t in np.array([[1.0, 0, 0], [0, 1, -1], [1, 2, 3]]):
        scale = (np.sum(np.abs(0.7 * t @ x) ** alpha) + abs(2 * t.sum()) ** alpha) ** (1 / alpha)
        assert follows(draws.reshape(-1, 3) @ t, partial(cdf, alpha=alpha, scale=scale))


@pytest.mark.parametrize("alpha", [0.5, 1.5, 2])
def test_nearly_equal_inputs_keep_their_difference(alpha):
    x = [[1.0], [1 + 1e-8]]  # single precision cannot tell these apart
    plain = plain_networks(alpha, x, 6, 3, SIZE, np.random.default_rng(1), np.arctan)
    draws = Network(alpha, 3, activation=np.arctan).sample(x, 6, SIZE, rng=0, units=6)
    assert agree(draws, plain)
    assert not agree(draws.astype(np.float32), plain)


@pytest.mark.parametrize("alpha", [0.001, 0.02, 0.1, 0.25])
@pytest.mark.parametrize("activation", ["tanh", "gelu", np.sin])
def test_small_alpha_gives_no_nan(alpha, activation):
    assert not np.isnan(Network(alpha, 4, activation=activation).sample(X, 20, 300, rng=0)).any()


@pytest.mark.parametrize(("alpha", "x"), [(2, X), (1.9, X[:1])])
@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_a_homogeneous_network_scales_with_its_inputs(alpha, x, factor):
    net = Network(alpha, 3, sigma_b=0, activation="relu")
    plain, scaled = (net.sample(np.multiply(x, one), 30, 50, rng=0) for one in (1, factor))
    np.testing.assert_allclose(scaled / factor, plain, rtol=1e-9)


def test_degenerate_settings_are_exact():
    draws = Network(1.5, 4, sigma_b=0).sample([[0], [2], [2], [-2]], 9, 100, rng=0)
    assert (draws[:, 0] == 0).all()
    assert (draws[:, 1] == draws[:, 2]).all() and (draws[:, 1] == -draws[:, 3]).all()
    assert draws[:, 1].all()
    only_bias = Network(1, 3, sigma_w=0, sigma_b=2).sample(X, 5, SIZE, rng=0)
    assert follows(only_bias[:, 0], partial(cdf, alpha=1, scale=2))
    assert np.isfinite(Network(1.5, 3, activation="relu").sample(X, 1, 100, rng=0)).all()


@given(st.integers(0, 3000), st.integers(1, 3), st.sampled_from([0.5, 1.5, 2]))
def test_draws_do_not_depend_on_split_threads_or_other_depths(cut, threads, alpha):
    networks = FiniteNetworks(Network(alpha, 4), X, 11, rng=0)
    whole = networks.outputs(range(3000), [2, 4], threads=1)
    parts = [
        networks.outputs(part, [4], threads=threads) for part in (range(cut), range(cut, 3000))
    ]
    assert np.concatenate(parts, axis=1)[0].tobytes() == whole[1].tobytes()
    assert (Network(alpha, 2).sample(X, 11, 3000, rng=0) == whole[0, :, 0]).all()


def test_outputs_are_stable_given_their_exponents():
    networks, t = FiniteNetworks(Network(1.2, 3, 2, 0.5), X, 3, rng=0), np.array([1, -0.7])
    draws = networks.outputs(range(SIZE), [3])[0, :, 0] @ t
    exponents = networks.exponents(range(SIZE), [3], t)[0]
    assert follows(draws / exponents ** (1 / 1.2), partial(cdf, alpha=1.2))
    assert not follows(draws / exponents.mean() ** (1 / 1.2), partial(cdf, alpha=1.2))


@pytest.mark.parametrize(
    "bad",
    [
        {"width": 0},
        {"width": 10**9},
        {"size": -1},
        {"units": 0},
        {"x": [[1], [2, 3]]},
        {"x": [[np.nan]]},
        {"x": []},
        {"rng": -1},
        {"threads": 0},
    ],
)
def test_bad_sample_arguments_are_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))}"):
        Network(1.5, 2).sample(**{"x": X, "width": 3, "size": 5, **bad})


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": 0},
        {"alpha": 2.1},
        {"depth": 0},
        {"sigma_w": -1},
        {"sigma_b": np.nan},
        {"activation": "swish"},
    ],
)
def test_bad_network_arguments_are_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))}"):
        Network(**{"alpha": 1.5, "depth": 2, **bad})

"""Where the separation ends up, against mean-field theory and against the general quadrature."""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import brentq

from stablenets import Network
from stablenets.experiments.studies.depths import MERGED, ending, map_rows
from stablenets.experiments.studies.separation import StableSeparations
from stablenets.experiments.studies.setting import Setting
from stablenets.layers import Dense
from stablenets.layers.activations import as_activation


def rows(alpha, sigmas, **network):
    return list(map_rows(Setting(alpha, network, np.array([[-0.5], [1.0]])), sigmas))


def erf_covariance(sigma_w, variance, covariance):
    return 2 + 2 * sigma_w**2 * 2 / np.pi * np.arcsin(2 * covariance / (1 + 2 * variance))


def erf_variance(sigma_w):
    return brentq(lambda q: erf_covariance(sigma_w, q, q) - q, 1, 1e3)


def erf_slope(sigma_w):
    return 2 * sigma_w**2 * 4 / np.pi / np.sqrt(1 + 4 * erf_variance(sigma_w))


def test_the_gaussian_critical_point_and_both_phases():
    critical = brentq(lambda sigma: erf_slope(sigma) - 1, 0.5, 3)
    sigmas = [0.7, 0.97 * critical, 1.03 * critical, 4]
    found = rows(2, sigmas, activation="erf")
    assert [row["phase"] for row in found] == ["merge", "merge", "apart", "apart"]
    for sigma, row in zip(sigmas[:2], found[:2], strict=True):
        assert row["last_factor"] == pytest.approx(erf_slope(sigma) ** 0.5, rel=1e-3)
    for sigma, row in zip(sigmas[2:], found[2:], strict=True):
        q = erf_variance(sigma)
        c = brentq(lambda c, s=sigma, q=q: erf_covariance(s, q, c) - c, 0, q * (1 - 1e-6))
        assert row["separation"] == pytest.approx(np.sqrt((1 - c / q) / 2), rel=3e-3)


def test_slow_merging_is_not_taken_for_staying_apart():
    (row,) = rows(2, [1.4])
    assert (row["phase"], row["separation"]) == ("merge", 0)
    assert row["last_factor"] ** 2 == pytest.approx(0.943, abs=1e-3)
    assert ending((1 / layer for layer in range(1, 10**6)), 2)["phase"] == "unsettled"


@pytest.mark.parametrize(
    ("alpha", "activation", "sigma_w", "sigma_b"),
    [(1.5, "tanh", 2, 1), (0.6, "erf", 3, 0.3), (1, "sigmoid", 4, 0)],
)
def test_the_deep_recursion_follows_the_general_quadrature(alpha, activation, sigma_w, sigma_b):
    # The first layer's outputs are independent and of scale 1, as at the deep recursion's start.
    layers = [Dense(1, 0), *[activation, Dense(sigma_w, sigma_b)] * 5]
    first, difference = Network(alpha, layers=layers).limit(np.eye(2)).scale([[1, 0], [1, -1]])
    rng = np.random.default_rng(0)
    recursion = StableSeparations(alpha, MERGED, rng)
    runs = (recursion.follow(as_activation(activation), sigma_w, sigma_b, rng) for _ in range(40))
    found = np.mean([next(islice(run, 5, None)) ** alpha for run in runs])
    assert found == pytest.approx((difference / first / 2) ** alpha, rel=0.06)


def test_both_phases_exist_below_two():
    assert [row["phase"] for row in rows(1.5, [0, 0.5, 3])] == ["merge", "merge", "apart"]


def test_relu_merges_at_the_rate_of_its_tail_constant():
    """At α = 1 a layer multiplies the mass off the diagonal by σ_w / π."""
    merging, apart = rows(1, [2, 4], activation="relu")
    assert merging["last_factor"] == pytest.approx(2 / np.pi, rel=1e-3)
    assert (merging["phase"], apart["phase"]) == ("merge", "apart")

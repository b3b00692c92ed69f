"""The studies' estimators against closed forms and against each other."""

import subprocess
import sys

import mpmath
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from stablenets import Network
from stablenets.experiments.studies.catalogue import STUDIES
from stablenets.experiments.studies.channels import digit_images
from stablenets.experiments.studies.depths import layer_rows
from stablenets.experiments.studies.paths import path_rows
from stablenets.experiments.studies.points import point_tables
from stablenets.experiments.studies.setting import Setting
from stablenets.experiments.studies.weight_laws import conditional_cfs, weight_cf
from stablenets.experiments.studies.widths import width_tables
from stablenets.layers import Conv, Dense, Flatten, Residual
from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.sources import PIPELINE

FOUR_SIGMA = 2  # a `noise` is two standard errors; this makes the false-alarm rate 6e-5
DEFAULTS = yaml.safe_load((PIPELINE / "config.yaml").read_text(encoding="utf-8"))
PAIR = np.array([[-0.5], [1.0]])


def setting(alpha, activation="tanh", sigma_b=1, **others):
    return Setting(alpha, {"sigma_b": sigma_b, "activation": activation, **others}, PAIR)


def frames(tables):
    return [pd.DataFrame(rows) for rows in tables]


def test_width_distance_of_a_linear_gaussian_network():
    """There ψ_n / ψ is χ²_n / n, whose Laplace transform is known."""
    table, _ = frames(width_tables(setting(2, "identity", 0), [2], [4, 8, 16, 32], 100_000))
    rows = table.query("activation == 'identity'")
    size, n = np.geomspace(0.03, 30, 400)[:, None], rows["width"].to_numpy()
    wanted = ((1 + 2 * size / n) ** (-n / 2) - np.exp(-size)).max(axis=0)
    assert (np.abs(rows["distance"] - wanted) < FOUR_SIGMA * rows["noise"]).all()
    assert (np.abs(rows["distance"] - 1.2 * wanted) > FOUR_SIGMA * rows["noise"]).any()
    assert rows["rate"].between(-1.05, -0.85).all()
    np.testing.assert_allclose(rows["ratio"] ** 2, stats.chi2.median(n) / n, rtol=0.015)


def test_both_estimates_of_dependence_agree():
    _, rows = frames(width_tables(setting(1.2, "tanh", 0.2), [3], [2, 8], 50_000))
    allowed = FOUR_SIGMA * (rows["direct_noise"] + rows["noise"])
    assert ((rows["correlation"] - rows["direct_correlation"]).abs() < allowed).all()
    assert (rows["correlation"] > 2 * allowed).any()


def test_rounding_is_not_reported_as_an_effect():
    deep = setting(2, "sigmoid")
    distances, dependences = frames(width_tables(deep, [3, 30], [4], 100))
    errors, _ = frames(point_tables(deep, [3, 30], [16], 2))
    for table, column in (
        (distances, "distance"),
        (dependences, "correlation"),
        (errors, "rms_error"),
    ):
        lost = (table["depth"] == 30) & (table["projection"] == "difference")
        assert lost.any() and (table[column].isna() == lost).all()
    differences = pd.DataFrame(layer_rows(deep, 30))["difference"].dropna()
    assert 10 < len(differences) < 30 and (np.diff(differences) < 0).all()


def test_first_layer_of_the_depth_study():
    first = next(layer_rows(setting(1), 2))
    assert [first[key] for key in ("first", "second", "difference")] == pytest.approx([1.5, 2, 1.5])
    off_diagonal = np.hypot(0.5, 1)
    assert first["beyond_0.0001"] == pytest.approx(off_diagonal / (off_diagonal + 2**0.5))


def test_monte_carlo_error_is_that_of_a_chi_square():
    rows, times = frames(point_tables(setting(2, "identity", 0), [2], [200], 100))
    error = rows.query("method == 'mc' and projection == 'first'")["rms_error"].item()
    # The scale is √(χ²_M / M), of variance 1 / 2M.
    assert 1e-4 < stats.chi2.cdf(error**2 * 2 * 200 * 100, 100) < 1 - 1e-4
    assert list(times["method"]) == ["mc", "qmc"]


def test_paths_of_a_linear_network_are_lines():
    table = pd.DataFrame(path_rows(setting(1.5, "identity"), [3], 10, 9))
    paths = table.pivot(index=["source", "draw"], columns="position", values="value").to_numpy()
    assert paths.shape == (6, 9) and np.diff(paths).all()
    np.testing.assert_allclose(np.diff(paths, 2), 0, atol=1e-10)
    np.testing.assert_allclose(table["rescaled"].abs(), table["position"].abs() / 2.5, atol=1e-9)


@pytest.mark.parametrize("alpha", [0.3, 1, 1.7])
def test_the_function_of_a_pareto_weight_is_an_exponential_integral(alpha):
    least = (2 / np.pi * mpmath.gamma(alpha) * np.sin(np.pi * alpha / 2)) ** (1 / alpha)
    for exponent, cf in np.transpose(weight_cf(alpha, "pareto"))[20_000:45_000:5_000]:
        wanted = alpha * mpmath.expint(1 + alpha, -1j * least * exponent ** (1 / alpha)).real
        assert 1 - cf == pytest.approx(float(1 - wanted), rel=2e-3 if alpha < 1 else 1e-4)


@pytest.mark.parametrize(("law", "activation"), [("student", "tanh"), ("pareto", "relu")])
def test_conditional_functions_are_those_of_the_outputs(law, activation):
    def observed(weights):
        net = Network(1.5, 3, 1.3, 0.2, activation, weights=weights)
        return np.cos(0.7 * sizes[:, None] ** (1 / 1.5) * net.sample([0.4], 5, count, 1)[:, 0])

    sizes, count = np.array([0.3, 1, 3]), 100_000
    networks = FiniteNetworks(Network(1.5, 3, 1.3, 0.2, activation, weights=law), [0.4], 5, 0)
    found = conditional_cfs(networks, count, 0.7, sizes).mean(axis=1)
    allowed = 4 * np.sqrt(1 / count)  # each mean has a variance of about 1 / (2 × count) at most
    assert np.abs(found - observed(law).mean(axis=1)).max() < allowed
    assert np.abs(found - observed("stable").mean(axis=1)).max() > allowed


@pytest.mark.slow
def test_the_cnn_approaches_its_limit_on_real_digits():
    images = digit_images()
    assert images.shape == (2, 8, 8) and images.max() == 1
    config = {"study_channels": [2, 24], "study_cnns": 300}
    (table,) = frames(STUDIES["channels"].measure(setting(1.5), config))
    narrow, wide = table.query("projection == 'difference'").itertuples()
    assert wide.distance < narrow.distance / 3
    assert narrow.ratio_low < wide.ratio_low < 1 < wide.ratio_high


CNN = {"layers": [Conv(3), "tanh", Flatten(), Dense()]}
RESIDUAL = {"layers": [Dense(), Residual(["tanh", Dense()])]}


@pytest.mark.parametrize(
    ("name", "network", "changes", "key"),
    [
        ("paths", {}, {"path_inputs": 10_000}, "path_inputs"),
        ("paths", {}, {"width": 1_000_000}, "path_inputs"),
        ("points", {}, {"study_points": [2**20], "depths": [1000]}, "study_points"),
        ("width", {"weights": "student"}, {}, "weights"),
        ("width", RESIDUAL, {}, "layers"),
        *((name, CNN, {}, "layers") for name in STUDIES if name != "width"),
    ],
)
def test_a_study_is_refused_by_the_name_of_the_key(name, network, changes, key):
    STUDIES[name].check(setting(1.5), DEFAULTS)
    with pytest.raises(ValueError, match=f"^{key}"):
        STUDIES[name].check(Setting(1.5, network, np.ones((2, 4, 4))), DEFAULTS | changes)


def test_costs_follow_the_settings():
    larger = {"study_networks": 10**7, "study_repeats": 10**4, "study_cnns": 10**6}
    for name in "width", "weights", "points", "channels":
        usual, large = (STUDIES[name].seconds(setting(1), DEFAULTS | c) for c in ({}, larger))
        assert 1 < usual < 60 and large > 100 * usual


def test_the_catalogue_is_light():
    code = "import sys, stablenets.experiments.studies.catalogue; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "scipy", "pandas", "matplotlib"} & set(loaded)

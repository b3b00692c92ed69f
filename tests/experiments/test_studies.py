"""The studies' estimators against closed forms and against each other."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stablenets.experiments.studies.depths import layer_rows, map_rows
from stablenets.experiments.studies.paths import path_rows
from stablenets.experiments.studies.points import error_rows
from stablenets.experiments.studies.setting import Setting
from stablenets.experiments.studies.widths import independence_rows, width_rows

FOUR_SIGMA = 2  # a `noise` is two standard errors; this makes the false-alarm rate 6e-5


def setting(alpha, activation, sigma_b):
    network = {"sigma_w": 1, "sigma_b": sigma_b, "activation": activation}
    return Setting(alpha, network, np.array([[-0.5], [1.0]]))


def test_width_distance_of_a_linear_gaussian_network():
    """There ψ_n / ψ is χ²_n / n, whose Laplace transform is known."""
    table = pd.DataFrame(width_rows(setting(2, "identity", 0), [2], [4, 8, 16, 32], 100_000))
    rows = table.query("activation == 'identity'")
    size, n = np.geomspace(0.03, 30, 400)[:, None], rows["width"].to_numpy()
    wanted = ((1 + 2 * size / n) ** (-n / 2) - np.exp(-size)).max(axis=0)
    assert (np.abs(rows["distance"] - wanted) < FOUR_SIGMA * rows["noise"]).all()
    assert (np.abs(rows["distance"] - 1.2 * wanted) > FOUR_SIGMA * rows["noise"]).any()
    assert rows["rate"].between(-1.05, -0.85).all()


def test_both_estimates_of_dependence_agree():
    rows = pd.DataFrame(independence_rows(setting(1.2, "tanh", 0.2), [3], [2, 8], 50_000))
    allowed = FOUR_SIGMA * (rows["direct_noise"] + rows["noise"])
    assert ((rows["correlation"] - rows["direct_correlation"]).abs() < allowed).all()
    assert (rows["correlation"] > 2 * allowed).any()


def test_first_layer_of_the_depth_study():
    first = next(layer_rows(setting(1, "tanh", 1), 2))
    assert [first[key] for key in ("first", "second", "difference")] == pytest.approx([1.5, 2, 1.5])
    off_diagonal = np.hypot(0.5, 1)
    assert first["beyond_0.0001"] == pytest.approx(off_diagonal / (off_diagonal + 2**0.5))


def test_gaussian_inputs_merge_at_the_rate_of_mean_field_theory():
    """In the ordered phase a layer shrinks the difference by √(2σ_w² E φ′²), known for erf."""
    variance = 1.0
    for _ in range(100):
        variance = 2 + 2 * 0.49 * 2 / np.pi * np.arcsin(2 * variance / (1 + 2 * variance))
    factor = np.sqrt(2 * 0.49 * 4 / np.pi / np.sqrt(1 + 4 * variance))
    ordered, chaotic = map_rows(setting(2, "erf", 1), 14, [0.7, 4])
    assert ordered["last_factor"] == pytest.approx(factor, rel=1e-3)
    assert chaotic["separation"] > 0.5


def test_monte_carlo_error_is_that_of_a_chi_square():
    rows = pd.DataFrame(error_rows(setting(2, "identity", 0), [2], [200], 100))
    error = rows.query("method == 'mc' and projection == 'first'")["rms_error"].item()
    # The scale is √(χ²_M / M), of variance 1 / 2M.
    assert 1e-4 < stats.chi2.cdf(error**2 * 2 * 200 * 100, 100) < 1 - 1e-4


def test_paths_of_a_linear_network_are_lines():
    table = pd.DataFrame(path_rows(setting(1.5, "identity", 1), [3], 10, 9))
    paths = table.pivot(index=["source", "draw"], columns="position", values="value").to_numpy()
    assert paths.shape == (6, 9) and np.diff(paths).all()
    np.testing.assert_allclose(np.diff(paths, 2), 0, atol=1e-10)

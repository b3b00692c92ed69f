from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from stablenets.experiments import fit_validation as validation
from stablenets.stable.fitting.estimation import fit

FALSE_ALARM = 1e-4  # of each check


def faults(alpha, size, repeats):
    """The columns that lie outside what the number of repeats allows."""
    row = validation.validate(alpha, size, repeats, np.random.default_rng(0))
    least_coverage = stats.binom.ppf(FALSE_ALARM, repeats, 0.95) / repeats
    most_bias = stats.t.isf(FALSE_ALARM / 2, repeats - 1) / np.sqrt(repeats)
    most_unevenness = np.sqrt(stats.chi2.isf(FALSE_ALARM, 39) / 39) * row["cdf_unevenness_noise"]
    wrong = {name: row[name] < least_coverage for name in row if name.endswith("_coverage")}
    for name in validation.PARAMETERS:
        wrong[f"{name}_bias"] = abs(row[f"{name}_bias"]) > most_bias * row[f"{name}_sd"]
    wrong["cdf_unevenness"] = row["cdf_unevenness"] > most_unevenness
    return {name for name in wrong if wrong[name]}


def test_the_fit_passes():
    assert faults(1.5, 3000, 24) == set()


def test_a_slightly_wrong_fit_is_found_out(monkeypatch):
    def wrong(data):
        right = fit(data)
        found = fit(data, alpha=right.alpha + 0.04, scale=right.scale * 1.05)
        return replace(found, stderr={**right.stderr, "beta": right.stderr["beta"] / 3})

    monkeypatch.setattr(validation, "fit", wrong)
    assert faults(1.5, 3000, 24) >= {"alpha_bias", "beta_coverage", "cdf_unevenness"}


def test_at_the_gaussian_alpha_is_nearly_two_and_beta_has_no_true_value():
    """Three of 12 fits would have to fall 0.05 short, which under 1% of them do at this size."""
    row = validation.validate(2.0, 2000, 12, np.random.default_rng(0))
    assert np.isnan(row["beta_bias"]) and row["alpha_bias"] > -0.0125
    assert row["interval_coverage"] >= stats.binom.ppf(FALSE_ALARM, 12, 0.95) / 12
    near = validation.validate(1.95, 2000, 12, np.random.default_rng(0))
    assert 1.95 + near["alpha_bias"] < 2 - 0.0125  # so a fit that always said 2 would not do


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.8])
def test_the_fit_passes_across_alpha(alpha):
    assert faults(alpha, 3000, 120) == set()

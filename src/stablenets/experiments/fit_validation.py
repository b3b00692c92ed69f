"""The fit on synthetic data: its bias, spread and coverage, and the flatness of its cdf values."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from tqdm import tqdm

from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import comparison_of, fit
from stablenets.stable.fitting.goodness import CDF_BINS
from stablenets.stable.parameters import s0_shift

BETAS = (0.0, 0.25, 0.5, 0.75)  # the repeats take these in turn; the fit is equivariant in sign
COVERAGE = 0.95
PARAMETERS = ("alpha", "beta", "loc_s0", "scale")


def _trial(alpha: float, beta: float, size: int, rng: np.random.Generator) -> dict[str, Any]:
    truth = {"alpha": alpha, "beta": beta, "loc_s0": 0.0, "scale": 1.0}
    data = rvs(alpha, beta, -s0_shift(alpha, beta, 1), size=size, rng=rng)
    found = fit(data)
    trial: dict[str, Any] = {"ok": found.status == "ok", "fitted": math.isfinite(found.alpha)}
    for name in PARAMETERS:
        error, stderr = getattr(found, name) - truth[name], found.stderr[name]
        covered = abs(error) <= ndtri((1 + COVERAGE) / 2) * stderr
        trial |= {f"{name}_error": error, f"{name}_se": stderr}
        trial[f"{name}_covered"] = float(covered) if math.isfinite(stderr) else math.nan
    low, high = found.alpha_interval
    trial["interval_covered"] = low <= alpha <= high
    if trial["fitted"]:
        comparison = comparison_of(found)
        trial |= {f"ks_{law}": comparison.distance(law) for law in ("stable", "gaussian")}
        trial |= {"verdict": comparison.verdict(), "histogram": comparison.cdf_histogram("stable")}
    return trial


def _flatness(trials: pd.DataFrame, size: int) -> dict[str, float]:
    """Of all the fitted cdf values together, and of each sample's on average."""
    pooled = np.mean(trials["histogram"].tolist(), axis=0)
    return {
        "cdf_unevenness": math.sqrt(np.mean((pooled - 1) ** 2)),
        "cdf_unevenness_noise": math.sqrt((CDF_BINS - 1) / (size * len(trials))),
        "ks_stable": trials["ks_stable"].mean(),
        "ks_gaussian": trials["ks_gaussian"].mean(),
        "compatible_share": (trials["verdict"] == "compatible").mean(),
    }


def validate(alpha: float, size: int, repeats: int, rng: np.random.Generator) -> dict[str, Any]:
    """One row of fit_validation.csv. All four parameters are fitted, and no fit is discarded."""
    label = f"α = {alpha:g}, n = {size:,}"
    rounds = tqdm(range(repeats), label, unit="fit", disable=None, leave=False)
    trials = pd.DataFrame([_trial(alpha, BETAS[i % len(BETAS)], size, rng) for i in rounds])
    row: dict[str, Any] = {"alpha": alpha, "n": size, "repeats": repeats}
    row |= {"fitted_share": trials["fitted"].mean(), "ok_share": trials["ok"].mean()}
    for name in PARAMETERS:
        errors = trials[f"{name}_error"]
        measured = {
            f"{name}_bias": errors.mean(),
            f"{name}_sd": errors.std(),
            f"{name}_se": trials[f"{name}_se"].median(),
            f"{name}_coverage": trials[f"{name}_covered"].mean(),
        }
        has_truth = name != "beta" or alpha < 2
        row |= measured if has_truth else dict.fromkeys(measured, math.nan)
    row["interval_coverage"] = trials["interval_covered"].mean()
    row["coverage_noise"] = math.sqrt(COVERAGE * (1 - COVERAGE) / repeats)
    return row | (_flatness(trials[trials["fitted"]], size) if trials["fitted"].any() else {})

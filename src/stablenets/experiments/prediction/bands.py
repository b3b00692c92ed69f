"""The study of posterior bands: one network at several α, given a function with a jump."""

import numpy as np
import pandas as pd

from stablenets.layers import Dense
from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats
from stablenets.prediction.posterior import posterior

NOISE = 0.1
_FIRST = Dense(sigma_w=4, sigma_b=2)
_OBSERVATIONS = 50
_GRID = np.linspace(-1, 1, 401)


def _truth(x: Floats) -> Floats:
    return 0.6 * np.sin(3 * x) + np.where(x < 0.2, 0.7, -1.0)


def observations(rng: np.random.Generator) -> pd.DataFrame:
    """One input in each of equal parts of [−1, 1], and its noisy value."""
    x = 2 * (np.arange(_OBSERVATIONS) + rng.random(_OBSERVATIONS)) / _OBSERVATIONS - 1
    return pd.DataFrame({"x": x, "observed": _truth(x) + NOISE * rng.standard_normal(len(x))})


def bands(
    alpha: float, data: pd.DataFrame, rng: np.random.Generator, threads: int = 1
) -> pd.DataFrame:
    """The posterior's median and 90% band on a grid, followed by the rows of `data`."""
    network = Architecture(alpha, layers=[_FIRST, "tanh", Dense()])
    law = posterior(
        network, data["x"], data["observed"], NOISE, rng, threads=threads, progress=False
    )
    lower, median, upper = np.quantile(law.sample(_GRID, 4_000, rng), [0.05, 0.5, 0.95], axis=0)
    grid = {
        "x": _GRID,
        "truth": _truth(_GRID),
        "median": median,
        "lower_90": lower,
        "upper_90": upper,
    }
    table = pd.concat([pd.DataFrame(grid), data], ignore_index=True)
    prior = (
        f"One hidden layer of tanh, with weight scale {_FIRST.sigma_w:g} and bias scale "
        f"{_FIRST.sigma_b:g}. The output's scales are 1, and the noise is {NOISE:g}."
    )
    return table.assign(alpha=alpha, prior=prior)[["alpha", *table, "prior"]]

"""The fits: one for each fold of the cross-validation, and one on all rows for new data."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stablenets.experiments.prediction.gaussian_limit import (
    GaussianLimitClassifier,
    GaussianLimitRegressor,
)
from stablenets.experiments.prediction.problem import Encoder, Problem
from stablenets.numerics.arguments import Floats
from stablenets.prediction.classifier import StableClassifier
from stablenets.prediction.regressor import StableRegressor

Arrays = dict[str, Any]  # by name, each along the predicted rows


def _targets(problem: Problem) -> Floats:
    """The values, or the classes' numbers in the order of their sorted names."""
    return (
        problem.target.factorize(sort=True)[0] if problem.has_classes else problem.target.to_numpy()
    )


def _stable_fit(
    problem: Problem, x: Floats, y: Floats, new: Floats, rng: np.random.Generator, threads: int
) -> tuple[Any, Arrays]:
    kind = StableClassifier if problem.has_classes else StableRegressor
    model: Any = kind(threads=threads, progress=False, random_state=rng).fit(x, y)
    r_hat, effective_size = model.convergence(new)
    if problem.has_classes:
        probabilities = model.predict_proba(new)
        best = np.arange(len(new)), probabilities.argmax(axis=1)
        return model, {
            "probabilities": probabilities,
            "r_hat": r_hat[best],
            "effective_size": effective_size[best],
        }
    lower, upper = model.predict_quantiles(new, [0.05, 0.95]).T
    return model, {
        "prediction": model.predict(new),
        "lower_90": lower,
        "upper_90": upper,
        "r_hat": r_hat,
        "effective_size": effective_size,
    }


def predict_fold(
    problem: Problem, held_out: NDArray[np.bool_], rng: np.random.Generator, threads: int = 1
) -> Arrays:
    """What both models say of the rows marked `held_out`, having learned from the others."""
    encode, targets = Encoder(problem.features[~held_out]), _targets(problem)
    x, y = encode(problem.features[~held_out]), targets[~held_out]
    new, observed = encode(problem.features[held_out]), targets[held_out]
    stable, arrays = _stable_fit(problem, x, y, new, rng, threads)
    arrays["place"] = np.flatnonzero(held_out)
    if problem.has_classes:
        return arrays | {
            "gaussian_probabilities": GaussianLimitClassifier(x, y, rng).predict_proba(new)
        }
    gaussian = GaussianLimitRegressor(x, y, rng)
    for prefix, model in ("", stable), ("gaussian_", gaussian):
        arrays[f"{prefix}log_density"] = model.log_density(new, observed)
        arrays[f"{prefix}cdf"] = model.cdf(new, observed)
    return arrays | {"gaussian_prediction": gaussian.predict(new)}


def predict_new(
    problem: Problem, tables: list[pd.DataFrame], rng: np.random.Generator, threads: int = 1
) -> Arrays:
    """What the stable model says of the rows of `tables`, having learned from all labelled rows."""
    encode = Encoder(problem.features)
    new = np.concatenate([encode(table) for table in tables])
    return _stable_fit(problem, encode(problem.features), _targets(problem), new, rng, threads)[1]

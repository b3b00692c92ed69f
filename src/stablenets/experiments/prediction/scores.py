"""The folds' results as tables: predictions, scores and calibration."""

from typing import Any

import numpy as np
import pandas as pd

from stablenets.experiments.prediction.problem import Problem
from stablenets.numerics.arguments import Floats

Arrays = dict[str, Any]

MODELS = {"stable limit": "", "Gaussian limit": "gaussian_"}  # and the prefixes of their arrays
_LEVELS = np.arange(1, 20) / 20


def joined(folds: list[Arrays]) -> Arrays:
    """The folds' arrays in the order of the rows, with each row's `fold`."""
    folds = [fold | {"fold": np.full(len(fold["place"]), n)} for n, fold in enumerate(folds, 1)]
    order = np.argsort(np.concatenate([fold["place"] for fold in folds]))
    return {name: np.concatenate([fold[name] for fold in folds])[order] for name in folds[0]}


def _predicted(problem: Problem, arrays: Arrays) -> pd.DataFrame:
    columns = {name: arrays.get(name) for name in ("prediction", "lower_90", "upper_90")}
    if problem.has_classes:
        classes, probabilities = problem.target.factorize(sort=True)[1], arrays["probabilities"]
        columns = {"prediction": classes[probabilities.argmax(axis=1)]}
        columns |= {
            f"probability_{name}": p for name, p in zip(classes, probabilities.T, strict=True)
        }
    return pd.DataFrame(columns | {name: arrays[name] for name in ("r_hat", "effective_size")})


def predictions(
    problem: Problem, held_out: Arrays, new: Arrays, new_data: pd.DataFrame | None
) -> pd.DataFrame:
    """A row for each of the data's, then of the new data's. `new` has the unlabelled ones first."""
    labels = {
        "source": "data",
        "row": problem.target.index,
        "fold": held_out["fold"],
        "observed": problem.target.to_numpy(),
    }
    table = pd.DataFrame(labels).join(_predicted(problem, held_out))
    if new:
        rows = [("data", row) for row in problem.unlabelled.index]
        rows += [] if new_data is None else [("new_data", row) for row in new_data.index]
        others = pd.DataFrame(rows, columns=["source", "row"]).join(_predicted(problem, new))
        table = pd.concat([table, others])
    return table.sort_values(["source", "row"], ignore_index=True)


def _mean(name: str, values: Floats) -> dict[str, float]:
    return {name: values.mean(), f"{name}_se": values.std(ddof=1) / np.sqrt(len(values))}


def scores(problem: Problem, held_out: Arrays) -> pd.DataFrame:
    """A row for each model. The standard errors treat the rows as independent."""
    rows = []
    for model, prefix in MODELS.items():
        row: dict[str, Any] = {
            "model": model,
            "target": problem.target.name,
            "rows": len(problem.target),
        }
        if problem.has_classes:
            codes, probabilities = (
                problem.target.factorize(sort=True)[0],
                held_out[f"{prefix}probabilities"],
            )
            row |= _mean(
                "log_loss", -np.log(probabilities[np.arange(len(codes)), codes].clip(1e-15))
            )
            row |= _mean("accuracy", probabilities.argmax(axis=1) == codes)
        else:
            square, error = _mean(
                "", (held_out[f"{prefix}prediction"] - problem.target.to_numpy()) ** 2
            ).values()
            row |= {"rmse": np.sqrt(square), "rmse_se": error / (2 * np.sqrt(square) or 1)}
            row |= _mean("nlpd", -held_out[f"{prefix}log_density"])
            row |= _mean("coverage_90", np.abs(held_out[f"{prefix}cdf"] - 0.5) <= 0.45)
        if not prefix:
            row |= {name: np.median(held_out[name]) for name in ("r_hat", "effective_size")}
        rows.append(row)
    return pd.DataFrame(rows)


def calibration(problem: Problem, held_out: Arrays) -> pd.DataFrame:
    """How often events that had a `stated` probability were `observed`, among `count` of them.

    The events are that a central interval holds the target, or that a row is of a class.
    """
    parts = []
    for model, prefix in MODELS.items():
        if problem.has_classes:
            stated = held_out[f"{prefix}probabilities"]
            happened = problem.target.factorize(sort=True)[0][:, None] == np.arange(stated.shape[1])
            events = pd.DataFrame({"stated": stated.ravel(), "observed": happened.ravel()})
            bins = events.groupby(np.minimum(stated.ravel() * 5, 4).astype(int))
            part = bins.mean().assign(count=bins.size())
        else:
            inside = np.abs(2 * held_out[f"{prefix}cdf"] - 1)[:, None] <= _LEVELS
            part = pd.DataFrame(
                {"stated": _LEVELS, "observed": inside.mean(axis=0), "count": len(inside)}
            )
        parts.append(part.assign(model=model)[["model", *part]])
    return pd.concat(parts, ignore_index=True)

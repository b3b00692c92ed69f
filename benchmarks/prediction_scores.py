"""The estimators' scores beside their peers', on every set. It takes about half an hour.

`python benchmarks/prediction_scores.py yacht wine` runs some sets alone.
"""

import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import prediction_sets as sets
from scipy import stats
from scipy.special import logsumexp
from sklearn.metrics import log_loss

from stablenets import StableClassifier, StableRegressor
from stablenets.experiments.prediction.gaussian_limit import GaussianLimitRegressor

HERE = Path(__file__).resolve().parent
PEERS_PYTHON = HERE.parent / ".venv-peers-prediction" / "bin" / "python"
REGRESSORS = ("ours", "Gaussian limit", "GP", "boosting", "BART")
CLASSIFIERS = ("ours", "logistic regression", "boosted classes", "MLP")
EVERY_SET = (*sets.STANDARD, "jumps", *sets.OTHERS, *sets.CLASSES, *sets.OTHER_CLASSES)


def in_peers(*request):
    command = [PEERS_PYTHON, HERE / "prediction_peers.py"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, input=pickle.dumps(request), stdout=subprocess.PIPE, env=environment, check=True
    )
    return pickle.loads(done.stdout)


def read_r_set(package, item):
    return pd.read_csv(io.StringIO(in_peers("data", package, item)))


def _scores(y, predictions, logs, cdf):
    return [np.sqrt(np.mean((predictions - y) ** 2)), -logs.mean(), np.mean(abs(cdf - 0.5) <= 0.45)]


def model_scores(model, new, y):
    """RMSE, NLPD and the coverage of 90% intervals."""
    return _scores(y, model.predict(new), model.log_density(new, y), model.cdf(new, y))


def mixture_scores(means, deviations, y):
    parts = stats.norm(means, deviations)
    logs = logsumexp(parts.logpdf(y[:, None]), axis=1) - np.log(means.shape[1])
    return _scores(y, means.mean(axis=1), logs, parts.cdf(y[:, None]).mean(axis=1))


def regression_scores(method, splits):
    """A row for each split. Ours also has its median R-hat and effective size."""
    if method not in ("ours", "Gaussian limit"):
        results = zip(in_peers(method, *splits), splits, strict=True)
        return [mixture_scores(*result[:2], split[3]) for result, split in results]
    rows = []
    for seed, (x, y, new, observed) in enumerate(splits):
        if method == "ours":
            model = StableRegressor(random_state=seed).fit(x, y)
            rows.append(
                [*model_scores(model, new, observed), *np.median(model.convergence(new), 1)]
            )
        else:
            model = GaussianLimitRegressor(x, y, np.random.default_rng(seed))
            rows.append(model_scores(model, new, observed))
    return rows


def class_scores(method, splits):
    """Each fold's log loss. Ours also has that of the plain posterior, with spread = 1."""
    if method != "ours":
        results = zip(in_peers(method, *splits), splits, strict=True)
        return [[log_loss(split[3], result)] for result, split in results]
    rows = []
    for seed, (x, y, new, observed) in enumerate(splits):
        model = StableClassifier(random_state=seed).fit(x, y)
        rows.append(
            [
                log_loss(observed, model.set_params(spread=s).predict_proba(new))
                for s in (model.spread, 1)
            ]
        )
    return rows


def main(names=EVERY_SET):
    classes = [name for name in names if name in sets.CLASSES + sets.OTHER_CLASSES]
    print("| set |", " | ".join(REGRESSORS), "| our coverage | R-hat | effective size |")
    for name in (name for name in names if name not in classes):
        splits = sets.splits(name, read_r_set)
        means = [np.mean(regression_scores(method, splits), axis=0) for method in REGRESSORS]
        cells = [f"{mean[0]:.3g} / {mean[1]:.2f}" for mean in means]
        print(
            f"| {name} |",
            " | ".join(cells),
            "| {:.1%} | {:.2f} | {:.0f} |".format(*means[0][2:]),
            flush=True,
        )
    print("\n| set | ours | with spread = 1 |", " | ".join(CLASSIFIERS[1:]), "|")
    for name in classes:
        splits = sets.splits(name, read_r_set)
        means = np.concatenate([np.mean(class_scores(one, splits), axis=0) for one in CLASSIFIERS])
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or EVERY_SET)

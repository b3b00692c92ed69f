# Prediction on a table, with a job for each fold, and the study of posterior bands.

from functools import cache

from stablenets.runs.job import UserFile

PROBLEM = chosen("data", "target", "prediction_folds") | {
    "table": settings["data"] or UserFile(ROOT / "resources/concrete.csv")
}
WITH_NEW_DATA = PROBLEM | chosen("new_data")
FOLDS = range(1, settings["prediction_folds"] + 1)
PREDICTION_TABLES = {
    "predictions": "tables/predictions.csv",
    "scores": "tables/prediction_scores.csv",
    "calibration": "tables/prediction_calibration.csv",
}
PREDICT_FILES = results(["prediction"], others=PREDICTION_TABLES.values())
POSTERIOR_ALPHAS = [alpha for alpha in settings["alphas"] if alpha >= 0.5] or [0.5]
STUDY_FILES["posterior"] = results(["study_posterior"], ["study_posterior"])


@cache
def fit_cost():
    """It reads the tables, so that a fault in them stops the run before any job."""
    from stablenets.runs.prediction_data import load_problem

    seconds = load_problem(WITH_NEW_DATA)[0].fit_seconds()
    return Cost(seconds, keys="prediction_folds, or the size of data")


def fold_of(wildcards):
    if wildcards["fold"] not in map(str, FOLDS):
        raise ValueError(f"prediction_folds: there is no fold {wildcards['fold']}")
    return int(wildcards["fold"])


step(
    "predict_fold",
    output={"arrays": "data/prediction/fold={fold}.npz"},
    params=PROBLEM | chosen("seed") | {"fold": fold_of},
    cost=lambda wildcards: fit_cost(),
    mem_mb=3000,
    runtime=600,
)
step(
    "predict_new",
    output={"arrays": "data/prediction/new.npz"},
    params=WITH_NEW_DATA | chosen("seed"),
    cost=lambda wildcards: fit_cost(),
    mem_mb=3000,
    runtime=600,
)
step(
    "tabulate_predictions",
    input={
        "folds": [f"data/prediction/fold={fold}.npz" for fold in FOLDS],
        "new": "data/prediction/new.npz",
    },
    output=PREDICTION_TABLES,
    params=WITH_NEW_DATA,
    category="Prediction",
    mem_mb=2000,
)
drawing_step(
    "draw_prediction", input=PREDICTION_TABLES, figures=["prediction"], category="Prediction"
)

step(
    "measure_posterior",
    output={"table": "data/studies/posterior/alpha={alpha}.csv"},
    params=chosen("seed") | {"alpha": alpha_of},
    cost=Cost(6),
)
step(
    "tabulate_study_posterior",
    script="join_tables",
    input={"tables": [f"data/studies/posterior/alpha={a}.csv" for a in POSTERIOR_ALPHAS]},
    output={"table": "tables/study_posterior.csv"},
    params=chosen("alphas"),
    category="Studies",
    mem_mb=500,
)
drawing_step(
    "draw_study_posterior",
    script="draw_posterior",
    input={"table": "tables/study_posterior.csv"},
    figures=["study_posterior"],
    category="Studies",
)

"""Fit both models without one fold, and predict it."""

from stablenets.experiments.prediction.folds import predict_fold
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.prediction_data import load_problem
from stablenets.runs.storage import write_arrays


def run(job: Job) -> None:
    (problem, _), seed, fold = load_problem(job.params), job.params["seed"], job.params["fold"]
    folds = problem.folds(job.params["prediction_folds"], stream(seed, "folds"))
    arrays = predict_fold(problem, folds == fold, stream(seed, "fold", fold), job.threads)
    write_arrays(job.output["arrays"], arrays)

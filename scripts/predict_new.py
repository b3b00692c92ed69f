"""Fit on all rows that have a target, and predict the others and the new data, if there are any."""

from stablenets.experiments.prediction.folds import predict_new
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.prediction_data import load_problem
from stablenets.runs.storage import write_arrays


def run(job: Job) -> None:
    problem, new_data = load_problem(job.params)
    tables = [table for table in (problem.unlabelled, new_data) if table is not None and len(table)]
    rng = stream(job.params["seed"], "new rows")
    write_arrays(
        job.output["arrays"], predict_new(problem, tables, rng, job.threads) if tables else {}
    )

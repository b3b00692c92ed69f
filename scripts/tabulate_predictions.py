"""Join the folds into the tables of predictions, scores and calibration."""

from stablenets.experiments.prediction.scores import calibration, joined, predictions, scores
from stablenets.runs.job import Job
from stablenets.runs.prediction_data import load_problem
from stablenets.runs.storage import read_arrays
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    problem, new_data = load_problem(job.params)
    held_out, new = (
        joined(list(map(read_arrays, job.input["folds"]))),
        read_arrays(job.input["new"]),
    )
    write_table(job.output["predictions"], predictions(problem, held_out, new, new_data))
    write_table(job.output["scores"], scores(problem, held_out))
    write_table(job.output["calibration"], calibration(problem, held_out))

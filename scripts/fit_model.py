"""Fit the stable law, the Gaussian and Student's t to every tensor of one model."""

from pathlib import Path

from stablenets.checkpoints.fits import ModelFits, fit_model
from stablenets.checkpoints.reading import read_tensors
from stablenets.checkpoints.table import missing_table
from stablenets.runs.job import Job
from stablenets.runs.storage import read_json, write_arrays
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    record, params = read_json(job.input["record"]), job.params
    if record["missing"]:
        fits = ModelFits(missing_table(record), {})
    else:
        tensors = read_tensors([Path(file) for file in read_json(job.input["files"])])
        fits = fit_model(
            record["name"], tensors, params["tensors"], params["tensor_order"], job.threads
        )
    write_table(job.output["table"], fits.table)
    write_arrays(job.output["curves"], fits.curves)

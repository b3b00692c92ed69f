"""Fit the stable law, the Gaussian and Student's t to every tensor of one model."""

from pathlib import Path

from stablenets.checkpoints.fits import fit_model
from stablenets.checkpoints.table import missing_table
from stablenets.runs.job import Job
from stablenets.runs.storage import read_json, write_arrays
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    record, params = read_json(job.input["record"]), job.params
    table, curves = missing_table(record), {}
    if not record["missing"]:
        first, *shards = map(Path, read_json(job.input["files"]))
        downloaded = first.parent if shards else first
        table, curves = fit_model(
            Path(record["source"]) if params["local_files"] else downloaded,
            name=record["name"],
            tensors=params["tensors"],
            tensor_order=params["tensor_order"],
            strict=False,  # a pattern may be meant for another model
            threads=job.threads,
            return_curves=True,
        )
    write_table(job.output["table"], table)
    write_arrays(job.output["curves"], curves)

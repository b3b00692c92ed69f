"""Stop if no model is left, or if one is missing and `strict` is true."""

from stablenets.checkpoints.records import require_models
from stablenets.runs.job import Job
from stablenets.runs.storage import read_json, write_json


def run(job: Job) -> None:
    records = [read_json(path) for path in job.input["records"]]
    require_models(records, job.params["strict"])
    write_json(job.output["available"], [one["name"] for one in records if not one["missing"]])

"""Find or download one model, and record what was found."""

from stablenets.checkpoints.models import Model
from stablenets.checkpoints.records import obtain
from stablenets.runs.job import Job
from stablenets.runs.storage import write_json


def run(job: Job) -> None:
    record, files = obtain(Model(**job.params["model"]))
    write_json(job.output["files"], [str(file) for file in files])
    write_json(job.output["record"], record)

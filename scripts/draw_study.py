"""Draw one table of a study."""

from stablenets.plots.studies import FIGURES
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    (name,) = job.output
    draw = FIGURES[name.removeprefix("study_")]
    with drawing(job) as save:
        save(name, draw(read_table(job.input["table"]), job.params["heading"]))

"""Draw one part of a study from its table."""

from stablenets.plots.studies import FIGURES
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    (name,) = job.output
    with drawing(job) as save:
        save(name, FIGURES[name.removeprefix("study_")](read_table(job.input["table"])))

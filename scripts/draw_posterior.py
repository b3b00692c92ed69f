"""Draw the posterior bands across α."""

from stablenets.plots.prediction import bands_figure
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    with drawing(job) as save:
        save("study_posterior", bands_figure(read_table(job.input["table"])))

"""Draw the fitted α of each run against the training step."""

from stablenets.plots.alphas import draw_alpha_by_step
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    with drawing(job) as save:
        save("alpha_by_step", draw_alpha_by_step(read_table(job.input["table"])))

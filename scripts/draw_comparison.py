"""Draw the contours of the networks and of their limits."""

from stablenets.plots.comparison import FIGURES, comparison_figure
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    panels, lines = read_table(job.input["panels"]), read_table(job.input["lines"])
    with drawing(job) as save:
        for name in job.output:
            save(name, comparison_figure(panels, lines, *FIGURES[name]))

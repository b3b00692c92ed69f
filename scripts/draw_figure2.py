"""Draw the fitted α of each model, as histograms and against the layer."""

from stablenets.plots.alphas import draw_alpha_by_depth, draw_alpha_histograms
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    table = read_table(job.input["table"])
    with drawing(job) as save:
        save("figure2", draw_alpha_histograms(table, read_table(job.input["histograms"])))
        save("alpha_by_depth", draw_alpha_by_depth(table))

"""Draw the fitted cdfs at the values of the chosen layers, and their tails."""

from stablenets.checkpoints.table import chosen_layers
from stablenets.plots.layer_fits import draw_cdf_values, draw_tails
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.storage import read_arrays
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    table, curves = read_table(job.input["table"]), read_arrays(job.input["curves"])
    layers = chosen_layers(table, job.params["figure3_layers"])
    with drawing(job) as save:
        save("figure3", draw_cdf_values(table, layers, curves))
        save("figure3_tails", draw_tails(table, layers, curves))

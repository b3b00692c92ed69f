"""Draw how well the laws fit one model's layers: in the bulk, and in the tails."""

from stablenets.checkpoints.table import last_checkpoint
from stablenets.plots.layer_fits import draw_cdf_values, draw_tails
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    table = last_checkpoint(read_table(job.input["table"]))
    with drawing(job) as save:
        save("figure3", draw_cdf_values(table, read_table(job.input["bins"])))
        save("figure3_tails", draw_tails(table, read_table(job.input["tails"])))

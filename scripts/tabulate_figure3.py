"""Pick the curves of Figure 3's layers."""

from stablenets.checkpoints.curves import chosen_layers, curve_tables
from stablenets.checkpoints.table import last_checkpoint
from stablenets.runs.job import Job
from stablenets.runs.storage import read_arrays
from stablenets.runs.tables import read_table, write_table


def run(job: Job) -> None:
    table = last_checkpoint(read_table(job.input["table"]))
    layers = chosen_layers(table, job.params["figure3_layers"])
    bins, tails = curve_tables(layers, read_arrays(job.input["curves"]))
    write_table(job.output["bins"], bins)
    write_table(job.output["tails"], tails)

"""Join the models' fits, and summarise α by model and by depth."""

from stablenets.checkpoints.table import join_tables
from stablenets.checkpoints.trends import alpha_histograms, alpha_trends
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table, write_table


def run(job: Job) -> None:
    patterns = {key: job.params[key] for key in ("tensors", "tensor_order")}
    table = join_tables(map(read_table, job.input["tables"]), **patterns)
    write_table(job.output["table"], table)
    write_table(job.output["trends"], alpha_trends(table))
    write_table(job.output["histograms"], alpha_histograms(table))

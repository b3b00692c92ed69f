"""Tabulate the distances of every panel."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.experiments.comparison.agreement import agreement_rows
from stablenets.runs.logs import log_to
from stablenets.runs.measures import read_measure
from stablenets.runs.samples import read_columns
from stablenets.runs.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
files, compared = snakemake.input, snakemake.params.compared
rows = [
    {"alpha": alpha, "depth": depth, **row}
    for place, (alpha, depth) in enumerate(snakemake.params.panels)
    for row in agreement_rows(
        read_columns(files.networks[place], compared),
        read_columns(files.limits[place], compared),
        read_measure(files.measures[place], depth),
    )
]
write_table(snakemake.output.table, pd.DataFrame(rows))

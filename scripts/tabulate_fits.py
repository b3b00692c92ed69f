"""Join the models' fits, and summarise their α."""

from typing import TYPE_CHECKING

from stablenets.checkpoints.table import join_tables
from stablenets.checkpoints.trends import alpha_histograms, alpha_trends
from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
table = join_tables(map(read_table, snakemake.input.tables), **snakemake.params)
write_table(snakemake.output.table, table)
write_table(snakemake.output.trends, alpha_trends(table))
write_table(snakemake.output.histograms, alpha_histograms(table))

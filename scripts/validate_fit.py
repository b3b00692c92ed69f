"""Fit synthetic data of one α."""

from functools import partial
from typing import TYPE_CHECKING

from stablenets.runs.logs import log_to
from stablenets.runs.seeds import stream
from stablenets.runs.tables import write_table
from stablenets.stable.validation import validation_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
table = validation_table(
    params.alpha,
    params.validation_sizes,
    params.validation_repeats,
    partial(stream, params.seed, "validation"),
)
write_table(snakemake.output.table, table)

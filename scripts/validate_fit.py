"""Fit synthetic data of one α."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.seeds import stream
from stablenets.runs.tables import write_table
from stablenets.stable.validation import validate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
rows = [
    validate(
        params.alpha,
        size,
        params.validation_repeats,
        stream(params.seed, "validation", params.alpha, size),
    )
    for size in sorted(params.validation_sizes)
]
write_table(snakemake.output.table, pd.DataFrame(rows))

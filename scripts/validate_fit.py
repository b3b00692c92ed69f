"""Fit synthetic data of one α."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.experiments.fit_validation import validate
from stablenets.numerics.seeds import stream
from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table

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

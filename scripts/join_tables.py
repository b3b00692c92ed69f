"""Join tables that have the same columns."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
write_table(snakemake.output.table, pd.concat(map(read_table, snakemake.input.tables)))

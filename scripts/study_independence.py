"""Measure the dependence of two output units at each width."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table
from stablenets.studies.setting import Setting
from stablenets.studies.widths import independence_rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
own = snakemake.params.own
rows = independence_rows(
    Setting(**snakemake.params.network, seed=own["seed"]),
    own["depths"],
    own["study_widths"],
    own["study_networks"],
)
write_table(snakemake.output.table, pd.DataFrame(rows))

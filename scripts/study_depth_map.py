"""Measure how far apart two inputs stay, for each weight scale."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table
from stablenets.studies.depths import map_rows
from stablenets.studies.setting import Setting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
own = snakemake.params.own
rows = map_rows(Setting(**snakemake.params.network), own["study_depth"], own["map_sigmas"])
write_table(snakemake.output.table, pd.DataFrame(rows))

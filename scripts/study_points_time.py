"""Time the recursion for each number of points."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table
from stablenets.studies.points import time_rows
from stablenets.studies.setting import Setting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
own = snakemake.params.own
rows = time_rows(Setting(**snakemake.params.network), max(own["depths"]), own["study_points"])
write_table(snakemake.output.table, pd.DataFrame(rows))

"""Follow the limit layer by layer."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table
from stablenets.studies.depths import layer_rows
from stablenets.studies.setting import Setting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
own = snakemake.params.own
rows = layer_rows(Setting(**snakemake.params.network), own["study_depth"])
write_table(snakemake.output.table, pd.DataFrame(rows))

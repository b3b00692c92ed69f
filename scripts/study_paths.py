"""Draw sample paths of the network and of its limit."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table
from stablenets.studies.paths import path_rows
from stablenets.studies.setting import Setting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
own = snakemake.params.own
rows = path_rows(
    Setting(**snakemake.params.network, seed=own["seed"]),
    own["depths"],
    own["width"],
    own["path_inputs"],
)
write_table(snakemake.output.table, pd.DataFrame(rows))

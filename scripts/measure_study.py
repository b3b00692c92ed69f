"""Measure one part of a study for one α."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.experiments.studies.catalogue import PARTS
from stablenets.experiments.studies.setting import Setting
from stablenets.runs.inputs import load_inputs
from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params, own = snakemake.params, dict(snakemake.params.own)
inputs = load_inputs(params.inputs, params.compared)
setting = Setting(params.alpha, params.architecture, inputs, own.pop("seed", 0))
rows = PARTS[snakemake.wildcards.part].rows(setting, **own)
write_table(snakemake.output.table, pd.DataFrame(rows))

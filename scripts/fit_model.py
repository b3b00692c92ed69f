"""Fit every tensor of one model."""

from pathlib import Path
from typing import TYPE_CHECKING

from stablenets.checkpoints.fits import ModelFits, fit_model
from stablenets.checkpoints.reading import read_tensors
from stablenets.checkpoints.table import missing_table
from stablenets.runs.arrays import write_arrays
from stablenets.runs.files import read_json
from stablenets.runs.logs import log_to
from stablenets.runs.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
record, params = read_json(snakemake.input.record), snakemake.params
if record["missing"]:
    fits = ModelFits(missing_table(record), {})
else:
    tensors = read_tensors([Path(file) for file in read_json(snakemake.input.files)])
    fits = fit_model(
        record["name"], tensors, params.tensors, params.tensor_order, snakemake.threads
    )
write_table(snakemake.output.table, fits.table)
write_arrays(snakemake.output.curves, fits.curves)

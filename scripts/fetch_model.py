"""Find or download one model, and record what was found."""

from typing import TYPE_CHECKING

from stablenets.checkpoints.models import Model
from stablenets.checkpoints.records import obtain
from stablenets.runs.files import write_json
from stablenets.runs.logs import log_to

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
write_json(snakemake.log.attempt, snakemake.params.attempt)
record, files = obtain(Model(**snakemake.params.model))
write_json(snakemake.output.files, [str(file) for file in files])
write_json(snakemake.output.record, record)

"""Stop if too many models are missing."""

from typing import TYPE_CHECKING

from stablenets.checkpoints.records import require_models
from stablenets.runs.files import read_json, write_json
from stablenets.runs.logs import log_to

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
records = [read_json(path) for path in snakemake.input.records]
require_models(records, snakemake.params.strict)
write_json(snakemake.output.available, [one["name"] for one in records if not one["missing"]])

"""Compare the run with the reference, and say what differs."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from stablenets.runs.files import read_json
from stablenets.runs.logs import log_to
from stablenets.runs.verification import verify

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
verdict = verify(
    dict(zip(params.tolerances, snakemake.input.tables, strict=True)),
    params.settings,
    [read_json(path) for path in snakemake.input.models],
    Path(params.reference),
    params.tolerances,
)
print(*verdict.lines, sep="\n")
logging.getLogger("stablenets").info("\n".join(verdict.lines))
sys.exit(0 if verdict.passed else 1)

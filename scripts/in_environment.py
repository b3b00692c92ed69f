"""Run one job in the software environment that Snakemake has deployed for it."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from stablenets.runs.execution import execute

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.exit(execute(replace(snakemake.params.job, threads=snakemake.threads)))

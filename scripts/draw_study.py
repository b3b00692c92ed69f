"""Draw one part of a study from its table."""

from typing import TYPE_CHECKING

from stablenets.plots.studies import FIGURES
from stablenets.runs.figures import save_figure
from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
save_figure(FIGURES[snakemake.params.part](read_table(snakemake.input.table)), snakemake.output)

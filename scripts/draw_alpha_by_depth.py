"""Draw α against the layer."""

from typing import TYPE_CHECKING

from stablenets.plots.alphas import draw_alpha_by_depth
from stablenets.runs.figures import save_figure
from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
save_figure(draw_alpha_by_depth(read_table(snakemake.input.table)), snakemake.output)

"""Draw the histograms of α."""

from typing import TYPE_CHECKING

from stablenets.plots.alphas import draw_alpha_histograms
from stablenets.runs.figures import save_figure
from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
table, histograms = read_table(snakemake.input.table), read_table(snakemake.input.histograms)
save_figure(draw_alpha_histograms(table, histograms), snakemake.output)

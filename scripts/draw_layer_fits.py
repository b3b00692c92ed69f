"""Draw Figure 3, or the tails of its layers."""

from typing import TYPE_CHECKING

from stablenets.checkpoints.table import chosen_layers
from stablenets.plots.layer_fits import draw_cdf_values, draw_tails
from stablenets.runs.arrays import read_arrays
from stablenets.runs.figures import save_figure
from stablenets.runs.logs import log_to
from stablenets.runs.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
table = read_table(snakemake.input.table)
layers = chosen_layers(table, snakemake.params.figure3_layers)
draw = draw_tails if snakemake.params.tails else draw_cdf_values
save_figure(draw(table, layers, read_arrays(snakemake.input.curves)), snakemake.output)

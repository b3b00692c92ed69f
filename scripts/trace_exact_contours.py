"""Trace the accurate limit's contours beside the network's."""

from typing import TYPE_CHECKING

import pandas as pd

from stablenets.experiments.comparison.agreement import enclosure_rows
from stablenets.experiments.comparison.panel_contents import panel
from stablenets.runs.logs import log_to
from stablenets.runs.measures import read_measure
from stablenets.runs.panels import write_panels
from stablenets.runs.samples import read_columns
from stablenets.runs.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
files, levels = snakemake.input, snakemake.params.contour_levels
panels, rows = [], []
for place, (alpha, depth) in enumerate(snakemake.params.panels):
    network = read_columns(files.networks[place], snakemake.params.compared)
    panels.append(panel(network, read_measure(files.measures[place], depth), levels))
    for row in enclosure_rows(levels, panels[-1]["inside"], len(network)):
        rows.append({"alpha": alpha, "depth": depth, **row})
write_panels(snakemake.output.panels, panels)
write_table(snakemake.output.table, pd.DataFrame(rows))

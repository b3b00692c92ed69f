"""Trace the contours of both samples of every panel."""

from typing import TYPE_CHECKING

from stablenets.experiments.comparison.panel_contents import panel
from stablenets.runs.logs import log_to
from stablenets.runs.panels import write_panels
from stablenets.runs.samples import read_columns

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
compared, levels = snakemake.params.compared, snakemake.params.contour_levels
panels = [
    panel(read_columns(network, compared), read_columns(limit, compared), levels)
    for network, limit in zip(snakemake.input.networks, snakemake.input.limits, strict=True)
]
write_panels(snakemake.output.panels, panels)

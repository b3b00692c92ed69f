"""Draw the contours of the networks and of their limits."""

from typing import TYPE_CHECKING

from stablenets.plots.comparison import comparison_figure
from stablenets.runs.figures import save_figure
from stablenets.runs.logs import log_to
from stablenets.runs.panels import read_panels

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
detail = f", M = {params.points:,}" if params.method in ("mc", "qmc") else ""
figure = comparison_figure(
    params.views,
    read_panels(snakemake.input.panels),
    params.alphas,
    params.depths,
    (f"network (n = {params.width:,})", f"limit ({params.method}{detail})"),
    params.contour_levels,
)
save_figure(figure, snakemake.output)

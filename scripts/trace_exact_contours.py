"""Trace the accurate limit's exact contours beside the network's, and count the draws inside."""

from itertools import product

import pandas as pd

from stablenets.experiments.comparison.panel_contents import exact_panel
from stablenets.runs.job import Job
from stablenets.runs.network_settings import architecture
from stablenets.runs.storage import read_columns, read_measure
from stablenets.runs.tables import write_table
from stablenets.spectral.measure import SpectralMeasure


def run(job: Job) -> None:
    files, params, tables = job.input, job.params, []
    for place, (depth, alpha) in enumerate(product(params["depths"], params["alphas"])):
        panel, shares = exact_panel(
            read_columns(files["networks"][place], params["pair"]),
            SpectralMeasure(*read_measure(files["accurate"][place], depth)),
            params["contour_levels"],
        )
        shares = pd.DataFrame({"alpha": alpha, "depth": depth, **shares})
        tables.append((*panel.tables(architecture(params, alpha), depth, params["width"]), shares))
    for name, parts in zip(("panels", "lines", "shares"), zip(*tables, strict=True), strict=True):
        write_table(job.output[name], pd.concat(parts))

"""Trace the contours of each panel's two samples, and of its accurate limit."""

from itertools import product

import pandas as pd

from stablenets.experiments.comparison.panel_contents import sampled_panel
from stablenets.runs.job import Job
from stablenets.runs.network_settings import architecture
from stablenets.runs.storage import read_columns, read_measure
from stablenets.runs.tables import write_table
from stablenets.spectral.measure import SpectralMeasure


def run(job: Job) -> None:
    files, params, tables = job.input, job.params, []
    for place, (depth, alpha) in enumerate(product(params["depths"], params["alphas"])):
        panel = sampled_panel(
            read_columns(files["networks"][place], params["pair"]),
            read_columns(files["limits"][place], params["pair"]),
            SpectralMeasure(*read_measure(files["accurate"][place], depth)),
            params["contour_levels"],
        )
        *_, method = read_measure(files["measures"][place], depth)
        points = params["spectral_points"] if method in ("mc", "qmc", "importance") else None
        network = architecture(params, alpha), depth, params["width"]
        tables.append(panel.tables(*network, limit_method=method, points=points))
    for name, parts in zip(("panels", "lines"), zip(*tables, strict=True), strict=True):
        write_table(job.output[name], pd.concat(parts))

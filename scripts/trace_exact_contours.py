"""Trace the accurate limit's contours, and count the network's draws inside them."""

from itertools import product

import pandas as pd

from stablenets.experiments.comparison.agreement import enclosure_rows
from stablenets.experiments.comparison.panel_contents import panel
from stablenets.runs.job import Job
from stablenets.runs.storage import read_columns, read_measure, write_arrays
from stablenets.runs.tables import write_table
from stablenets.spectral.measure import SpectralMeasure


def run(job: Job) -> None:
    files, params, levels = job.input, job.params, job.params["contour_levels"]
    parts: dict = {}
    rows = []
    for place, (depth, alpha) in enumerate(product(params["depths"], params["alphas"])):
        network = read_columns(files["networks"][place], params["pair"])
        one = panel(
            network, SpectralMeasure(*read_measure(files["measures"][place], depth)), levels
        )
        parts |= {f"{place}/{name}": part for name, part in one.items()}
        for row in enclosure_rows(levels, one["inside"], len(network)):
            rows.append({"alpha": alpha, "depth": depth, **row})
    write_arrays(job.output["panels"], parts)
    write_table(job.output["table"], pd.DataFrame(rows))

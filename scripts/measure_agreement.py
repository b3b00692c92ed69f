"""Measure the distances between each panel's two samples and the accurate limit."""

from itertools import product

import pandas as pd

from stablenets.experiments.comparison.agreement import agreement_rows
from stablenets.runs.job import Job
from stablenets.runs.storage import read_columns, read_measure
from stablenets.runs.tables import write_table
from stablenets.spectral.measure import SpectralMeasure


def run(job: Job) -> None:
    files, params = job.input, job.params
    rows = [
        {"alpha": alpha, "depth": depth, **row}
        for place, (depth, alpha) in enumerate(product(params["depths"], params["alphas"]))
        for row in agreement_rows(
            read_columns(files["networks"][place], params["pair"]),
            read_columns(files["limits"][place], params["pair"]),
            SpectralMeasure(*read_measure(files["measures"][place], depth)),
        )
    ]
    write_table(job.output["table"], pd.DataFrame(rows))

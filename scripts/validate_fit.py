"""Fit many synthetic samples of one α."""

import pandas as pd

from stablenets.experiments.fit_validation import validate
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    seed, alpha, repeats = (job.params[key] for key in ("seed", "alpha", "validation_repeats"))
    rows = [
        validate(alpha, size, repeats, stream(seed, "validation", alpha, size))
        for size in sorted(job.params["validation_sizes"])
    ]
    write_table(job.output["table"], pd.DataFrame(rows))

"""Join tables that have the same columns."""

import pandas as pd

from stablenets.runs.job import Job
from stablenets.runs.tables import read_table, write_table


def run(job: Job) -> None:
    write_table(job.output["table"], pd.concat(map(read_table, job.input["tables"])))

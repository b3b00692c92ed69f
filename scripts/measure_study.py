"""Measure one study for one α."""

import pandas as pd

from stablenets.experiments.studies.catalogue import STUDIES
from stablenets.experiments.studies.setting import Setting
from stablenets.runs.job import Job
from stablenets.runs.network_settings import load_inputs, network_arguments
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    params, study = job.params, STUDIES[job.params["study"]]
    inputs = load_inputs(params["inputs"], params["pair"])
    setting = Setting(params["alpha"], network_arguments(params), inputs, params["seed"])
    for name, rows in zip(study.tables, study.measure(setting, params), strict=True):
        write_table(job.output[name], pd.DataFrame(rows))

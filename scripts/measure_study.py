"""Measure one part of a study for one α."""

import pandas as pd

from stablenets.experiments.studies.catalogue import PARTS
from stablenets.experiments.studies.setting import Setting
from stablenets.runs.job import Job
from stablenets.runs.network_settings import load_inputs, network_arguments
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    params = job.params
    inputs = load_inputs(params["inputs"], params["pair"])
    setting = Setting(params["alpha"], network_arguments(params), inputs, params.get("seed", 0))
    write_table(job.output["table"], pd.DataFrame(PARTS[params["part"]].rows(setting, **params)))

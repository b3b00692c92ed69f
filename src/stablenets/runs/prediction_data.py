"""The tables that the settings `data`, `target` and `new_data` name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stablenets.experiments.prediction.problem import Problem
from stablenets.runs.user_tables import read_user_table


def load_problem(params: Mapping[str, Any]) -> tuple[Problem, pd.DataFrame | None]:
    """The problem in the file `table`, and the rows of `new_data` if the params name any."""
    problem = Problem.of(
        read_user_table(params["table"]), params["target"], params["prediction_folds"]
    )
    path = params.get("new_data")
    return problem, None if path is None else problem.checked_new(read_user_table(path))

"""Draw the fit and the calibration of the cross-validated predictions."""

from stablenets.plots.prediction import prediction_figure
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.tables import read_table


def run(job: Job) -> None:
    tables = {name: read_table(path) for name, path in job.input.items()}
    with drawing(job) as save:
        save("prediction", prediction_figure(**tables))

"""Estimate both densities of every panel, and trace their contours."""

from stablenets.experiments.comparison.panel_contents import panel
from stablenets.runs.job import Job
from stablenets.runs.storage import read_columns, write_arrays


def run(job: Job) -> None:
    pair, levels = job.params["pair"], job.params["contour_levels"]
    panels = [
        panel(read_columns(network, pair), read_columns(limit, pair), levels)
        for network, limit in zip(job.input["networks"], job.input["limits"], strict=True)
    ]
    parts = {f"{n}/{name}": part for n, one in enumerate(panels) for name, part in one.items()}
    write_arrays(job.output["panels"], parts)

"""Draw the contours of the networks and of their limits."""

from stablenets.plots.comparison import comparison_figure
from stablenets.runs.figures import drawing
from stablenets.runs.job import Job
from stablenets.runs.storage import read_arrays

VIEWS = {
    "figure1": ["outputs"],
    "figure1_difference": ["difference"],
    "study_contours": ["outputs", "difference"],
}


def run(job: Job) -> None:
    params, panels = job.params, dict[str, dict]()
    for key, part in read_arrays(job.input["panels"]).items():
        panels.setdefault(key.split("/")[0], {})[key.split("/")[1]] = part
    method = params.get("spectral_method", "exact density")
    detail = f", M = {params['spectral_points']:,}" if method in ("mc", "qmc") else ""
    labels = (f"network (n = {params['width']:,})", f"limit ({method}{detail})")
    grid = (list(panels.values()), params["alphas"], params["depths"])
    with drawing(job) as save:
        for name in job.output:
            save(name, comparison_figure(VIEWS[name], *grid, labels, params["contour_levels"]))

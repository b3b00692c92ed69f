"""Compute the limit at the compared inputs for one α, by the most accurate method."""

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.network_settings import architecture, load_inputs
from stablenets.runs.storage import write_measures


def run(job: Job) -> None:
    params, alpha = job.params, job.params["alpha"]
    x, rng = load_inputs(params["inputs"], params["pair"]), stream(0, "recursion", alpha)
    limits = accurate_limits(architecture(params, alpha), x, params["depths"], rng)
    write_measures(job.output["measures"], limits)

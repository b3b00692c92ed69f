"""Compute the limit's spectral measures for one α, by the chosen method."""

from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.network_settings import architecture, load_inputs
from stablenets.runs.storage import write_measures


def run(job: Job) -> None:
    params = job.params
    layers = limit_layers(
        architecture(params, params["alpha"]),
        load_inputs(params["inputs"]),
        params["spectral_method"],
        params["spectral_points"],
        stream(params["seed"], "recursion", params["alpha"]),
    )
    write_measures(job.output["measures"], {depth: layers[depth - 1] for depth in params["depths"]})

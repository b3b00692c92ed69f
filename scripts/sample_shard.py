"""Sample the networks numbered from `start` up to `stop`, as depths × networks × k."""

from tqdm import tqdm

from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.network_settings import architecture, load_inputs
from stablenets.runs.storage import write_sample


def run(job: Job) -> None:
    params = job.params
    alpha, depths = params["alpha"], params["depths"]
    networks = FiniteNetworks(
        architecture(params, alpha),
        load_inputs(params["inputs"]),
        params["width"],
        stream(params["seed"], "networks", alpha),
    )
    numbers = range(int(job.wildcards["start"]), int(job.wildcards["stop"]))
    with tqdm(numbers, f"α = {alpha:g}", unit=" networks", leave=False, disable=None) as bar:
        draws = networks.outputs(numbers, depths, 1, job.threads, bar.update)[:, :, 0]
    write_sample(job.output["shard"], draws.shape, draws)

"""Sample one range of networks, as depths × networks × k."""

from typing import TYPE_CHECKING

from tqdm import tqdm

from stablenets.networks.architecture import Architecture
from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.seeds import stream
from stablenets.runs.inputs import load_inputs
from stablenets.runs.logs import log_to
from stablenets.runs.samples import write_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
networks = FiniteNetworks(
    Architecture(params.alpha, max(params.depths), **params.architecture),
    load_inputs(params.inputs),
    params.width,
    stream(params.seed, "networks", params.alpha),
)
numbers = range(int(snakemake.wildcards.start), int(snakemake.wildcards.stop))
with tqdm(desc=f"α = {params.alpha:g}", total=len(numbers), unit=" networks", disable=None) as bar:
    draws = networks.outputs(numbers, params.depths, 1, snakemake.threads, bar.update)[:, :, 0]
write_sample(snakemake.output.shard, draws.shape, draws)

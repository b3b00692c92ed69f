"""Draw from the limit of one α at each depth."""

from typing import TYPE_CHECKING

from stablenets.numerics.seeds import stream
from stablenets.runs.logs import log_to
from stablenets.runs.measures import read_measure
from stablenets.runs.samples import block_sizes, write_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
params = snakemake.params
for depth, path in zip(params.depths, snakemake.output, strict=True):
    measure = read_measure(snakemake.input.measures, depth)
    rng = stream(params.seed, "limit draws", measure.alpha, depth)
    shape = (params.samples, measure.dimension)
    blocks = (measure.sample(size, rng, snakemake.threads) for size in block_sizes(*shape))
    write_sample(path, shape, blocks)

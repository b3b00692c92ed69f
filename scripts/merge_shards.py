"""Join the shards, holding one at a time."""

from typing import TYPE_CHECKING

import numpy as np

from stablenets.runs.logs import log_to
from stablenets.runs.samples import write_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

log_to(snakemake.log[0])
for place, path in enumerate(snakemake.output):
    blocks = (np.load(shard, mmap_mode="r")[place] for shard in snakemake.input.shards)
    write_sample(path, snakemake.params.shape, blocks)

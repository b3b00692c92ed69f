"""Join the shards into one sample for each depth, holding one shard at a time."""

import numpy as np

from stablenets.runs.job import Job
from stablenets.runs.storage import write_sample


def run(job: Job) -> None:
    for place, path in enumerate(job.output["samples"]):
        blocks = (np.load(shard, mmap_mode="r")[place] for shard in job.input["shards"])
        write_sample(path, (job.params["samples"], job.params["k"]), blocks)

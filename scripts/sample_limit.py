"""Draw from the limit of one α at each depth, a block at a time."""

from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.storage import read_measure, write_sample
from stablenets.spectral.measure import SpectralMeasure

BLOCK_VALUES = 200_000


def run(job: Job) -> None:
    seed, samples = job.params["seed"], job.params["samples"]
    for depth, path in zip(job.params["depths"], job.output["samples"], strict=True):
        measure = SpectralMeasure(*read_measure(job.input["measures"], depth))
        rng = stream(seed, "limit draws", measure.alpha, depth)
        step = max(BLOCK_VALUES // measure.dimension, 1_024)
        sizes = (min(step, samples - start) for start in range(0, samples, step))
        blocks = (measure.sample(size, rng, job.threads) for size in sizes)
        write_sample(path, (samples, measure.dimension), blocks)

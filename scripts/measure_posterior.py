"""The posterior bands for one α. Every α is given the same observations."""

from stablenets.experiments.prediction.bands import bands, observations
from stablenets.numerics.seeds import stream
from stablenets.runs.job import Job
from stablenets.runs.tables import write_table


def run(job: Job) -> None:
    seed, alpha = job.params["seed"], job.params["alpha"]
    data = observations(stream(seed, "observations"))
    write_table(job.output["table"], bands(alpha, data, stream(seed, "bands", alpha), job.threads))

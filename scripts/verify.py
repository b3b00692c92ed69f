"""Compare the tables with the reference's, and fail if they differ."""

import logging
from pathlib import Path

from stablenets.runs.job import Job
from stablenets.runs.ledger import Ledger
from stablenets.runs.storage import read_json
from stablenets.runs.verification import verify


def run(job: Job) -> None:
    params, ledger = job.params, Ledger(job.outdir)
    verdict = verify(
        {Path(path).stem: (path, ledger.receipt(path)["settings"]) for path in job.input["tables"]},
        [read_json(path) for path in job.input["models"]],
        Path(params["folder"]),
        params["tolerances"],
        params["defaults"],
    )
    print(*verdict.lines, sep="\n", flush=True)
    logging.getLogger("stablenets").info("\n".join(verdict.lines))
    if not verdict.passed:
        raise ValueError(f"this run does not agree with {params['folder']}")

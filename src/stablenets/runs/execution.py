"""Running a job's script, with its log and its receipts."""

import logging
import runpy
import time
from pathlib import Path

from stablenets.runs.checksums import Checksums
from stablenets.runs.job import Job, flattened
from stablenets.runs.ledger import Ledger


def execute(job: Job) -> str | None:
    """Run the job. If it fails, the result says why, and the traceback is in its log."""
    Path(job.log).parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(
        filename=job.log, filemode="w", format="%(asctime)s %(message)s", force=True
    )
    logging.captureWarnings(True)
    log = logging.getLogger("stablenets")
    log.setLevel(logging.INFO)
    log.info("started with %r", job)
    start = time.process_time()
    try:
        run_and_record(job)
    except Exception as error:
        log.exception("failed")
        name = "" if type(error) is ValueError else f"{type(error).__name__}: "
        return job.failure(f"{name}{error}")
    log.info("finished in %.3f CPU seconds", time.process_time() - start)
    return None


def run_and_record(job: Job) -> None:
    ledger, checksums = Ledger(job.outdir), Checksums()
    used = {path: ledger.receipt(path) for paths in job.ingredients for path in paths}
    origin = job.origin(lambda path: used[path].get("identity"))
    inherited = {key: value for one in used.values() for key, value in one["settings"].items()}
    receipt = {
        "rule": job.rule,
        "settings": inherited | job.settings,
        "inputs": {ledger.name(path): one["sha256"] for path, one in used.items()},
        "code": job.code,
        "origin": origin,
    }
    _require_submitted_sources(job, checksums)
    for path in flattened(job.output):
        ledger.write(path, receipt | {"sha256": None})
    runpy.run_path(str(job.script))["run"](job)
    _require_submitted_sources(job, checksums)
    for path in job.kinds:
        sha256 = checksums.of(path)
        ledger.write(
            path, receipt | {"sha256": sha256, "identity": job.identity(path, origin, sha256)}
        )


def _require_submitted_sources(job: Job, checksums: Checksums) -> None:
    for path, submitted in job.sources.items():
        if checksums.of(path) != submitted:
            raise ValueError(f"{path} has changed since this run began; run it again")

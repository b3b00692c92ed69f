"""Whole commands as a user meets them, beside release 0.1, which comes from the git history."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Row

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "ebd7f98"
SMALL = ["figure1", "--config", "samples=2000", "width=30"]
STUDIES = ("width", "points", "depth", "independence", "paths", "contours")
FIRST_SIX = [f"study_{name}" for name in STUDIES]
TINY_STUDIES = ["study_networks=100", "study_points=16", "study_depth=2", "map_sigmas=1"]


def timed(code, folder, words):
    """The wall-clock and CPU seconds of a run of the pipeline in `code`, on two cores."""
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "snakemake", "-c2", "-s", code / "Snakefile", *words]
    environment = os.environ | {"PYTHONPATH": str(code / "src")}
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def sampling_seconds(folder):
    logs = (log.read_text() for log in folder.glob("results/logs/sample_shard/*.log"))
    return sum(float(re.search(r"finished in (\S+) CPU seconds", log)[1]) for log in logs)


def rows():
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        release = work / "release"
        release.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=release, check=True)
        versions = {"now": ROOT, "then": release}
        for name, code in versions.items():  # compile, and download the models
            targets = [*FIRST_SIX, "all" if code == ROOT else "figure1"]
            small = [*SMALL[1:], *TINY_STUDIES, "validation_repeats=2", "alphas=[1.5, 2]"]
            timed(code, work / f"warm {name}", [*targets, *small, "map_alphas=2"])

        whole = timed(ROOT, work / "now", [])[1]
        sampling = sampling_seconds(work / "now")
        yield Row("the default run, in CPU time", "its network sampling alone", whole, sampling)

        small = [timed(code, work / f"small {name}", SMALL)[1] for name, code in versions.items()]
        yield Row("`figure1` with 2,000 samples at width 30, in CPU time", "release 0.1", *small)

        timed(release, work / "then", ["figure1"])
        studies = [timed(code, work / name, FIRST_SIX)[0] for name, code in versions.items()]
        yield Row("the first six studies after `figure1`, on two cores", "release 0.1", *studies)

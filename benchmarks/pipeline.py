"""Waiting time of whole commands, as a user meets it."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Row, best_time

COMMAND = str(Path(sys.executable).with_name("stablenets"))


def wall_time(words, folder=None, repeats=1, remove=None):
    def run(_):
        if remove:
            (folder / remove).unlink()
        subprocess.run(words, cwd=folder, check=True, capture_output=True)

    return best_time(run, repeats, time.perf_counter)[0]


def samples(folder):
    return [path.read_bytes() for path in sorted(folder.glob("results/samples/*/*"))]


def rows():
    with tempfile.TemporaryDirectory() as temporary:
        warm, one, two = (Path(temporary, name) for name in ("warm", "one", "two"))
        for folder in warm, one, two:
            folder.mkdir()
        run = [COMMAND, "run"]
        wall_time([*run, "figure1", "--config", "samples=100"], warm)  # compiles
        serial = wall_time([*run, "figure1", "--cores", "1"], one)
        parallel = wall_time([*run, "figure1", "--cores", "2"], two)
        accuracy = "identical samples" if samples(one) == samples(two) else "THE SAMPLES DIFFER"
        yield Row("`snakemake figure1` on two cores", "one core", parallel, serial, 1.8, accuracy)
        everything = parallel + wall_time(run, two)
        idle = wall_time(run, two, 3)
        for name in "figure1", "figure1_difference", "figure2", "alpha_by_depth", "figure3":
            redraw = wall_time(run, two, 3, f"results/figures/{name}.png")
            yield Row(f"redrawing `{name}`", "a run with nothing to do", redraw, idle, 1 / 3)
        studies = wall_time([*run, "studies"], two)
        yield Row("`snakemake studies`, after `all`", "`snakemake all`", studies, everything, 1 / 3)
    numpy = wall_time([sys.executable, "-c", "import numpy"], repeats=5)
    yield Row(
        "`stablenets --help`", "`import numpy`", wall_time([COMMAND, "--help"], repeats=5), numpy
    )

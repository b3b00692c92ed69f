"""`stablenets fit` on VGG-16, beside a process that only reads and sums the same file."""

import subprocess
import sys
import time
from pathlib import Path

import yaml
from timing import Row, best_time

from stablenets.checkpoints.hub import fetch
from stablenets.checkpoints.models import model_named, parse_models

READ_AND_SUM = """
import sys
from safetensors import safe_open
with safe_open(sys.argv[1], framework="numpy") as file:
    print(sum(file.get_tensor(name).sum() for name in file.keys()))
"""
FIT = "from stablenets.cli import main; main()"


def seconds(code, *arguments):
    """Wall-clock time, with the file in the page cache after the first repeat."""
    command = [sys.executable, "-c", code, *arguments]
    return best_time(
        lambda _: subprocess.run(command, check=True, capture_output=True), clock=time.perf_counter
    )[0]


def rows():
    config = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_bytes())
    model = model_named(parse_models(config["models"]), "VGG-16")
    [file] = fetch(model).checksums
    reading = seconds(READ_AND_SUM, file)
    for work, source in (
        ("`stablenets fit` on VGG-16's file", [file]),
        ("the same by hub name, with its checksum", [model.source, "--revision", model.revision]),
    ):
        yield Row(work, "reading and summing the file", seconds(FIT, "fit", *source), reading, 0.1)

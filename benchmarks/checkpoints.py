"""`stablenets fit` on VGG-16, beside a process that only reads and sums the same file."""

import subprocess
import sys
import time
from pathlib import Path

import yaml
from timing import Row, best_time

from stablenets.checkpoints.hub import fetch
from stablenets.checkpoints.models import model_named, parse_models

READERS = {
    "reading and summing its tensors with safetensors": """
import sys, safetensors
with safetensors.safe_open(sys.argv[1], framework="numpy") as file:
    print(sum(file.get_tensor(name).sum() for name in file.keys()))
""",
    "reading and summing its raw words with NumPy": """
import sys, numpy
print(numpy.fromfile(sys.argv[1], numpy.uint32).sum())
""",
}
FIT = "from stablenets.commands.main import main; main()"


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
    ours = seconds(FIT, "fit", file)
    for beside, code in READERS.items():
        yield Row("`stablenets fit` on VGG-16's file", beside, ours, seconds(code, file))

"""A small config, and a folder in which to run the pipeline as a user would."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SMALL = {
    "alphas": [1.5],
    "depths": [2, 3],
    "width": 20,
    "samples": 4000,
    "spectral_points": 100,
    "validation_alphas": [1.5],
    "validation_sizes": [100],
    "validation_repeats": 4,
    "study_widths": [4, 16, 32, 64],
    "study_networks": 500,
    "study_points": [16, 64],
    "study_repeats": 2,
    "study_depth": 3,
    "map_alphas": [2],
    "map_sigmas": [0.5, 2],
    "path_inputs": 11,
    "study_channels": [2, 4],
    "study_cnns": 100,
}
COMMAND = [str(Path(sys.executable).with_name("stablenets"))]


@dataclass
class Folder:
    path: Path

    def start(self, *words, command=COMMAND, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*command, "run", *words], cwd=self.path, **pipes, **options)

    def run(self, *words, fails=False, **options):
        process = self.start(*words, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def planned(self, *words, **options):
        """How many jobs of each rule a run would start, apart from the named targets."""
        output = self.run("--dry-run", *words, **options)
        counts = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
        targets = ("total", "all", "figure1", "figure2", "figure3", "out_of_date")
        return {rule: int(count) for rule, count in counts.items() if rule not in targets}

    def results(self, *patterns):
        patterns = patterns or ("figures/*", "tables/*", "samples/*/*")
        out = self.path / "results"
        paths = (path for pattern in patterns for path in out.glob(pattern))
        return {str(path.relative_to(out)): path.read_bytes() for path in paths if path.is_file()}

"""Run the pipeline in this folder; takes Snakemake's targets and options."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from stablenets.numerics.sources import PIPELINE


def _with_packaged_profile(word: str) -> str:
    """`profiles/slurm` means the packaged profile, unless this folder has its own."""
    option, equals, path = word.rpartition("=")
    packaged = option in ("", "--profile") and path.rstrip("/") == "profiles/slurm"
    return f"{option}{equals}{PIPELINE / path}" if packaged and not Path(path).exists() else word


def run(words: Sequence[str]) -> NoReturn:
    # The last --cores wins, so the user's own overrides this one.
    command = [sys.executable, "-m", "snakemake", "--cores", "all"]
    command += ["--snakefile", str(PIPELINE / "Snakefile"), *map(_with_packaged_profile, words)]
    os.execv(sys.executable, command)

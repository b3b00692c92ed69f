"""Run the pipeline in this folder; takes Snakemake's targets and options."""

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


def snakemake_arguments(words: Sequence[str]) -> list[str]:
    """All cores are used, unless the words or their profiles set the cores or the jobs."""
    from snakemake.cli import get_argument_parser

    words = [f"--snakefile={PIPELINE / 'Snakefile'}", *map(_with_packaged_profile, words)]
    given = get_argument_parser().parse_args(words)
    if given.profile and given.profile != ["none"]:
        given = get_argument_parser(profiles=given.profile).parse_args(words)
    return words if given.cores or given.jobs else ["--cores=all", *words]


def run(words: Sequence[str]) -> NoReturn:
    from snakemake.cli import main

    sys.argv[1:] = snakemake_arguments(words)
    main()
    sys.exit()

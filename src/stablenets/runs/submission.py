"""A run's settings, fixed in a file when it starts.

A job on a cluster reads its settings there, whatever has happened to the config since.
"""

import atexit
import os
import pickle
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stablenets.runs.storage import replacing

VARIABLE = "STABLENETS_SUBMISSION"  # names the file for the jobs


class Submission:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self.path = Path(f".snakemake/stablenets/{uuid.uuid4()}.pickle")
        self.write({})
        os.environ[VARIABLE] = str(self.path)
        # To Snakemake this file is older than the submission, so all that lists it must run.
        self.trigger = self.path.with_suffix(".out-of-date")
        self.trigger.touch()
        os.utime(self.trigger, (1, 1))
        for file in self.path, self.trigger:
            atexit.register(file.unlink, missing_ok=True)

    def write(self, sources: Mapping[str, str | None]) -> None:
        """`sources` are the checksums of the code and of the users' files."""
        with replacing(self.path) as file:
            pickle.dump((self.settings, sources), file)


def submitted() -> tuple[dict[str, Any], dict[str, str | None]]:
    """In a job: the settings and the checksums with which it was submitted."""
    return pickle.loads(Path(os.environ[VARIABLE]).read_bytes())

"""Write the commented config.yaml into this folder."""

from pathlib import Path

from stablenets.numerics.sources import PIPELINE
from stablenets.runs.storage import replacing


def run() -> None:
    if Path("config.yaml").exists():
        raise FileExistsError("config.yaml exists already; move it away to get a new one")
    with replacing("config.yaml") as file:
        file.write((PIPELINE / "config.yaml").read_bytes())
    print("Wrote config.yaml. Edit it, then: stablenets run")

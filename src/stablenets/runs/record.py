"""The record of a run: all that is needed to repeat it, and to tell it from another."""

import hashlib
import platform
import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from stablenets.checkpoints.folders import checksum
from stablenets.numerics.sources import PACKAGE
from stablenets.runs.files import read_json, write_json

RECORD_FORMAT = 1


def _code_checksum(root: Path) -> str:
    """Of the core, the scripts and the rules. It is the same in a checkout and in a wheel."""
    core = (path for path in PACKAGE.rglob("*.py") if PACKAGE / "pipeline" not in path.parents)
    files = [*core, root / "Snakefile", *root.glob("scripts/*.py"), *root.glob("workflow/*/*.smk")]
    return hashlib.sha256("".join(sorted(map(checksum, files))).encode()).hexdigest()


def _package_versions() -> dict[str, str]:
    required = (line for line in metadata.requires("stablenets") or () if "extra ==" not in line)
    names = sorted(["llvmlite", *(re.split(r"[^\w-]", line)[0] for line in required)])
    return {name: metadata.version(name) for name in names}


def write_record(
    settings: Mapping[str, Any], root: Path, model_records: Iterable[str], finished: bool
) -> None:
    """Write `run.json` under `outdir`. Models that were never fetched are not in it."""
    inputs = settings["inputs"]
    record = {
        "format": RECORD_FORMAT,
        "finished": finished,
        "seed": settings["seed"],
        "config": settings,
        "inputs_sha256": checksum(Path(inputs)) if isinstance(inputs, str) else None,
        "code": {"version": metadata.version("stablenets"), "sha256": _code_checksum(root)},
        "python": platform.python_version(),
        "packages": _package_versions(),
        "models": [read_json(path) for path in model_records if Path(path).exists()],
    }
    write_json(Path(settings["outdir"]) / "run.json", record)


def changed_settings(settings: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ from those of the last run in this `outdir`."""
    path = Path(settings["outdir"]) / "run.json"
    recorded = read_json(path)["config"] if path.exists() else settings
    idle = ("outdir", "reference", "shard_size", "strict")  # no result depends on these
    return [
        key for key, new in settings.items() if key not in idle and recorded.get(key, new) != new
    ]

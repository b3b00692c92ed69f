"""`run.json`: the last run's settings and versions, and what made each result in the folder."""

import platform
import re
from importlib import metadata
from typing import Any

from stablenets.checkpoints.models import parse_models
from stablenets.numerics.sources import PACKAGE, PIPELINE
from stablenets.runs.job import digest
from stablenets.runs.ledger import FORMAT
from stablenets.runs.plan import Plan, State
from stablenets.runs.storage import read_json, write_json

_RESULTS = ("figures/[!.]*", "tables/[!.]*", "samples/*/[!.]*")


def write_record(plan: Plan, finished: bool) -> dict[str, Any]:
    plan = plan.renewed()
    settings, outdir = plan.settings, plan.ledger.outdir
    results = sorted(str(path) for pattern in _RESULTS for path in outdir.glob(pattern))
    models = (outdir / f"models/{one.slug}/source.json" for one in parse_models(settings["models"]))
    record = {
        "format": FORMAT,
        "finished": finished,
        "seed": settings["seed"],
        "config": settings,
        "code": {"version": metadata.version("stablenets"), "sha256": _code_checksum(plan)},
        "python": platform.python_version(),
        "packages": _package_versions(),
        "models": [read_json(path) for path in models if plan.is_as_made(str(path))],
        "files": {
            plan.ledger.name(path): receipt | {"current": _is_current(plan, path)}
            for path in results
            if (receipt := plan.ledger.receipt(path))
        },
    }
    if "format_1" in plan.ledger.record:
        record["format_1"] = plan.ledger.record["format_1"]
    write_json(outdir / "run.json", record)
    plan.checksums.save()
    return record


def _is_current(plan: Plan, path: str) -> bool:
    try:
        return plan.state(path) is State.CURRENT
    except (OSError, ValueError):  # these settings cannot make it at all
        return False


def _code_checksum(plan: Plan) -> str:
    """Of the core, the scripts and the rules. It is the same in a checkout and in a wheel."""
    core = (path for path in PACKAGE.rglob("*.py") if PACKAGE / "pipeline" not in path.parents)
    patterns = ("Snakefile", "scripts/*.py", "workflow/*/*.smk")
    files = [*core, *(path for pattern in patterns for path in PIPELINE.glob(pattern))]
    return digest(sorted(str(plan.checksums.of(path)) for path in files))


def _package_versions() -> dict[str, str]:
    required = (line for line in metadata.requires("stablenets") or () if "extra ==" not in line)
    names = sorted(["llvmlite", *(re.split(r"[^\w-]", line)[0] for line in required)])
    return {name: metadata.version(name) for name in names}

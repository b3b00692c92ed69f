"""The few lines with which a run ends."""

from collections.abc import Iterable
from pathlib import Path

from stablenets.runs.files import read_json


def result_dates(outdir: str) -> dict[Path, int]:
    """When each figure, table and sample under `outdir` was last written."""
    patterns = ("figures/[!.]*", "tables/[!.]*", "samples/*/[!.]*")
    paths = (path for pattern in patterns for path in Path(outdir).glob(pattern))
    return {path: path.stat().st_mtime_ns for path in paths}


def closing_summary(
    outdir: str, dates_before: dict[Path, int], model_records: Iterable[str]
) -> str:
    made = [path for path, date in result_dates(outdir).items() if dates_before.get(path) != date]
    lines = [f"Results are in {Path(outdir).resolve()}"]
    for folder in "figures", "tables":
        if names := sorted({path.stem for path in made if path.parent.name == folder}):
            lines.append(f"  new {folder}/: {', '.join(names)}")
    if count := sum(path.parents[1].name == "samples" for path in made):
        lines.append(f"  new samples/: {count} files")
    lines.append("  run.json records the settings and versions")
    for record in (read_json(path) for path in model_records if Path(path).exists()):
        if record["missing"]:
            lines.append(f"Missing model {record['name']}: {record['missing']}")
    return "\n".join(lines)

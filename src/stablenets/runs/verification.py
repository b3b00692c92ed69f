"""A run against a reference run: its settings, its models and its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stablenets.runs.differences import differences
from stablenets.runs.files import read_json
from stablenets.runs.tables import read_table

_MOST_LINES = 20  # for each table


@dataclass
class Verdict:
    lines: list[str] = field(default_factory=list)
    passed: bool = True

    def fail(self, *lines: str) -> None:
        self.lines += lines
        self.passed = False


def _unchecked_models(
    models: Sequence[Mapping[str, Any]], references: Sequence[Mapping[str, Any]], verdict: Verdict
) -> list[str]:
    unchecked = []
    for model in models:
        name = model["name"]
        reference = next((one for one in references if one["name"] == name), None)
        if model["missing"]:
            verdict.lines.append(f"not checked: {name}, which could not be fetched")
            unchecked.append(name)
        elif reference is None or reference["missing"]:
            verdict.lines.append(f"not checked: {name}, which the reference lacks")
            unchecked.append(name)
        elif sorted(model["checksums"].values()) != sorted(reference["checksums"].values()):
            verdict.fail(f"DIFFERS: the weights of {name} are not the reference's")
    return unchecked


def verify(
    tables: Mapping[str, str],
    settings: Mapping[str, Any],
    models: Sequence[Mapping[str, Any]],
    reference: Path,
    rules: Mapping[str, Any],
) -> Verdict:
    """Compare the `tables`, by name, with those of the run in the folder `reference`."""
    record, verdict = read_json(reference / "run.json"), Verdict()
    changed = [key for key, value in settings.items() if record["config"].get(key) != value]
    for key in changed:
        theirs = record["config"].get(key)
        verdict.fail(f"CONFIG DIFFERS: {key} is {settings[key]}, the reference has {theirs}")
    unchecked = _unchecked_models(models, record["models"], verdict)
    for name, path in tables.items():
        if set(changed) & set(rules[name]["settings"]):
            verdict.lines.append(f"not checked: {name}.csv, which another config made")
            continue
        found, wanted = (
            one[~one["model"].isin(unchecked)] if "model" in one else one
            for one in (read_table(path), read_table(reference / "tables" / f"{name}.csv"))
        )
        if faults := list(differences(found, wanted, rules[name])):
            more = [f"and {len(faults) - _MOST_LINES} more"] * (len(faults) > _MOST_LINES)
            verdict.fail(f"DIFFERS: {name}.csv", *(f"  {f}" for f in faults[:_MOST_LINES] + more))
        else:
            state = "agrees" if len(wanted) else "not checked"
            verdict.lines.append(f"{state}: {name}.csv, {len(wanted)} rows")
    verdict.lines.append("Verified." if verdict.passed else "Not verified.")
    return verdict

"""A run against a reference run: its settings, its models and its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from stablenets.runs.differences import differences
from stablenets.runs.ledger import read_record
from stablenets.runs.tables import read_table

_MOST_LINES = 20  # for each table

Settings = Mapping[str, Any]


@dataclass
class Verdict:
    lines: list[str] = field(default_factory=list)
    passed: bool = True

    def fail(self, *lines: str) -> None:
        self.lines += [line for line in lines if line.startswith(" ") or line not in self.lines]
        self.passed = False


def verify(
    tables: Mapping[str, tuple[str, Settings]],
    models: Sequence[Mapping[str, Any]],
    reference: Path,
    tolerances: Mapping[str, Any],
    defaults: Settings,
) -> Verdict:
    """Compare `tables`, each a path and the settings that made it, with those in `reference`.

    A key that the reference's release did not have counts as its value in `defaults`.
    """
    record, verdict, compared = read_record(reference), Verdict(), 0
    earlier = record.get("format_1", {})
    unchecked = _unchecked_models(models, [*record["models"], *earlier.get("models", [])], verdict)
    for name, (path, settings) in tables.items():
        file, receipt = reference / f"tables/{name}.csv", record["files"].get(f"tables/{name}.csv")
        if not file.exists() or not (receipt or earlier):
            verdict.lines.append(f"not checked: {name}.csv, which the reference lacks")
            continue
        theirs = {**defaults, **(receipt["settings"] if receipt else _format_1_settings(earlier))}
        if changed := [key for key in settings if _content(settings[key]) != _content(theirs[key])]:
            for key in changed:
                verdict.fail(
                    f"CONFIG DIFFERS: {key} is {settings[key]}, the reference has {theirs[key]}"
                )
            verdict.lines.append(f"not checked: {name}.csv, which another config made")
            continue
        found, wanted = (
            one[~one["model"].isin(unchecked)] if "model" in one else one
            for one in (read_table(path), read_table(file))
        )
        if not receipt:
            found, wanted = _as_in_format_1(name, found, wanted, tolerances[name], verdict)
        compared += len(wanted)
        if faults := list(differences(found, wanted, tolerances[name])):
            more = [f"and {len(faults) - _MOST_LINES} more"] * (len(faults) > _MOST_LINES)
            verdict.fail(f"DIFFERS: {name}.csv", *(f"  {f}" for f in faults[:_MOST_LINES] + more))
        else:
            state = "agrees" if len(wanted) else "not checked"
            verdict.lines.append(f"{state}: {name}.csv, {len(wanted)} rows")
    if not compared:
        verdict.fail("Nothing could be compared.")
    verdict.lines.append("Verified." if verdict.passed else "Not verified.")
    return verdict


def _as_in_format_1(
    name: str, found: pd.DataFrame, wanted: pd.DataFrame, rules: Mapping[str, Any], verdict: Verdict
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables without what release 0.1 lacked, or defined otherwise."""
    changes = rules.get("since_format_1", {})
    columns = [one for one in found if one not in wanted or one in changes.get("columns", ())]
    skipped = [*columns, f"the rows with {changes['rows']}"] if "rows" in changes else columns
    if skipped:
        verdict.lines.append(f"not checked, as new since 0.1: {', '.join(skipped)} of {name}.csv")
    found, wanted = (
        one.query(f"not ({changes['rows']})") if "rows" in changes else one
        for one in (found.drop(columns=columns), wanted.drop(columns=columns, errors="ignore"))
    )
    return found, wanted


def _format_1_settings(record: Mapping[str, Any]) -> Settings:
    """The one config of that format, as a receipt would give it."""
    settings = dict(record["config"])
    if record["inputs_sha256"]:
        settings["inputs"] = {"file": settings["inputs"], "sha256": record["inputs_sha256"]}
    return settings


def _content(setting: Any) -> Any:
    """A user's file counts by its checksum, and not by its name."""
    return setting["sha256"] if isinstance(setting, dict) and "sha256" in setting else setting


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

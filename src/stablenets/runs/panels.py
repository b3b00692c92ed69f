"""A grid of panels, depths × alphas, on disk."""

from collections.abc import Mapping, Sequence
from typing import Any

from stablenets.runs.arrays import read_arrays, write_arrays
from stablenets.runs.files import StrPath


def write_panels(path: StrPath, panels: Sequence[Mapping[str, Any]]) -> None:
    """`panels` are in reading order."""
    write_arrays(
        path,
        {f"{place}/{name}": part for place, one in enumerate(panels) for name, part in one.items()},
    )


def read_panels(path: StrPath) -> list[dict[str, Any]]:
    panels: dict[str, dict[str, Any]] = {}
    for key, part in read_arrays(path).items():
        place, name = key.split("/")
        panels.setdefault(place, {})[name] = part
    return list(panels.values())

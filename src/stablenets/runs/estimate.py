"""How long a run will take and how much it will write, roughly, before it starts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from stablenets.runs.steps import Cost

_LONG_SECONDS = 600
_LARGE_BYTES = 1e9


def _duration(seconds: float) -> str:
    size, unit = (
        (86_400, "days") if seconds > 2e5 else (3600, "hours") if seconds > 7e3 else (60, "minutes")
    )
    return f"{float(f'{seconds / size:.2g}'):,g} CPU-{unit}"


def _space(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def forecast(costs: Sequence[Cost]) -> str | None:
    """A sentence, for a run that is long or large."""
    seconds, disk = sum(cost.seconds for cost in costs), sum(cost.disk for cost in costs)
    if seconds < _LONG_SECONDS and disk < _LARGE_BYTES:
        return None
    return f"This run needs roughly {_duration(seconds)} and {_space(max(disk, 1e6))} of disk."


def objection(costs: Sequence[Cost], max_cpu_hours: float, outdir: Path) -> str | None:
    """Why the run is refused, with the keys that make it so large."""
    if sum(cost.seconds for cost in costs) > 3600 * max_cpu_hours:
        keys = max(costs, key=lambda cost: cost.seconds).keys or "the settings"
        return (
            f"The run would exceed max_cpu_hours, {max_cpu_hours:g}. Raise that, or lower {keys}."
        )
    folder = next(folder for folder in (outdir, *outdir.absolute().parents) if folder.exists())
    free = shutil.disk_usage(folder).free
    if sum(cost.disk for cost in costs) > free:
        keys = max(costs, key=lambda cost: cost.disk).keys
        return f"The run would not fit in the {_space(free)} free. Change outdir, or lower {keys}."
    return None

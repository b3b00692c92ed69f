"""Figures on disk, in the user's style, as files whose bytes depend on the figure alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from stablenets.plots.style import figure_style
from stablenets.runs.job import Job
from stablenets.runs.storage import replacing

_OMITTED: dict[str, Any] = {
    "pdf": ("CreationDate", "Creator", "Producer"),
    "png": ("Software",),
    "svg": ("Date", "Creator"),
}


def write_figure(path: str | Path, figure: Figure) -> None:
    kind = Path(path).suffix[1:].lower()
    with replacing(path) as file:
        figure.savefig(file, format=kind, metadata=dict.fromkeys(_OMITTED[kind]))


@contextmanager
def drawing(job: Job) -> Iterator[Callable[[str, Figure], None]]:
    """Draw inside this. It gives `save(name, figure)`, which writes the job's output `name`."""

    def save(name: str, figure: Figure) -> None:
        for path in job.output[name]:
            write_figure(path, figure)
            figure.set_layout_engine("none")  # lay out once

    with figure_style(job.params["figure_width"], job.params["figure_font"]):
        yield save

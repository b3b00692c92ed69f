"""Figures on disk, as files whose bytes depend on the figure alone."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from stablenets.runs.files import StrPath, replacing


def save_figure(figure: Figure, paths: Iterable[StrPath]) -> None:
    """Write `.pdf` and `.png` files without dates or version numbers."""
    blank = {"pdf": ("CreationDate", "Creator", "Producer"), "png": ("Software",)}
    for path in paths:
        kind = Path(path).suffix[1:]
        with replacing(path) as file:
            figure.savefig(file, format=kind, metadata=dict.fromkeys(blank[kind]))
        figure.set_layout_engine("none")  # lay out once

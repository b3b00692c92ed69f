"""The one style of all figures."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

PAGE_WIDTH = 7.2  # inches: the text width of a two-column paper

RED = "#c8312b"
BLUE = "#2166ac"
YELLOW = "#eab308"
ORANGE = "#e8791a"
GREEN = "#2a9272"
PURPLE = "#7b52a8"
GREY = "#6b6b6b"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, RED, YELLOW)

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "lines.linewidth": 1.0,
    "lines.markersize": 3,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


def panel_grid(
    rows: int, columns: int, row_height: float = 1.9, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure of page width (wider past four columns) and its rows × columns array of axes."""
    mpl.rcdefaults()  # a user's matplotlibrc must not change the bytes
    mpl.rcParams.update(_STYLE)
    size = (PAGE_WIDTH * max(1, columns / 4), rows * row_height + 0.4)
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def literal(text: str) -> str:
    """A user's text as a label: dollar signs stay dollar signs."""
    return text.replace("$", r"\$")

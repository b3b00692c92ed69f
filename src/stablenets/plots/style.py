"""The one style of all figures: seaborn's theme, at the user's width and in the user's font."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path

PAGE_WIDTH = 7.2  # inches: the text width of a two-column paper
WIDTHS = (3.0, 20.0)  # inches: the least and the most that a user may ask for
FONT = "DejaVu Sans"  # it comes with Matplotlib, and supplies the signs that another font lacks
TEXT_SIZE = 8  # points

RED = "#c8312b"
BLUE = "#2166ac"
YELLOW = "#eab308"
ORANGE = "#e8791a"
GREEN = "#2a9272"
PURPLE = "#7b52a8"
GREY = "#6b6b6b"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, RED, YELLOW)

_TEXTS = ("font.size", "axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize")
_TEXTS_AROUND = ("legend.fontsize", "legend.title_fontsize", "figure.titlesize", "figure.labelsize")
# Matplotlib's copy of seaborn's theme spares a figure that draws without seaborn its slow import.
_THEME = ("seaborn-v0_8-ticks", "seaborn-v0_8-paper")
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(_TEXTS + _TEXTS_AROUND, TEXT_SIZE),
    **{f"{axis}tick.major.{key}": 2.5 for axis in "xy" for key in ("size", "pad")},
    **{f"{axis}tick.minor.size": 1.5 for axis in "xy"},
    **{f"{axis}tick.{kind}.width": 0.6 for axis in "xy" for kind in ("major", "minor")},
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
    "axes.linewidth": 0.6,
    "axes.titlepad": 4,
    "axes.labelpad": 2.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "lines.linewidth": 1.0,
    "lines.markersize": 3,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,
    "svg.hashsalt": "stablenets",  # otherwise an SVG's identifiers are random
    "savefig.dpi": 200,
}
_LINE_HEIGHT = 1.3 * TEXT_SIZE / 72  # inches
_styled = ContextVar("styled", default=False)


def _settings(width: float, font: str) -> list[Any]:
    if not WIDTHS[0] <= width <= WIDTHS[1]:
        raise ValueError(f"figure_width must be {WIDTHS[0]:g} to {WIDTHS[1]:g} inches, not {width}")
    try:
        findfont(FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        raise ValueError(f"figure_font: no font named {font!r} is installed") from None
    # Starting from the defaults keeps a user's matplotlibrc out of the bytes.
    own = {"figure.figsize": (width, 4), "font.family": [font, FONT]}
    return ["default", *_THEME, _STYLE | own]


@contextmanager
def figure_style(width: float = PAGE_WIDTH, font: str = FONT) -> Iterator[None]:
    """Draw and save figures inside this context. Matplotlib's settings are restored afterwards.

    Parameters
    ----------
    width : the exact width of every figure, in inches. Text is 8 pt at that width.
    font : the name of an installed font family.

    Examples
    --------
    >>> with figure_style(3.4, "DejaVu Serif"):
    ...     figure, panels = wrapped_panels(4, min_width=1.6)
    >>> float(figure.get_figwidth()), panels[0].get_gridspec().get_geometry()
    (3.4, (2, 2))
    """
    with matplotlib.style.context(_settings(width, font)):
        token = _styled.set(True)
        try:
            yield
        finally:
            _styled.reset(token)


def figure_width() -> float:
    """The width in inches that figures have here."""
    return float(mpl.rcParams["figure.figsize"][0]) if _styled.get() else PAGE_WIDTH


def columns_that_fit(count: int, min_width: float) -> int:
    """How many of `count` panels, each `min_width` inches or wider, go in a row. Rows are even."""
    most = max(1, int(figure_width() / min_width))
    return math.ceil(count / math.ceil(count / most))


def panel_grid(
    rows: int, columns: int, row_height: float = 1.9, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure and its rows × columns array of axes. `sharing` goes to `Figure.subplots`.

    Outside `figure_style`, this switches Matplotlib to the default width and font for good.
    """
    if not _styled.get():
        matplotlib.style.use(_settings(PAGE_WIDTH, FONT))
    figure = Figure(figsize=(figure_width(), rows * row_height + 0.4), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def wrapped_panels(
    count: int, min_width: float = 1.7, row_height: float = 1.9, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and `count` axes in reading order, in as many rows as the width calls for."""
    columns = columns_that_fit(count, min_width)
    figure, grid = panel_grid(math.ceil(count / columns), columns, row_height, **sharing)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def text_width(text: str) -> float:
    """The width in inches of one line of plain text."""
    return text_to_path.get_text_width_height_descent(text, FontProperties(), False)[0] / 72


def fitted(text: str, inches: float) -> str:
    """Plain text as a label, broken at spaces into lines that are at most `inches` wide."""
    lines = []
    for paragraph in text.split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if text_width(f"{line} {word}") > inches:
                lines.append(line)
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    return literal("\n".join(lines))


def add_heading(figure: Figure, text: str) -> None:
    """Put plain text above the panels. The figure grows to hold it."""
    heading = fitted(text, figure.get_figwidth() - 0.2)
    figure.suptitle(heading)
    figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * heading.count("\n"))


def add_legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Put a legend of plain labels below the panels, in as many columns as fit."""
    room, key = figure.get_figwidth() - 0.1, 4.2 * TEXT_SIZE / 72  # a key, with its gaps
    widths = [text_width(label) + key for label in labels]
    for rows in range(1, len(labels) + 1):
        columns = math.ceil(len(labels) / rows)
        # Matplotlib fills column by column, and the first columns take what is left over.
        least, longer = divmod(len(labels), columns)
        starts = [least * column + min(column, longer) for column in range(columns + 1)]
        if sum(max(widths[starts[c] : starts[c + 1]]) for c in range(columns)) <= room:
            break
    labels = [fitted(label, room - key) for label in labels]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    more_lines = rows - 1 + sum(label.count("\n") for label in labels)
    figure.set_figheight(figure.get_figheight() + 1.15 * _LINE_HEIGHT * more_lines)


def literal(text: str) -> str:
    """A user's text as a label: dollar signs stay dollar signs."""
    return text.replace("$", r"\$")

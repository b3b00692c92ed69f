"""Panels that are found by their α and their row, wherever the figure's width puts them."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stablenets.plots.style import GREY, columns_that_fit, figure_width, panel_grid

Row = TypeVar("Row", bound=Hashable)

PANEL_WIDTH = 1.65  # inches, with the labels: the least that holds 8 pt text


def alpha_panels(
    keys: Sequence[tuple[Row, float]], row_height: float = 1.6
) -> tuple[Figure, dict[tuple[Row, float], Axes]]:
    """A panel for each (row, α), with a column for each α, wrapped if need be.

    The panels of a single α stand side by side.
    """
    rows, alphas = (list(dict.fromkeys(part)) for part in zip(*keys, strict=True))
    columns = columns_that_fit(len(alphas) if len(alphas) > 1 else len(rows), PANEL_WIDTH)
    places = {}
    for row, alpha in keys:
        block, column = divmod(alphas.index(alpha) if len(alphas) > 1 else rows.index(row), columns)
        places[row, alpha] = (block, rows.index(row) if len(alphas) > 1 else 0), column
    lines = sorted({line for line, _ in places.values()})
    roominess = min(max(figure_width() / columns / 1.8, 1), 1.7)
    figure, grid = panel_grid(len(lines), columns, row_height * roominess)
    panels = {key: grid[lines.index(line), column] for key, (line, column) in places.items()}
    for spare in set(grid.flat) - set(panels.values()):
        spare.remove()
    return figure, panels


def drop_repeated_labels(panels: Sequence[Axes]) -> None:
    """Keep an axis label only where the panel to the left, or below, does not have the same."""
    specs = {axes: axes.get_subplotspec() for axes in panels}
    labels = {
        (spec.rowspan[0], spec.colspan[0]): (axes.get_xlabel(), axes.get_ylabel(), axes)
        for axes, spec in specs.items()
        if spec is not None
    }
    for (row, column), (across, up, axes) in labels.items():
        if labels.get((row + 1, column), ("", ""))[0] == across:
            axes.set_xlabel("")
        if labels.get((row, column - 1), ("", ""))[1] == up:
            axes.set_ylabel("")


def add_note(axes: Axes, text: str, height: float = 0.5) -> None:
    """Say inside a panel why it lacks something."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    note = axes.text(0.5, height, text, color=GREY, bbox=backing, transform=axes.transAxes)
    note.set(ha="center", va="center", in_layout=False)

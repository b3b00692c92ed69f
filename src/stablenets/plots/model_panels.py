"""What the figures of trained models share: safe labels, the axis of α, and empty panels."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import Floats
from stablenets.plots.style import GREY, figure_width, literal, text_width

ALPHA_LABEL = "α (square-root scale)"

_ALPHA_TICKS = (2, 1.95, 1.8, 1.5, 1, 0.5, 0.1)
_ALPHA_TICKS_NEAR_2 = (2, 1.99, 1.95, 1.9, 1.8, 1.7)


def wrapped(text: str, width: int) -> str:
    """A user's text in lines of at most `width` characters, broken after a space, dot or slash."""
    lines = re.findall(rf".{{1,{width}}}(?:$|(?<=[ ./]))|.{{{width}}}", text)
    return literal("\n".join(line.strip() for line in lines))


def within_panel(axes: Axes, text: str) -> str:
    """A user's text, wrapped to the panel's width. Names of tensors have no spaces to break at."""
    place: Any = axes.get_subplotspec()
    inches = figure_width() * len(place.colspan) / place.get_gridspec().ncols - 0.65
    return wrapped(text, max(1, int(len(text) * inches / max(text_width(text), 1e-9))))


def set_title(axes: Axes, *lines: str, colour: str = "black") -> None:
    axes.set_title("\n".join(within_panel(axes, line) for line in lines), color=colour)


def alpha_place(alpha: ArrayLike) -> Floats:
    """Where α lies on its axis: −√(2 − α), which spreads out the values near 2."""
    return -np.sqrt(2 - np.minimum(np.asarray(alpha, float), 2))


def alpha_axis(axes: Axes, name: str, least: float) -> None:
    """Label the axis `name` ("x" or "y"), which holds `alpha_place`, from `least` to 2."""
    low = float(alpha_place(min(least, 1.8)))
    ticks = _ALPHA_TICKS if least < 1.6 else _ALPHA_TICKS_NEAR_2
    getattr(axes, f"set_{name}ticks")(alpha_place(ticks), [f"{tick:g}" for tick in ticks])
    axes.set(**{f"{name}lim": (1.05 * low, -0.05 * low), f"{name}label": ALPHA_LABEL})


def explain_absence(axes: Axes, rows: pd.DataFrame, what: str) -> None:
    """Fill the panel of a model that is missing, or that has no fitted `what`."""
    missing = rows.loc[rows["status"] == "missing", "note"]
    text = f"Missing: {missing.iloc[0]}" if len(missing) else f"No {what} were fitted."
    axes.set_axis_off()
    place: Any = {"transform": axes.transAxes, "ha": "center", "va": "center"}
    axes.text(0.5, 0.5, within_panel(axes, text), color=GREY, in_layout=False, **place)

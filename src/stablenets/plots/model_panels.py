"""What the figures of trained models share: safe labels, and panels with nothing to draw."""

import re

import pandas as pd
from matplotlib.axes import Axes

from stablenets.plots.style import GREY, literal


def wrapped(text: str, width: int) -> str:
    """A user's text in lines of about `width` characters, broken after a space, dot or slash."""
    lines = re.findall(rf".{{1,{width}}}(?:$|(?<=[ ./]))|.{{{width}}}", text)
    return literal("\n".join(line.strip() for line in lines))


def explain_absence(axes: Axes, rows: pd.DataFrame, what: str, width: int) -> None:
    """Fill the panel of a model that is missing, or that has no fitted `what`."""
    missing = rows.loc[rows["status"] == "missing", "note"]
    text = f"Missing: {missing.iloc[0]}" if len(missing) else f"No {what} were fitted."
    axes.set_axis_off()
    axes.text(
        0.5,
        0.5,
        wrapped(text, width),
        transform=axes.transAxes,
        ha="center",
        va="center",
        color=GREY,
        fontsize=7,
        in_layout=False,
    )

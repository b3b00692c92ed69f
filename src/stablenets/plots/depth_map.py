"""The map of where the separation of two outputs ends up."""

import math

import pandas as pd
import seaborn as sns
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from stablenets.plots.style import add_heading, add_legend, wrapped_panels
from stablenets.plots.ticks import number_label

_BLANK = "#ececec"
_CELL = (0.3, 0.15)  # inches: the least cell that holds a number


def _short(value: float) -> str:
    if value >= 0.001:
        return f"{value:.{2 if value >= 0.01 else 3}f}".removeprefix("0")
    return number_label(10.0 ** round(math.log10(value))) if value else "0"


def depth_map_figure(table: pd.DataFrame, heading: str) -> Figure:
    """Two heat maps: the final separation where it is not 0, and the rate of merging elsewhere."""
    figure, panels = wrapped_panels(2, min_width=3.3, row_height=2.8)
    merging = table["phase"] == "merge"
    views = [
        ("separation", ~merging, "separation where it ends up (log)", LogNorm(1e-6, 1, True)),
        ("last_factor", merging, "factor by which a layer shrinks it", Normalize(0, 1)),
    ]
    room = figure.get_figwidth() / panels[0].get_gridspec().ncols - 0.6, 1.8  # type: ignore[union-attr]
    for axes, (column, shown, label, norm) in zip(panels, views, strict=True):
        doubts = table["phase"].map({"unsettled": "?"}).fillna("")
        cells = table.assign(
            value=table[column].where(shown), text=table[column].map(_short) + doubts
        )
        cells = cells.pivot(index="alpha", columns="sigma_w").sort_index(ascending=False)
        values = cells["value"].astype(float).rename(index="{:.3g}".format, columns="{:.3g}".format)
        strides = [
            math.ceil(count * least / inches)
            for count, least, inches in zip(values.shape[::-1], _CELL, room, strict=True)
        ]
        sns.heatmap(
            values,
            ax=axes,
            norm=norm,
            vmin=norm.vmin,
            vmax=norm.vmax,
            cmap="rocket_r" if column == "separation" else "mako_r",
            annot=cells["text"].to_numpy() if max(strides) == 1 else None,
            fmt="",
            xticklabels=strides[0],
            yticklabels=strides[1],
            linewidths=0.5,
            cbar=False,
        )
        bar = figure.colorbar(axes.collections[0], location="top", label=label, aspect=30)
        ticks = [1e-6, 1e-4, 1e-2, 1] if column == "separation" else [0, 0.5, 1]
        bar.set_ticks(ticks, labels=[number_label(tick) for tick in ticks])
        bar.ax.xaxis.set_minor_locator(NullLocator())
        axes.set(xlabel="weight scale (uneven steps)", ylabel="α", facecolor=_BLANK)
        axes.tick_params(length=0, labelrotation=0)
    add_heading(
        figure,
        f"{heading} The separation is the scale of f(x) − f(x′) over the sum of the outputs' "
        "scales, at great depth. In the first map the outputs stay apart, and in the second they "
        "merge." + " A question mark means not yet settled." * bool(doubts.any()),
    )
    add_legend(figure, [Patch(color=_BLANK)], ["see the other map"])
    return figure

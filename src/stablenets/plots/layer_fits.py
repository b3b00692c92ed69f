"""Figure 3, the fitted cdfs at a layer's values, and the tails of the same layers."""

from collections.abc import Callable

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stablenets.plots.model_panels import explain_absence, set_title, wrapped
from stablenets.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    add_legend,
    figure_width,
    wrapped_panels,
)
from stablenets.plots.ticks import log_axis

_LAWS = {
    "stable": ("stable", BLUE),
    "gaussian": ("Gaussian", ORANGE),
    "student": ("Student's t", GREEN),
}


def _draw_cdf_values(axes: Axes, fit: pd.Series, bins: pd.DataFrame) -> None:
    place = {"x": (bins["low"] + bins["high"]) / 2, "bins": [*bins["low"], 1], "ax": axes}
    for law in ("gaussian", "stable"):
        label, colour = _LAWS[law]
        sns.histplot(
            weights=bins[law],
            element="step",
            color=colour,
            fill=False,
            linewidth=1.2,
            zorder=3,
            label=label,
            **place,
        )
    axes.axhline(1, color="black", linewidth=0.6, label="perfect fit")
    noise = bins["noise"].iloc[0]
    axes.hlines([1 - noise, 1 + noise], 0, 1, GREY, ":", label="± 2 s.d. of noise", linewidth=0.6)
    axes.set(xlim=(0, 1), ylim=(0, None), xlabel="fitted cdf at the values", ylabel="density")
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])


def _draw_tails(axes: Axes, fit: pd.Series, tails: pd.DataFrame) -> None:
    for column, (label, colour) in {"data": ("data", "black"), **_LAWS}.items():
        look = {"color": colour, "linewidth": 1.8 if column == "data" else 1, "label": label}
        sns.lineplot(tails, x="distance", y=column, estimator=None, legend=False, ax=axes, **look)
    for name in "xy":
        log_axis(axes, name)
    axes.set_ylim(0.2 / fit["n"], 1)
    axes.set(xlabel="distance from median (log)", ylabel="share farther out (log)")


def _draw_layers(
    draw: Callable[[Axes, pd.Series, pd.DataFrame], None], table: pd.DataFrame, curves: pd.DataFrame
) -> Figure:
    layers = list(curves.groupby("tensor", sort=False))
    figure, panels = wrapped_panels(max(len(layers), 1), min_width=2.1, row_height=2.4)
    figure.suptitle(wrapped(table["model"].iloc[0], int(12 * figure_width())))
    if not layers:
        explain_absence(panels[0], table, "weights")
        return figure
    for axes, (tensor, own) in zip(panels, layers, strict=True):
        fit = table[table["tensor"] == tensor].iloc[0]
        draw(axes, fit, own)
        doubts = [] if fit["sound"] or fit["status"] == "ok" else [fit["status"]]
        verdict = ", ".join([f"{fit['verdict']} fit", *doubts])
        lines = str(tensor), f"α = {fit['alpha']:.2f}, n = {fit['n']:,}", verdict
        set_title(axes, *lines, colour="black" if fit["sound"] else RED)
    add_legend(figure, *panels[0].get_legend_handles_labels())
    return figure


def draw_cdf_values(table: pd.DataFrame, bins: pd.DataFrame) -> Figure:
    """A panel for each tensor in figure3.csv. `table` has the fits of their model."""
    return _draw_layers(_draw_cdf_values, table, bins)


def draw_tails(table: pd.DataFrame, tails: pd.DataFrame) -> Figure:
    """The same for figure3_tails.csv, on log-log axes, where a power law is a straight line."""
    return _draw_layers(_draw_tails, table, tails)

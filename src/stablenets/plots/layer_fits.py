"""Figure 3, the fitted cdfs at a layer's values, and the tails of the same layers."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from stablenets.plots.model_panels import explain_absence, wrapped
from stablenets.plots.style import BLUE, GREEN, GREY, ORANGE, RED, panel_grid

Curves = Mapping[str, Any]

_LAWS = {
    "stable": ("stable", BLUE),
    "gaussian": ("Gaussian", ORANGE),
    "student": ("Student's t", GREEN),
}


def _draw_cdf_values(axes: Axes, fit: pd.Series, curves: Curves) -> None:
    edges = np.linspace(0, 1, len(curves["cdf_stable"]) + 1)
    for law in ("gaussian", "stable"):
        (label, colour), density = _LAWS[law], curves[f"cdf_{law}"]
        axes.stairs(density, edges, baseline=1, fill=True, color=colour, alpha=0.25, linewidth=0)
        axes.stairs(density, edges, baseline=None, color=colour, linewidth=1, label=label, zorder=3)
    axes.axhline(1, color="black", linewidth=0.6, label="perfect fit")
    noise = curves["cdf_noise"]
    axes.hlines([1 - noise, 1 + noise], 0, 1, GREY, ":", label="± 2 s.d. of noise", linewidth=0.6)
    axes.set(xlim=(0, 1), ylim=(0, None), xlabel="fitted cdf at the values", ylabel="density")


def _draw_tails(axes: Axes, fit: pd.Series, curves: Curves) -> None:
    radius = curves["radius"]
    axes.loglog(radius, curves["tail_data"], color="black", linewidth=1.8, label="data")
    axes.set_ylim(0.2 / fit["n"], 1)
    for law, (label, colour) in _LAWS.items():
        axes.plot(radius, curves[f"tail_{law}"], color=colour, label=label)
    if radius[-1] < 50 * radius[0]:  # too short a range for one label a decade
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="distance from the median", ylabel="share of values farther out")


def _draw_layers(
    draw: Callable[[Axes, pd.Series, Curves], None],
    table: pd.DataFrame,
    layers: pd.DataFrame,
    curves: Curves,
) -> Figure:
    count = max(len(layers), 1)
    columns = 2 if count == 4 else min(count, 3)
    figure, grid = panel_grid(math.ceil(count / columns), columns, row_height=2.4)
    figure.suptitle(wrapped(table["model"].iloc[0], 90))
    for axes in grid.flat[len(layers) :]:
        axes.set_axis_off()
    if layers.empty:
        explain_absence(grid[0, 0], table, "weights", 90)
        return figure
    for axes, (_, fit) in zip(grid.flat, layers.iterrows(), strict=False):
        line = list(curves["order"]).index(fit["order"])
        draw(axes, fit, {name: lines[line] for name, lines in curves.items()})
        doubts = [] if fit["status"] == "ok" else [fit["status"]]
        title = (
            wrapped(fit["tensor"], 99 // columns),
            f"α = {fit['alpha']:.2f}, n = {fit['n']:,}",
            ", ".join([f"{fit['verdict']} fit", *doubts]),
        )
        axes.set_title("\n".join(title), color="black" if fit["sound"] else RED)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def draw_cdf_values(table: pd.DataFrame, layers: pd.DataFrame, curves: Curves) -> Figure:
    """A panel for each row of `layers`, which are rows of one model's `table`."""
    return _draw_layers(_draw_cdf_values, table, layers, curves)


def draw_tails(table: pd.DataFrame, layers: pd.DataFrame, curves: Curves) -> Figure:
    """The same panels on log-log axes, where a power law is a straight line."""
    return _draw_layers(_draw_tails, table, layers, curves)

"""The figures of the studies. Each takes the study's table, and has a column for each α."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from stablenets.plots.style import BLUE, GREEN, GREY, ORANGE, RED, SERIES, panel_grid

_PROJECTIONS = {"first": "f(x)", "difference": "f(x) − f(x′)"}
_METHODS = {"mc": ("Monte Carlo", ORANGE), "qmc": ("quasi-Monte Carlo", GREEN)}


def _panels(
    table: pd.DataFrame, row_keys: list[str], across: str, **sharing: Any
) -> tuple[Figure, Iterator[tuple[Any, Any, pd.DataFrame]]]:
    """A row for each value of `row_keys`. Yields each panel's axes, row key and own rows."""
    rows = list(table.groupby(row_keys, sort=False).groups) if row_keys else [()]
    alphas = list(table["alpha"].unique())
    figure, grid = panel_grid(len(rows), len(alphas), 1.65, sharex=True, **sharing)

    def walk() -> Iterator[tuple[Any, Any, pd.DataFrame]]:
        for (row, column), axes in np.ndenumerate(grid):
            key = rows[row] if isinstance(rows[row], tuple) else (rows[row],)
            chosen = (table[["alpha", *row_keys]] == [alphas[column], *key]).all(axis=1)
            axes.set_title(f"α = {alphas[column]:g}" if row == 0 else "")
            axes.set_xlabel(across if row == len(rows) - 1 else "")
            yield axes, key, table[chosen]
            if column:
                axes.set_ylabel("")

    return figure, walk()


def _legend(figure: Figure, entries: dict[str, dict[str, Any]]) -> None:
    handles = [Line2D([], [], **{"color": GREY, **style}) for style in entries.values()]
    figure.legend(handles, list(entries), loc="outside upper center", ncols=min(len(entries), 5))


def _use_log_axes(axes: Any, x: pd.Series, y: pd.Series) -> None:
    if not (y > 0).any():
        axes.text(0.5, 0.5, "zero", transform=axes.transAxes, ha="center", color=GREY)
        axes.update_datalim([(x.min(), 1e-3), (x.max(), 1)])
    axes.set(xscale="log", yscale="log")


def _against_width(table: pd.DataFrame, column: str, name: str, extra: Any) -> tuple[Figure, Any]:
    colours = {d: SERIES[place % len(SERIES)] for place, d in enumerate(table["depth"].unique())}
    table = table.assign(**{column: table[column].where(table[column] > 1e-12)})  # not rounding
    figure, panels = _panels(table, ["activation", "projection"], "width n", sharey="row")
    for axes, (activation, projection), part in panels:
        for depth, curve in part.groupby("depth"):
            rate = curve["rate"].iloc[0]
            label = None if np.isnan(rate) else f"$n^{{{rate:.2f}}}$"
            axes.plot(curve["width"], curve[column], "o-", color=colours[depth], label=label)
            extra(axes, curve[curve[column] > 0], colours[depth])
        _use_log_axes(axes, part["width"], part[column])
        axes.set_ylabel(f"{name}\n{activation}, {_PROJECTIONS[projection]}")
        if part["rate"].notna().any():
            axes.legend(handlelength=1, borderaxespad=0.1, labelspacing=0.1)
    return figure, {f"depth {d}": {"color": c, "marker": "o"} for d, c in colours.items()}


def width_figure(table: pd.DataFrame) -> Figure:
    def noise(axes: Any, curve: pd.DataFrame, colour: str) -> None:
        axes.plot(curve["width"], curve["noise"], ":", color=colour)

    figure, entries = _against_width(table, "distance", "distance to the limit", noise)
    _legend(figure, entries | {"noise floor": {"linestyle": ":"}})
    return figure


def independence_figure(table: pd.DataFrame) -> Figure:
    def direct(axes: Any, curve: pd.DataFrame, colour: str) -> None:
        clear = curve[curve["correlation"] > 2 * curve["direct_noise"]]
        axes.plot(clear["width"], clear["direct_correlation"], "s", mfc="none", ms=6, color=colour)

    figure, entries = _against_width(table, "correlation", "correlation of two units", direct)
    square = {"marker": "s", "mfc": "none", "ms": 6, "linestyle": ""}
    _legend(figure, entries | {"measured on pairs of outputs, where large enough": square})
    return figure


def _against_points(table: pd.DataFrame, row_keys: list[str], column: str, name: str) -> Figure:
    figure, panels = _panels(table, row_keys, "points M")
    for axes, (depth, *projection), part in panels:
        for method, curve in part[part[column] > 0].groupby("method"):
            axes.plot(curve["points"], curve[column], "o-", color=_METHODS[str(method)][1])
        _use_log_axes(axes, part["points"], part[column])
        axes.set_ylabel(
            ", ".join([f"{name}\ndepth {depth}", *map(_PROJECTIONS.__getitem__, projection)])
        )
    _legend(
        figure, {label: {"color": colour, "marker": "o"} for label, colour in _METHODS.values()}
    )
    return figure


def points_figure(table: pd.DataFrame) -> Figure:
    return _against_points(table, ["depth", "projection"], "rms_error", "RMS relative error")


def points_time_figure(table: pd.DataFrame) -> Figure:
    return _against_points(table, ["depth"], "seconds", "CPU seconds")


def depth_figure(table: pd.DataFrame) -> Figure:
    alphas = table["alpha"].unique()
    figure, grid = panel_grid(2, len(alphas), 1.8, sharey="row")
    beyond = [name for name in table if str(name).startswith("beyond_")]
    angles = [float(str(name).removeprefix("beyond_")) for name in beyond]
    layers = ScalarMappable(Normalize(1, table["layer"].max()), colormaps["viridis"])
    scales = {
        "first": ("f(x)", BLUE),
        "second": ("f(x′)", GREEN),
        "difference": ("f(x) − f(x′)", RED),
    }
    for alpha, top, bottom in zip(alphas, *grid, strict=True):
        part = table[table["alpha"] == alpha]
        for name, (_, colour) in scales.items():
            top.plot(part["layer"], part[name].where(part[name] > 0), "o-", ms=2, color=colour)
        top.set(title=f"α = {alpha:g}", xlabel="layer", yscale="log")
        top.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        for layer, shares in zip(part["layer"], part[beyond].to_numpy(), strict=True):
            bottom.plot(angles, shares, color=layers.to_rgba(layer), linewidth=0.8)
        bottom.set(xlim=(angles[0], np.pi / 2), ylim=(1e-4, 1.3), xscale="log", yscale="log")
        bottom.set_xlabel("angle from the diagonal")
        if part[beyond].isna().all(axis=None):
            note = "Gaussian: the measure\nis not unique"
            bottom.text(0.5, 0.5, note, transform=bottom.transAxes, ha="center", color=GREY)
    grid[0, 0].set_ylabel("scale of the limit")
    grid[1, 0].set_ylabel("spectral mass beyond the angle")
    figure.colorbar(layers, ax=grid[1], label="layer", ticks=MaxNLocator(4, integer=True), pad=0.01)
    _legend(figure, {label: {"color": colour} for label, colour in scales.values()})
    return figure


def depth_map_figure(table: pd.DataFrame) -> Figure:
    figure, grid = panel_grid(1, 2, 2.6, sharey=True)
    depth = table["depth"].iloc[0]
    views = (
        (
            "separation",
            f"separation of the two outputs at depth {depth}",
            LogNorm(1e-6, 1, clip=True),
            "min",
        ),
        ("last_factor", f"factor by which layer {depth} changes it", Normalize(0.5, 1), "both"),
    )
    for axes, (column, title, norm, extend) in zip(grid[0], views, strict=True):
        cells = table.pivot(index="alpha", columns="sigma_w", values=column)
        image = axes.imshow(cells, origin="lower", aspect="auto", norm=norm, cmap="viridis")
        axes.set_xticks(range(cells.shape[1]), [f"{sigma:g}" for sigma in cells.columns])
        axes.set_yticks(range(len(cells)), [f"{alpha:g}" for alpha in cells.index])
        axes.set(title=title, xlabel=r"$\sigma_w$")
        figure.colorbar(image, extend=extend, label="← merge        stay apart →")
    grid[0, 0].set_ylabel("α")
    return figure


def paths_figure(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(table, ["depth", "source"], "position (x at 0, x′ at 1)", sharey=True)
    for axes, (depth, source), part in panels:
        shades = colormaps["Reds" if source == "network" else "Blues"]
        for draw, (_, path) in enumerate(part.groupby("draw")):
            # Levels and sizes are so heavy-tailed that one path would flatten all the others.
            shape = path["value"] - path["value"].iloc[path["position"].abs().argmin()]
            colour = shades(1 - 0.2 * draw)
            axes.plot(path["position"], shape / (shape.abs().max() or 1), color=colour, lw=0.8)
        axes.set_ylabel(f"{source}, depth {depth}\nf − f(x), rescaled")
    return figure


FIGURES: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "width": width_figure,
    "points": points_figure,
    "points_time": points_time_figure,
    "depth": depth_figure,
    "depth_map": depth_map_figure,
    "independence": independence_figure,
    "paths": paths_figure,
}

"""The figures of the studies. Each is drawn from the study's table alone."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from stablenets.experiments.projections import PROJECTIONS
from stablenets.plots.comparison import METHOD_NAMES
from stablenets.plots.depth_map import depth_map_figure
from stablenets.plots.facets import add_note, alpha_panels, drop_repeated_labels
from stablenets.plots.style import BLUE, GREY, RED, SERIES, add_heading, add_legend, fitted
from stablenets.plots.ticks import log_axis

Palette = Mapping[Any, Any]

_LABELS = {name: projection.label for name, projection in PROJECTIONS.items()}
_LEAST = 1e-12  # a smaller distance, correlation or error is rounding
_NOTHING = "zero, or lost\nin rounding"
_NOISE = {"noise level": Line2D([], [], color=GREY, linestyle=":")}
_DISTANCE = "distance (log)"
_DISTANCE_MEANING = "The distance to the limit is the largest gap between characteristic functions."


def _panels(
    table: pd.DataFrame, keys: list[str], title: Callable[..., str], height: float = 1.6
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """A panel for each α and value of `keys`, titled by both, with the rows that belong to it."""
    parts = {(key[1:], key[0]): part for key, part in table.groupby(["alpha", *keys], sort=False)}
    figure, grid = alpha_panels(list(parts), height)
    for (row, alpha), axes in grid.items():
        axes.set_title(fitted(f"α = {alpha:g}{title(*row)}", 1.3))
    return figure, ((axes, parts[key]) for key, axes in grid.items())


def _palette(values: pd.Series) -> Palette:
    names = values.unique().tolist()
    colours = SERIES if len(names) <= len(SERIES) else sns.color_palette("viridis", len(names))
    return dict(zip(names, colours, strict=False))


def _lines(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str, palette: Palette, **style: Any
) -> None:
    if rows[y].notna().any():
        style = {"marker": "o", "markeredgewidth": 0, "estimator": None, "legend": False} | style
        sns.lineplot(rows, x=x, y=y, hue=hue, palette=palette, ax=axes, **style)


def _log_log(axes: Axes, x: pd.Series, y: pd.Series, across: str, up: str) -> None:
    if y.isna().all():
        add_note(axes, _NOTHING)
        axes.update_datalim([(x.min(), 1e-3), (x.max(), 1)])
    log_axis(axes, "x", most_ticks=3)
    log_axis(axes, "y")
    axes.autoscale_view()
    axes.set(xlabel=across, ylabel=up)


def _curves(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str, palette: Palette, labels: list[str]
) -> None:
    """Curves on log axes, with their noise levels and fitted rates if the table has those."""
    rows = rows.assign(**{y: rows[y].where(rows[y] > _LEAST)})
    _lines(axes, rows, x, y, hue, palette)
    if y == "distance":
        _lines(axes, rows[rows[y].notna()], x, "noise", hue, palette, marker="", linestyle=":")
    _log_log(axes, rows[x], rows[y], *labels)
    if "rate" in rows and len(rates := rows.groupby(hue, sort=False)["rate"].first().dropna()):
        # The rates stand in a strip of their own, so that they never cover a curve.
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** (0.2 * -(-len(rates) // 2)))
        handles = [Line2D([], [], color=palette[name]) for name in rates.index]
        slopes = [f"{rate:.2f}".replace("-", "−") for rate in rates]
        spacing = {"handlelength": 0, "handletextpad": 0, "borderaxespad": 0, "labelspacing": 0.1}
        legend = axes.legend(
            handles, slopes, loc="upper right", labelcolor="linecolor", ncols=2, **spacing
        )
        legend.set_in_layout(False)


def _keys(palette: Palette, label: Callable[[Any], str], marker: str = "o") -> dict[str, Any]:
    return {label(name): Line2D([], [], color=c, marker=marker) for name, c in palette.items()}


def _finished(figure: Figure, heading: str, keys: Mapping[str, Any]) -> Figure:
    drop_repeated_labels(figure.axes)
    slopes = any(axes.get_legend() for axes in figure.axes)
    add_heading(figure, heading + " Coloured numbers are fitted slopes." * slopes)
    if keys:
        add_legend(figure, list(keys.values()), list(keys))
    return figure


def width_figure(table: pd.DataFrame, heading: str) -> Figure:
    several = table["activation"].nunique() > 1
    figure, panels = _panels(
        table,
        ["activation", "projection"],
        lambda activation, name: f"\n{f'{activation}, ' * several}{_LABELS[name]}",
        height=1.75,
    )
    palette = _palette(table["depth"])
    for axes, rows in panels:
        _curves(axes, rows, "width", "distance", "depth", palette, ["width n (log)", _DISTANCE])
    heading += " ReLU is shown for comparison." * several
    keys = _keys(palette, "depth {}".format) | _NOISE
    return _finished(figure, f"{heading} {_DISTANCE_MEANING}", keys)


def independence_figure(table: pd.DataFrame, heading: str) -> Figure:
    figure, panels = _panels(table, ["projection"], lambda name: f", {_LABELS[name]}")
    palette, labels = _palette(table["depth"]), ["width n (log)", "correlation (log)"]
    square: dict[str, Any] = {"marker": "s", "mfc": "none", "ms": 6, "mew": 0.7, "linestyle": ""}
    for axes, rows in panels:
        for depth, clear in rows[rows["correlation"] > 2 * rows["direct_noise"]].groupby("depth"):
            axes.plot(clear["width"], clear["direct_correlation"], color=palette[depth], **square)
        _curves(axes, rows, "width", "correlation", "depth", palette, labels)
    keys = _keys(palette, "depth {}".format)
    keys["measured on pairs of outputs, where large enough"] = Line2D([], [], color=GREY, **square)
    return _finished(figure, f"{heading} The correlation is between two output units.", keys)


def weights_figure(table: pd.DataFrame, heading: str) -> Figure:
    figure, panels = _panels(table, ["depth"], ", depth {}".format)
    palette = _palette(table["weights"])
    for axes, rows in panels:
        _curves(axes, rows, "width", "distance", "weights", palette, ["width n (log)", _DISTANCE])
    if (table.groupby("alpha")["weights"].nunique() == 1).any():
        heading += " Student and Pareto weights need 0.1 ≤ α < 2."
    keys = _keys(palette, lambda law: f"{law if law == 'stable' else law.title()} weights")
    return _finished(figure, f"{heading} The output is f(x). {_DISTANCE_MEANING}", keys | _NOISE)


def channels_figure(table: pd.DataFrame, heading: str) -> Figure:
    views = pd.concat([table.assign(view=view) for view in ("ratio", "distance")])
    figure, panels = _panels(views, ["view"], lambda view: "")
    palette, across = _palette(table["projection"]), "channels (log)"
    for axes, rows in panels:
        if rows["view"].iloc[0] == "distance":
            _curves(axes, rows, "channels", "distance", "projection", palette, [across, _DISTANCE])
            continue
        axes.axhline(1, color="black", linewidth=0.6)
        for name, curve in rows.groupby("projection"):
            band = curve["channels"], curve["ratio_low"], curve["ratio_high"]
            axes.fill_between(*band, color=palette[name], alpha=0.2, linewidth=0)
        _lines(axes, rows, "channels", "ratio", "projection", palette)
        log_axis(axes, "x", most_ticks=3)
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.set(xlabel=across, ylabel="scale / limit's scale", ylim=(0, None))
    keys = _keys(palette, _LABELS.__getitem__) | _NOISE
    keys["80% of networks"] = Patch(color=GREY, alpha=0.2, linewidth=0)
    return _finished(figure, f"{heading} {_DISTANCE_MEANING}", keys)


def _against_points(
    table: pd.DataFrame, heading: str, keys: list[str], column: str, label: str
) -> Figure:
    def title(depth: int, projection: str = "") -> str:
        return f", depth {depth}" + (projection and f"\n{_LABELS[projection]}")

    figure, panels = _panels(table, keys, title)
    palette = dict(zip(METHOD_NAMES, SERIES[1:], strict=False))
    for axes, rows in panels:
        _curves(axes, rows, "points", column, "method", palette, ["points M (log)", label])
    return _finished(figure, heading, _keys(palette, METHOD_NAMES.__getitem__))


def points_figure(table: pd.DataFrame, heading: str) -> Figure:
    heading += " The error is the RMS relative error of the limit's scale."
    return _against_points(table, heading, ["depth", "projection"], "rms_error", "error (log)")


def points_time_figure(table: pd.DataFrame, heading: str) -> Figure:
    return _against_points(table, heading, ["depth"], "seconds", "CPU seconds (log)")


def depth_figure(table: pd.DataFrame, heading: str) -> Figure:
    beyond = [name for name in table if str(name).startswith("beyond_")]
    scales = table.melt(["alpha", "layer"], ["first", "second", "difference"]).assign(view="scales")
    layers = np.unique(np.linspace(1, table["layer"].max(), 6).round().astype(int))
    shares = table[table["layer"].isin(layers)].melt(["alpha", "layer"], beyond)
    shares = shares.assign(
        angle=shares["variable"].str[len("beyond_") :].astype(float), view="mass"
    )
    figure, panels = _panels(pd.concat([scales, shares]), ["view"], lambda view: "", height=1.7)
    by_name = dict(zip(scales["variable"].unique(), (BLUE, SERIES[1], RED), strict=True))
    by_layer = dict(zip(layers, sns.color_palette("crest", len(layers)), strict=True))
    for axes, rows in panels:
        if rows["view"].iloc[0] == "scales":
            rows = rows.assign(value=rows["value"].where(rows["value"] > 0))
            _lines(axes, rows, "layer", "value", "variable", by_name, markersize=2)
            if rows["value"].isna().any():
                add_note(axes, f"gaps: {_NOTHING}", 0.15)
            log_axis(axes, "y")
            axes.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
            axes.set(xlabel="layer", ylabel="limit's scale (log)")
        elif rows["value"].isna().all():
            axes.set_axis_off()
            add_note(axes, "A Gaussian's spectral\nmeasure is not unique.")
        else:
            _lines(axes, rows, "angle", "value", "layer", by_layer, marker="")
            _log_log(axes, rows["angle"], rows["value"], "angle (log)", "share beyond (log)")
            axes.set(xlim=(rows["angle"].min(), np.pi / 2), ylim=(1e-4, 1.3))
    keys = _keys(by_name, _LABELS.__getitem__) | _keys(by_layer, "layer {}".format, marker="")
    heading += " Shares are of the spectral mass beyond an angle, in radians, from the diagonal."
    return _finished(figure, heading, keys)


def paths_figure(table: pd.DataFrame, heading: str) -> Figure:
    figure, panels = _panels(table, ["depth", "source"], ", depth {}\n{}".format)
    for axes, rows in panels:
        draws = rows["draw"].unique()
        colour = RED if rows["source"].iloc[0] == "network" else BLUE
        shades = sns.light_palette(colour, len(draws) + 1, reverse=True)
        palette = dict(zip(draws, shades, strict=False))
        _lines(axes, rows, "position", "rescaled", "draw", palette, marker="", linewidth=0.8)
        if rows["rescaled"].isna().all():
            add_note(axes, "constant, to\nwithin rounding")
        axes.set(xlabel="position", ylabel="f − f(x), rescaled", ylim=(-1.05, 1.05))
        axes.set(xlim=(rows["position"].min(), rows["position"].max()), xticks=[-1, 0, 1, 2])
        axes.set_yticks([-1, 0, 1])
    return _finished(figure, f"{heading} Position 0 is x and position 1 is x′.", {})


FIGURES: dict[str, Callable[[pd.DataFrame, str], Figure]] = {
    "width": width_figure,
    "independence": independence_figure,
    "points": points_figure,
    "points_time": points_time_figure,
    "depth": depth_figure,
    "depth_map": depth_map_figure,
    "paths": paths_figure,
    "channels": channels_figure,
    "weights": weights_figure,
}

"""Figure 2, the fitted α of each model, and the same α against depth and against training."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

from stablenets.plots.model_panels import alpha_axis, alpha_place, explain_absence, set_title
from stablenets.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    YELLOW,
    add_legend,
    figure_width,
    panel_grid,
)

_KINDS = {"weight": ("weights", BLUE), "bias": ("biases", YELLOW)}
_ROLES = {
    "convolution": ("convolution", BLUE, "o"),
    "attention": ("attention", ORANGE, "^"),
    "mlp": ("MLP", GREEN, "s"),
    "dense": ("dense", PURPLE, "D"),
    "bias": ("bias", YELLOW, "o"),
}
_VERSIONS = {"": "weights, pooled", "_rescaled": "weights, rescaled"}
_STEP_LABELS = {
    "step": "training step",
    "epoch": "epoch",
    "name": "number in the checkpoint's name",
    "position": "checkpoint (order guessed)",
}
_DOUBTFUL = "doubtful fit"
_PALE = "#cfcfcf"
_DEPTH_COLOURS = "crest"


def _model_rows(
    table: pd.DataFrame, count: int
) -> tuple[Figure, list[tuple[str, pd.DataFrame, list[Axes]]]]:
    """A figure, and `count` panels for each model that has fits. The others get their reason."""
    models = list(table.groupby("model", sort=False))
    fitted = [rows["alpha"].notna().any() for _, rows in models]
    columns = count if figure_width() >= 1.8 * count else 1
    heights = [h for has in fitted for h in ([1.8] * (count // columns) if has else [1.2])]
    figure, grid = panel_grid(len(heights), columns, float(np.mean(heights)), height_ratios=heights)
    panels, drawn = iter(grid.flat), []
    for (model, rows), has in zip(models, fitted, strict=True):
        own = [next(panels) for _ in range(count if has else columns)]
        if has:
            drawn.append((str(model), rows, own))
            continue
        wide = figure.add_subplot(own[0].get_gridspec()[own[0].get_subplotspec().rowspan[0], :])
        for axes in own:
            axes.remove()
        set_title(wide, str(model))
        explain_absence(wide, rows, "weights or biases")
    return figure, drawn


def _whole_ticks() -> MaxNLocator:
    return MaxNLocator(4, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])


def _draw_histogram(axes: Axes, bins: pd.DataFrame, colour: str) -> None:
    counts = bins.melt(["low", "high"], ["sound", "doubtful"], "fit", "tensors")
    sns.histplot(
        x=alpha_place((counts["low"] + counts["high"]) / 2),
        weights=counts["tensors"].to_numpy(),
        hue=counts["fit"].to_numpy(),
        bins=np.unique(alpha_place(bins[["low", "high"]])).tolist(),
        multiple="stack",
        hue_order=["doubtful", "sound"],
        palette={"sound": colour, "doubtful": _PALE},
        alpha=1,
        edgecolor="white",
        legend=False,
        ax=axes,
    )
    axes.set_ylabel("tensors")
    axes.yaxis.set_major_locator(_whole_ticks())


def draw_alpha_histograms(table: pd.DataFrame, histograms: pd.DataFrame) -> Figure:
    """A row for each model of weight_fits.csv, with a panel for its weights and one for biases."""
    figure, models = _model_rows(table, len(_KINDS))
    for model, rows, panels in models:
        for axes, (kind, (label, colour)) in zip(panels, _KINDS.items(), strict=True):
            set_title(axes, f"{model}: {label}")
            bins = histograms[(histograms["model"] == model) & (histograms["kind"] == kind)]
            if bins.empty:
                explain_absence(axes, rows, label)
            else:
                _draw_histogram(axes, bins, colour)
                alpha_axis(axes, "x", histograms["low"].min())
    keys = dict(_KINDS.values()) | {_DOUBTFUL: _PALE}
    add_legend(figure, [Patch(color=colour) for colour in keys.values()], list(keys))
    return figure


def _depth_panels(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each panel's title and points, with the columns of the pooled fit."""
    weights = rows[rows["kind"] == "weight"].astype({"role": object}).fillna({"role": "dense"})
    yield _VERSIONS[""], weights
    rescaled = {name: weights[f"{name}_rescaled"] for name in ("alpha", "sound")}
    yield _VERSIONS["_rescaled"], weights.assign(**rescaled, alpha_low=np.nan, alpha_high=np.nan)
    yield "biases", rows[rows["kind"] == "bias"].assign(role="bias")


def _draw_depths(axes: Axes, fits: pd.DataFrame) -> None:
    layers = fits["layer"].to_numpy(float)
    low, high = (alpha_place(fits[end]) for end in ("alpha_low", "alpha_high"))
    axes.vlines(layers, low, high, color=_PALE, linewidth=0.6, zorder=0)
    for (role, sound), own in fits.groupby(["role", "sound"]):
        _, colour, marker = _ROLES[str(role)]
        look = {"color": colour if sound else "white", "edgecolor": colour, "linewidth": 0.7}
        x, y = own["layer"].to_numpy(float), alpha_place(own["alpha"])
        sns.scatterplot(x=x, y=y, marker=marker, s=10, ax=axes, **look)
    axes.set_xlabel("layer (order guessed)" if "guess" in set(fits["order_from"]) else "layer")
    axes.xaxis.set_major_locator(_whole_ticks())


def _marker(colour: str, marker: str, face: str | None = None) -> Line2D:
    return Line2D([], [], marker=marker, linestyle="", color=colour, mfc=face, markersize=4)


def draw_alpha_by_depth(table: pd.DataFrame) -> Figure:
    """A row for each model: its weights as they are, the same rescaled, and its biases."""
    figure, models = _model_rows(table, 3)
    shown: set[str] = set()
    for model, rows, panels in models:
        contents = [(label, fits[fits["alpha"].notna()]) for label, fits in _depth_panels(rows)]
        least = min((fits["alpha"].min() for _, fits in contents if len(fits)), default=2)
        for axes, (label, fits) in zip(panels, contents, strict=True):
            set_title(axes, model, label)
            if fits.empty:
                explain_absence(
                    axes, rows, "matrices" if "rescaled" in label else label.split(",")[0]
                )
                continue
            _draw_depths(axes, fits)
            alpha_axis(axes, "y", least)
            shown.update(fits["role"])
    keys = {label: _marker(*look) for role, (label, *look) in _ROLES.items() if role in shown}
    keys[_DOUBTFUL] = _marker(GREY, "o", "white")
    keys["95% interval"] = Line2D([], [], marker="|", markersize=8, linestyle="", color=_PALE)
    add_legend(figure, list(keys.values()), list(keys))
    return figure


def _draw_steps(axes: Axes, fits: pd.DataFrame, column: str) -> None:
    lines = pd.DataFrame({"step": fits["step"], "place": alpha_place(fits[column])})
    lines["layer"] = fits["layer"].to_numpy(float)
    common = {"x": "step", "y": "place", "legend": False, "ax": axes}
    sns.lineplot(
        lines, hue="layer", palette=_DEPTH_COLOURS, estimator=None, linewidth=0.7, **common
    )
    doubtful = lines[~fits[column.replace("alpha", "sound")]]
    sns.scatterplot(
        doubtful, color="white", edgecolor=GREY, linewidth=0.7, s=10, zorder=3, **common
    )
    medians = fits.groupby("step")[column].median()
    middle = pd.DataFrame({"step": medians.index, "place": alpha_place(medians)})
    sns.lineplot(middle, color="black", marker="o", markeredgewidth=0, linewidth=1.4, **common)
    axes.set_xlabel(_STEP_LABELS[fits["step_from"].iloc[0]])
    axes.xaxis.set_major_locator(_whole_ticks())
    if fits["step"].max() >= 10_000 and np.ptp(fits["step"]) > fits["step"].max() / 100:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def draw_alpha_by_step(table: pd.DataFrame) -> Figure:
    """A row for each run, with a line for each weight tensor, pooled and rescaled."""
    figure, models = _model_rows(table, len(_VERSIONS))
    for model, rows, panels in models:
        weights = rows[rows["kind"] == "weight"]
        least = weights[[f"alpha{version}" for version in _VERSIONS]].min().min()
        for axes, (version, label) in zip(panels, _VERSIONS.items(), strict=True):
            set_title(axes, f"{model}: {label}")
            fits = weights[weights[f"alpha{version}"].notna()]
            if fits.empty:
                explain_absence(axes, rows, "matrices" if version else "weights")
            else:
                _draw_steps(axes, fits, f"alpha{version}")
                alpha_axis(axes, "y", least)
    colours = sns.color_palette(_DEPTH_COLOURS, as_cmap=True)([0.0, 1.0])
    keys = [Line2D([], [], color=colour) for colour in colours]
    keys.append(Line2D([], [], color="black", marker="o", linewidth=1.4))
    labels = ["first layer", "last layer", "median of the layers", _DOUBTFUL]
    add_legend(figure, [*keys, _marker(GREY, "o", "white")], labels)
    return figure

"""Figure 2, the fitted α of each model, and the same α against depth."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, MultipleLocator

from stablenets.plots.model_panels import explain_absence, wrapped
from stablenets.plots.style import BLUE, GREY, YELLOW, panel_grid

_KINDS = {"weight": ("weights", BLUE), "bias": ("biases", YELLOW)}
_DOUBTFUL = "doubtful fit (on a bound, spiked or poor)"
_COLUMNS = 3


def _outlined(colour: str) -> dict[str, Any]:
    return {"facecolor": "white", "edgecolor": colour, "linewidth": 0.6}


def _draw_histogram(axes: Axes, bins: pd.DataFrame) -> None:
    for side, (kind, (_, colour)) in enumerate(_KINDS.items()):
        own = bins[bins["kind"] == kind]
        span = own["high"] - own["low"]
        place = {"x": own["low"] + span * (0.29 + 0.42 * side), "width": 0.34 * span}
        for column, bottom, look in (
            ("doubtful", own["sound"], _outlined(colour)),
            ("sound", 0 * own["sound"], _outlined(colour) | {"facecolor": colour}),
        ):
            shown = own[column] > 0
            at = {key: value[shown] for key, value in place.items()}
            axes.bar(height=own[column][shown], bottom=bottom[shown], **at, **look)
    axes.set(xlabel="fitted α", ylabel="tensors")
    axes.xaxis.set_minor_locator(MultipleLocator(bins["high"].iloc[0] - bins["low"].iloc[0]))
    axes.set_ylim(0, 1.05 * (bins["sound"] + bins["doubtful"]).max())
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def draw_alpha_histograms(table: pd.DataFrame, histograms: pd.DataFrame) -> Figure:
    """One panel for each model of weight_fits.csv."""
    models = list(table.groupby("model", sort=False))
    columns = 2 if len(models) == 4 else min(len(models), _COLUMNS)
    figure, grid = panel_grid(math.ceil(len(models) / columns), columns, row_height=2.1)
    for axes, (model, rows) in zip(grid.flat, models, strict=False):
        axes.set_title(wrapped(str(model), 105 // columns))
        bins = histograms[histograms["model"] == model]
        if bins.empty:
            explain_absence(axes, rows, "weights or biases", 105 // columns)
        else:
            _draw_histogram(axes, bins)
            axes.set_xlim(min(histograms["low"].min(), 1.5) - 0.02, 2.02)
    for axes in grid.flat[len(models) :]:
        axes.set_axis_off()
    keys = [Patch(color=colour, label=label) for label, colour in _KINDS.values()]
    keys.append(Patch(label=_DOUBTFUL, **_outlined(GREY)))
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _draw_depths(axes: Axes, fits: pd.DataFrame, colour: str) -> None:
    axes.axhline(2, color=GREY, linewidth=0.5, linestyle=":")
    axes.vlines(fits["layer"], fits["alpha_low"], fits["alpha_high"], color=colour, linewidth=0.6)
    for sound, face in ((True, colour), (False, "white")):
        own = fits[fits["sound"] == sound]
        axes.plot(own["layer"], own["alpha"], "o", color=colour, mfc=face, mew=0.7)
    guessed = "guess" in set(fits["order_from"])
    axes.set_xlabel("layer (order guessed; set tensor_order)" if guessed else "layer")
    axes.set_ylabel("fitted α")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def draw_alpha_by_depth(table: pd.DataFrame) -> Figure:
    """A row for each model, with its weights on the left and its biases on the right."""
    models = list(table.groupby("model", sort=False))
    heights = [1.8 if rows["alpha"].notna().any() else 0.9 for _, rows in models]
    figure, grid = panel_grid(
        len(models),
        2,
        row_height=sum(heights) / len(models),
        height_ratios=heights,
        sharex="row",
        sharey="row",
    )
    for pair, (model, rows) in zip(grid, models, strict=True):
        if rows["alpha"].isna().all():
            pair[0].set_title(wrapped(str(model), 55))
            explain_absence(pair[0], rows, "weights or biases", 60)
            pair[1].set_axis_off()
            continue
        for axes, (kind, (label, colour)) in zip(pair, _KINDS.items(), strict=True):
            axes.set_title(wrapped(f"{model}: {label}", 55))
            axes.tick_params(labelleft=True)
            fits = rows[(rows["kind"] == kind) & rows["alpha"].notna()]
            if fits.empty:
                explain_absence(axes, rows, label, 55)
            else:
                _draw_depths(axes, fits, colour)
    keys = [
        Line2D([], [], marker="o", linestyle="", color=GREY, label="sound fit"),
        Line2D([], [], marker="o", linestyle="", color=GREY, mfc="white", label=_DOUBTFUL),
        Line2D([], [], marker="|", markersize=8, linestyle="", color=GREY, label="95% interval"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure

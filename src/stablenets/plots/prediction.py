"""The fit and calibration of cross-validated predictions, and posterior bands across α."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from stablenets.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    add_heading,
    add_legend,
    literal,
    wrapped_panels,
)

_COLOURS = {"stable limit": BLUE, "Gaussian limit": ORANGE}
_MOST_POINTS = 2_000
_MOST_CLASSES = 10


def _short(text: object, length: int) -> str:
    return str(text) if len(str(text)) <= length else f"{str(text)[: length - 1]}…"


def _draw_fit(axes: Axes, rows: pd.DataFrame, target: str) -> None:
    shown = rows.iloc[:: -(-len(rows) // _MOST_POINTS)]
    axes.vlines(
        shown["observed"],
        shown["lower_90"],
        shown["upper_90"],
        color=BLUE,
        alpha=0.2,
        linewidth=0.5,
    )
    sns.scatterplot(shown, x="observed", y="prediction", color=BLUE, s=5, linewidth=0, ax=axes)
    low, high = shown[["observed", "prediction"]].stack().agg(["min", "max"])
    ends = low - 0.05 * (high - low), high + 0.05 * (high - low)
    axes.plot(ends, ends, color=GREY, linewidth=0.6)
    title = "Held-out predictions, 90% intervals" + (
        f"\n({len(shown):,} of the rows)" * (len(shown) < len(rows))
    )
    axes.set(
        xlim=ends, ylim=ends, xlabel=literal(f"observed {target}"), ylabel="predicted", title=title
    )


def _draw_confusion(axes: Axes, rows: pd.DataFrame, target: str) -> None:
    classes = sorted(rows["observed"].value_counts().index[:_MOST_CLASSES])
    counts = pd.crosstab(rows["prediction"], rows["observed"]).reindex(
        index=classes, columns=classes, fill_value=0
    )
    names = [literal(_short(name, 12)) for name in classes]
    fits = len(classes) * len(str(counts.max(axis=None))) <= 30
    sns.heatmap(
        counts,
        annot=fits,
        fmt="d",
        cmap="Blues",
        cbar=not fits,
        xticklabels=names,
        yticklabels=names,
        ax=axes,
    )
    axes.tick_params("x", rotation=90 * (len(classes) * max(map(len, names)) > 30))
    axes.tick_params("y", rotation=0)
    some = f", {_MOST_CLASSES} largest classes" * (rows["observed"].nunique() > _MOST_CLASSES)
    axes.set(xlabel=literal(f"observed {target}"), ylabel="predicted", title=f"Held-out rows{some}")


def prediction_figure(
    predictions: pd.DataFrame, scores: pd.DataFrame, calibration: pd.DataFrame
) -> Figure:
    figure, (fit, calibrated) = wrapped_panels(2, min_width=2.6, row_height=2.8)
    rows, has_classes = predictions.dropna(subset="fold"), "log_loss" in scores
    (_draw_confusion if has_classes else _draw_fit)(fit, rows, _short(scores["target"].iloc[0], 28))
    calibrated.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    sns.lineplot(
        calibration,
        x="stated",
        y="observed",
        hue="model",
        palette=_COLOURS,
        marker="o",
        markeredgewidth=0,
        errorbar=None,
        legend=False,
        ax=calibrated,
    )
    if has_classes:
        calibrated.set(xlabel="stated probability of a class", ylabel="share in that class")
        score = "{model}: log loss {log_loss:.3g}, accuracy {accuracy:.1%}"
    else:
        calibrated.set(xlabel="stated level of the interval", ylabel="share of rows inside it")
        score = "{model}: RMSE {rmse:.3g}, NLPD {nlpd:.2f}"
    calibrated.set(title="Calibration", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    handles = [Line2D([], [], color=_COLOURS[model], marker="o") for model in scores["model"]]
    add_legend(figure, handles, [score.format(**row) for row in scores.to_dict("records")])
    return figure


def bands_figure(table: pd.DataFrame) -> Figure:
    groups = table.groupby("alpha", sort=False)
    figure, panels = wrapped_panels(
        len(groups), min_width=1.7, row_height=1.9, sharex=True, sharey=True
    )
    for axes, (alpha, rows) in zip(panels, groups, strict=True):
        grid = rows.dropna(subset="median")
        axes.fill_between(
            grid["x"], grid["lower_90"], grid["upper_90"], color=BLUE, alpha=0.25, linewidth=0
        )
        for column, colour, width in ("truth", ORANGE, 0.8), ("median", BLUE, 1.0):
            sns.lineplot(
                grid, x="x", y=column, color=colour, linewidth=width, estimator=None, ax=axes
            )
        sns.scatterplot(
            rows, x="x", y="observed", color="black", s=4, linewidth=0, zorder=3, ax=axes
        )
        axes.set(title=f"α = {alpha:g}" + " (Gaussian)" * (alpha == 2), xlabel="x", ylabel="f(x)")
        axes.set(xlim=grid["x"].iloc[[0, -1]], ylim=(-1.4, 1.6))
    keys = {
        "observations": Line2D([], [], color="black", marker="o", markersize=2, linestyle=""),
        "true function": Line2D([], [], color=ORANGE),
        "posterior median": Line2D([], [], color=BLUE),
        "90% band": Patch(color=BLUE, alpha=0.25, linewidth=0),
    }
    add_legend(figure, list(keys.values()), list(keys))
    add_heading(figure, table["prior"].iloc[0])
    return figure

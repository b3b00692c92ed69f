"""Figure 1 and its relatives: the network in red against the limit in blue."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from stablenets.experiments.projections import PROJECTIONS
from stablenets.plots.facets import add_note, alpha_panels, drop_repeated_labels
from stablenets.plots.style import BLUE, RED, add_heading, add_legend
from stablenets.plots.ticks import number_label, symmetric_axis

Style = dict[str, Any]

METHOD_NAMES = {"mc": "Monte Carlo", "qmc": "quasi-Monte Carlo"}
# The views and the sources of each figure.
FIGURES = {
    "figure1": (["outputs", "ridge"], ["network", "limit"]),
    "figure1_difference": (["difference"], ["network", "limit", "accurate"]),
    "study_contours": (["outputs", "difference"], ["network", "accurate"]),
}

_OTHER_METHODS = {"kernel": "Gaussian kernel", "importance": "importance sampling"}
_FAR = 2  # a title always states a ratio of sizes beyond this
_FIRST, _SECOND = PROJECTIONS["first"].label, PROJECTIONS["second"].label
_NETWORK: Style = {"color": RED, "linewidth": 0.9, "zorder": 2}
_LIMIT: Style = {"color": BLUE, "linewidth": 0.8, "dashes": (3, 1.5), "zorder": 3}
_EXACT_LIMIT: Style = _LIMIT | {"dashes": (6, 1, 1, 1)}
_ACCURATE: Style = {"color": "#bdbdbd", "linewidth": 2.2, "zorder": 1}


def _key(source: str, panel: pd.Series, sources: Sequence[str]) -> tuple[str, Style]:
    """The legend's entry for a source in this panel, and the style of its lines."""
    if source == "network":
        return f"network (n = {str(panel['width']).replace(' ', ', ')})", _NETWORK
    method = panel[f"{source}_method"]
    detail = (METHOD_NAMES | _OTHER_METHODS).get(method, method)
    if source == "accurate":
        if "limit" not in sources:
            return f"limit's exact density ({detail})", _LIMIT
        return f"accurate limit ({detail})", _ACCURATE
    if pd.notna(panel["points"]):
        detail += f", M = {panel['points']:,.0f}"
    return f"limit ({detail})", _EXACT_LIMIT if method == "exact" else _LIMIT


class _Drawing:
    """One panel. Each view draws it, and labels its axes."""

    def __init__(
        self, axes: Axes, panel: pd.Series, lines: pd.DataFrame, sources: Sequence[str]
    ) -> None:
        self.axes, self.panel, self.sources = axes, panel, sources
        self.lines = lines[lines["source"].isin(sources)]
        self.degenerate = [name for name in str(panel["degenerate"]).split() if name in sources]

    def outputs(self) -> None:
        axes, reach = self.axes, self.panel["window"]
        self._plot("first", "second" if self.panel["inputs"] == 2 else "density")
        self._axis("x", _FIRST, reach)
        if self.panel["inputs"] == 1:
            self._linear_y("density")
            axes.set_ylim(bottom=0)
        else:
            self._axis("y", _SECOND, reach)
            axes.set_box_aspect(1)

    def ridge(self) -> None:
        """The same lines, sheared so that the ridge is level, and stretched across it."""
        first, second = self.panel["across_first"], self.panel["across_second"]
        along, other, slope = (
            ("second", "first", second) if first == 1 else ("first", "second", first)
        )
        size = "" if abs(slope) == 1 else f"{abs(slope):.3g} "
        sign = "−" if slope <= 0 else "+"
        label = f"{PROJECTIONS[other].label} {sign} {size}{PROJECTIONS[along].label}"
        along = "first" if abs(slope) == 1 else along
        self._plot(along, "across")
        self._axis("x", PROJECTIONS[along].label, self.panel["window"])
        self._axis("y", label, self.panel["across_window"])
        self.axes.set_box_aspect(1)

    def difference(self) -> None:
        labels = {"first": _FIRST}
        if self.panel["inputs"] == 1:
            self._plot("first", "cdf_gap")
            self._linear_y("cdf − accurate cdf")
        else:
            self._plot("mean", "difference")
            labels = {"mean": "mean output", "difference": PROJECTIONS["difference"].label}
        for name, (column, label) in zip("xy", labels.items(), strict=False):
            reach, unit = 1.15 * self.lines[column].abs().max(), self.panel[f"{column}_unit"]
            if np.isnan(unit):  # no source has a density, and rounding must not be magnified
                reach, unit = max(reach, self.panel["window"]), np.inf
            self._axis(name, label, reach, unit)

    def _plot(self, across: str, up: str) -> None:
        for (source, _), line in self.lines.groupby(["source", "line"], sort=False):
            style = _key(source, self.panel, self.sources)[1]
            values = line[up].fillna(0)  # the accurate limit has no gap to itself
            marker = "." if source in self.degenerate else ""
            self.axes.plot(line[across].to_numpy(), values.to_numpy(), marker=marker, **style)
        if self.degenerate:
            who = "" if len(self.degenerate) == len(self.sources) else f"{self.degenerate[0]}: "
            shape = "a line" if self.panel["inputs"] == 2 else "a point"
            add_note(self.axes, f"{who}{shape},\nto within rounding", 0.86)

    def _axis(self, name: str, label: str, reach: float, unit: float = np.inf) -> None:
        nonlinear = symmetric_axis(self.axes, name, reach, unit)
        self.axes.set(**{f"{name}label": label + " (asinh)" * nonlinear})

    def _linear_y(self, label: str) -> None:
        self.axes.set_ylabel(label)
        self.axes.yaxis.set_major_locator(MaxNLocator(3))
        self.axes.yaxis.set_major_formatter(FuncFormatter(lambda tick, _: number_label(tick)))


_VIEWS: dict[str, Callable[[_Drawing], None]] = {
    "outputs": _Drawing.outputs,
    "ridge": _Drawing.ridge,
    "difference": _Drawing.difference,
}


def _title(panel: pd.Series, view: str) -> str:
    title, ratio = f"α = {panel['alpha']:g}, depth {panel['depth']}", panel["size_ratio"]
    if view == "ridge":
        return f"{title}\nacross the ridge"
    if ratio > 0 and (panel["converges_slowly"] or not 1 / _FAR < ratio < _FAR):
        ratio = float(f"{ratio:.{3 if 0.8 < ratio < 1.25 else 2}g}")
        factor = f"{ratio:,.0f}" if 1e3 <= ratio < 1e5 else number_label(ratio)
        return f"{title}\nsize {factor} × limit"
    return title


def comparison_figure(
    panels: pd.DataFrame, lines: pd.DataFrame, views: Sequence[str], sources: Sequence[str]
) -> Figure:
    """Draw the tables figure1_panels.csv and figure1_contours.csv, or those of study_contours.

    `views` are among "outputs", "ridge" (for thin panels only) and "difference", and `sources`
    among "network", "limit" and "accurate".
    """
    shown = {
        ((depth, view), panel["alpha"]): panel
        for depth, at_depth in panels.groupby("depth", sort=False)
        for view in views
        for _, panel in at_depth.iterrows()
        if view != "ridge" or panel.get("thin")
    }
    figure, grid = alpha_panels(list(shown), row_height=1.65)
    lines_of = dict(list(lines.groupby(["depth", "alpha"])))
    keys: dict[str, Style] = {}
    for ((depth, view), alpha), axes in grid.items():
        panel = shown[(depth, view), alpha]
        _VIEWS[view](_Drawing(axes, panel, lines_of[depth, alpha], sources))
        axes.set_title(_title(panel, view))
        keys |= dict(_key(source, panel, sources) for source in sources)
    drop_repeated_labels(figure.axes)
    add_heading(figure, _heading(panels, lines, figure))
    add_legend(figure, [Line2D([], [], **style) for style in keys.values()], list(keys))
    return figure


def _heading(panels: pd.DataFrame, lines: pd.DataFrame, figure: Figure) -> str:
    sentences = [max(panels["network"], key=len)]  # a note on α < 2 lengthens some
    if (panels["inputs"] == 2).all():
        shares = (f"{100 * share:g}%" for share in sorted(lines["probability"].unique()))
        sentences.append(f"Contours enclose {', '.join(shares)}.")
    if any(axes.get_xscale() == "asinh" or axes.get_yscale() == "asinh" for axes in figure.axes):
        sentences.append("An asinh axis is linear near 0 and logarithmic beyond.")
    if panels["converges_slowly"].any():
        sentences.append("At α < 2 this activation reaches its limit only logarithmically in n.")
    if any("× limit" in axes.get_title() for axes in figure.axes):
        sentences.append("A size is the network's median |f(x)| over the limit's.")
    return " ".join(sentences)

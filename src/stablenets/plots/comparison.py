"""Figure 1 and its relatives: the network in red against the limit in blue."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from stablenets.plots.style import BLUE, GREY, RED, panel_grid

Panel = Mapping[str, Any]

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_STYLES: dict[str, dict[str, Any]] = {
    "network": {"color": RED, "linewidth": 0.9},
    "limit": {"color": BLUE, "linewidth": 0.8, "dashes": (3, 1.5)},
}


def _draw_outlines(axes: Any, panel: Panel, prefix: str = "") -> None:
    for name, style in _STYLES.items():
        axes.plot(*panel[prefix + name].T, marker="." if panel["flat"] else "", **style)
    if panel["flat"]:
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(0.04, 0.9, "degenerate: no density", transform=axes.transAxes, bbox=backing)


def _draw_outputs(axes: Any, panel: Panel) -> tuple[str, str]:
    _draw_outlines(axes, panel)
    reach = float(panel["window"])
    axes.set_xlim(-reach, reach)
    axes.xaxis.set_major_locator(MaxNLocator(4, symmetric=True))
    if panel["inputs"] == 1:
        axes.set_ylim(bottom=0)
        return "f(x)", "density"
    axes.set(ylim=(-reach, reach), aspect="equal")
    axes.yaxis.set_major_locator(MaxNLocator(4, symmetric=True))
    return "f(x)", "f(x′)"


def _tick_label(tick: float) -> str:
    """Large and small powers of ten are written as such, which needs less room."""
    power = np.log10(abs(tick) or 1)
    if abs(power) < 2.5 or abs(power - round(power)) > 1e-9:
        return f"{tick:g}".replace("-", "−")
    return f"{'−' if tick < 0 else ''}10" + str(round(power)).translate(_SUPERSCRIPTS)


def _compress(axes: Any, name: str, unit: float, reach: float) -> None:
    """An axis that is linear within `unit` of zero and logarithmic beyond, with five ticks."""
    if not 0 < 2.5 * unit < reach:
        return
    axes.set(**{f"{name}lim": (-reach, reach)})
    getattr(axes, f"set_{name}scale")("asinh", linear_width=unit)
    sizes = unit * np.sinh(np.arcsinh(reach / unit) * np.array([0.42, 0.9]))
    steps = np.log10([1, 10] if reach > 300 * unit else [1, 2, 5, 10])
    decades, rests = np.divmod(np.log10(sizes), 1)
    sizes = 10 ** (decades + steps[np.abs(steps - rests[:, None]).argmin(axis=1)])
    ticks = [*-sizes[::-1], 0, *sizes]
    getattr(axes, f"set_{name}ticks")(ticks, [_tick_label(tick) for tick in ticks])
    axes.minorticks_off()


def _draw_difference(axes: Any, panel: Panel) -> tuple[str, str]:
    if panel["inputs"] == 1:
        axes.axhline(0, color=BLUE, linewidth=0.8)
        axes.plot(*panel["gap"].T, color=RED)
        _compress(axes, "x", panel["window"] / 4, np.abs(panel["gap"][:, 0]).max())
        return "f(x)", "cdf of network − cdf of limit"
    _draw_outlines(axes, panel, "rotated_")
    points = np.vstack([panel["rotated_network"], panel["rotated_limit"]])
    reaches = 1.2 * np.nanmax(np.abs(points), axis=0)
    for name, unit, reach in zip("xy", panel["rotated_unit"], reaches, strict=True):
        _compress(axes, name, unit, reach)
    return "(f(x) + f(x′)) / 2", "f(x) − f(x′)"


def comparison_figure(
    views: Sequence[str],
    panels: Sequence[Panel],
    alphas: Sequence[float],
    depths: Sequence[int],
    labels: tuple[str, str],
    probabilities: Sequence[float],
) -> Figure:
    """A row of panels for each depth, in each of the views "outputs" and "difference".

    `panels` are in reading order: all `alphas` of one depth, then those of the next.
    """
    drawers: dict[str, Callable[[Any, Panel], tuple[str, str]]] = {
        "outputs": _draw_outputs,
        "difference": _draw_difference,
    }
    figure, grid = panel_grid(len(views) * len(depths), len(alphas))
    for view, block in zip(views, np.split(grid, len(views)), strict=True):
        for (row, column), axes in np.ndenumerate(block):
            across, up = drawers[view](axes, panels[row * len(alphas) + column])
            axes.set_title(f"α = {alphas[column]:g}, depth {depths[row]}")
            axes.set_xlabel(across if row == len(depths) - 1 else "")
            axes.set_ylabel(up if column == 0 else "")
    handles = [Line2D([], [], **style) for style in _STYLES.values()]
    names = list(labels)
    if panels[0]["inputs"] == 2:
        handles.append(Line2D([], [], color=GREY, linestyle=""))
        names.append(
            "contours enclose " + ", ".join(f"{100 * p:g}%" for p in sorted(probabilities))
        )
    figure.legend(handles, names, loc="outside upper center", ncols=3)
    return figure

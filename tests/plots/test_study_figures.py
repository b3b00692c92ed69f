"""Each panel of a study shows the rows that its title names, at any width."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_to_print
from small_run import SMALL

from stablenets.experiments.projections import PROJECTIONS
from stablenets.experiments.studies.catalogue import STUDIES
from stablenets.experiments.studies.setting import Setting
from stablenets.plots.studies import FIGURES
from stablenets.plots.style import figure_style

CONFIG = SMALL | {"study_channels": [2, 4], "study_cnns": 100, "study_widths": [4, 8, 16, 32]}
SETTING = Setting(1.5, {}, np.array([[-0.5], [1.0]]))
DRAWN = {
    "width": ["distance"],
    "independence": ["correlation"],
    "points": ["rms_error"],
    "points_time": ["seconds"],
    "depth": ["first", "second", "difference"],
    "paths": ["rescaled"],
    "channels": ["distance"],
    "weights": ["distance"],
}


@cache
def measured(study):
    return dict(zip(study.tables, map(pd.DataFrame, study.measure(SETTING, CONFIG)), strict=True))


def table_and_heading(name, alphas):
    """The real table, repeated with other values for each α."""
    (study,) = (study for study in STUDIES.values() if name in study.tables)
    one, columns = measured(study)[name], DRAWN[name]
    parts = [one.assign(alpha=alpha, **one[columns] * (1 - alpha / 10)) for alpha in alphas]
    return pd.concat(parts, ignore_index=True), study.heading(SETTING)


def named_rows(table, title):
    words = title.replace("\n", ", ").split(", ")
    rows = table[table["alpha"] == float(words[0].removeprefix("α = "))]
    names = {projection.label: name for name, projection in PROJECTIONS.items()}
    for word in words[1:]:
        if word.startswith("depth"):
            rows = rows[rows["depth"] == int(word[6:])]
        elif word in names:
            rows = rows[rows["projection"] == names[word]]
        else:
            rows = rows[rows["source" if "source" in rows else "activation"] == word]
    return rows


@pytest.mark.parametrize(
    ("alphas", "width"),
    [
        ([1.5, 0.5], 3.4),
        pytest.param([1.5], 7.2, marks=pytest.mark.slow),
        pytest.param([2, 0.5, 1, 1.25, 0.75, 1.5, 1.75], 7.2, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("name", DRAWN)
def test_panels_show_what_their_titles_name(name, alphas, width):
    table, heading = table_and_heading(name, alphas)
    with figure_style(width):
        figure = FIGURES[name](table, heading)
        assert_fit_to_print(figure, width)
    seen = set()
    for axes in figure.axes:
        shown = {y for line in axes.lines for y in line.get_ydata()}
        own = set(named_rows(table, axes.get_title())[DRAWN[name]].to_numpy().ravel()) - {0}
        others = set(table[DRAWN[name]].to_numpy().ravel()) - own - {0}
        if name != "paths":  # each path reaches ±1
            assert not shown & others
        if name not in ("depth", "channels"):  # they have two views of each α
            assert own <= shown
        seen |= shown
    assert set(table[DRAWN[name]].to_numpy().ravel()) <= seen
    assert "tanh" in figure.get_suptitle()
    for kind in "xy":
        logs = [axes for axes in figure.axes if getattr(axes, f"get_{kind}scale")() == "log"]
        labels = {getattr(axes, f"get_{kind}label")() for axes in logs} - {""}
        assert all(label.endswith("(log)") for label in labels) and bool(labels) == bool(logs)


@pytest.mark.parametrize(("width", "sigmas"), [(7.2, [4, 0.5, 2]), (3.4, np.arange(1, 31) / 7)])
def test_each_cell_of_the_map_is_under_its_labels(width, sigmas):
    cells = pd.MultiIndex.from_product([[1, 2, 0.5], sigmas], names=["alpha", "sigma_w"])
    table = cells.to_frame(index=False).eval("separation = alpha * sigma_w / 10")
    table["last_factor"] = table["alpha"] / (2 + table["sigma_w"])
    table["phase"] = np.where(table["sigma_w"] < 1, "merge", "apart")
    with figure_style(width):
        figure = FIGURES["depth_map"](table, "")
        assert_fit_to_print(figure, width)
    apart, merging = (axes.collections[0].get_array() for axes in figure.axes[:2])
    for x in figure.axes[0].get_xticklabels():
        for y in figure.axes[0].get_yticklabels():
            alpha, sigma = float(y.get_text()), float(x.get_text())
            place = int(y.get_position()[1]), int(x.get_position()[0])
            found, blank = (merging, apart) if sigma < 1 else (apart, merging)
            wanted = alpha / (2 + sigma) if sigma < 1 else alpha * sigma / 10
            assert found[place] == pytest.approx(wanted, rel=0.01) and blank.mask[place]

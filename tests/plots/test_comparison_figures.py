"""Each panel of Figure 1 shows the law that its title names, at any width."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_to_print

from stablenets import Network, SpectralMeasure
from stablenets.experiments.comparison.panel_contents import sampled_panel
from stablenets.plots.comparison import FIGURES, comparison_figure
from stablenets.plots.style import RED, figure_style
from stablenets.runs.tables import read_table, write_table

SEVEN = (2, 0.5, 1, 1.25, 0.75, 1.5, 1.75)


def size_of(alpha, depth):
    """Each panel's law has a size of its own."""
    return 10.0 ** (4 * alpha + 10 * (depth == 10))


@cache
def panel(alpha, depth, k=2, ridge=(1, 1), thickness=None):
    across = thickness or (1e-3 if depth == 10 else 1)
    law = SpectralMeasure(2, size_of(alpha, depth) * np.array([ridge, [0, across]])[:, :k])
    found = sampled_panel(law.sample(4000, 0), law.sample(4000, 1), law, [0.5])
    return found.tables(Network(alpha, 10), depth, 300, limit_method="mc", points=1000)


def stored(folder, panels):
    for name, parts in zip("ab", zip(*panels, strict=True), strict=True):
        write_table(folder / name, pd.concat(parts))
    return read_table(folder / "a"), read_table(folder / "b")


def red_points(axes):
    return np.vstack([line.get_xydata() for line in axes.lines if line.get_color() == RED])


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(("alphas", "width"), [(SEVEN, 7.2), (SEVEN[:3], 3.4), (SEVEN[:1], 7.2)])
@pytest.mark.parametrize("name", ["figure1", "figure1_difference"])
def test_panels_show_what_their_titles_name(tmp_path, name, alphas, width):
    panels, lines = stored(tmp_path, [panel(a, depth) for a in alphas for depth in (10, 2)])
    lines = lines.sort_values(["alpha", "depth"], kind="stable")
    with figure_style(width):
        figure = comparison_figure(panels, lines, *FIGURES[name])
        assert_fit_to_print(figure, width)
    assert len(figure.axes) == len(alphas) * (3 if name == "figure1" else 2)
    for axes in figure.axes:
        alpha, depth = map(float, re.match(r"α = (.+), depth (\d+)", axes.get_title()).groups())
        # The half contour of a Gaussian lies at √(2 log 2) standard deviations.
        wanted = size_of(alpha, depth) * np.sqrt(4 * np.log(2))
        along, up = np.abs(red_points(axes)).max(axis=0) / wanted
        assert 0.85 < along < 1.3
        if depth == 10 and (name != "figure1" or "ridge" in axes.get_title()):
            assert up == pytest.approx(1e-3, rel=0.15)
            assert 1 < axes.get_ylim()[1] / (up * wanted) < 3
    assert "tanh, weight scale 1, bias scale 1" in figure.get_suptitle().replace("\n", " ")
    assert any("accurate" in label for label in legend(figure)) == (name != "figure1")


@pytest.mark.parametrize(
    ("ridge", "label"),
    [((1, 1), "f(x) − f(x′)"), ((1, -1), "f(x) + f(x′)"), ((1, 0.3), "f(x′) − 0.3 f(x)")],
)
def test_the_second_view_follows_any_ridge(tmp_path, ridge, label):
    with figure_style():
        tables = stored(tmp_path, [panel(1, 10, ridge=ridge, thickness=1e-11)])
        _, axes = comparison_figure(*tables, *FIGURES["figure1"]).axes
    along, across = np.abs(red_points(axes)).max(axis=0)
    assert axes.get_ylabel() == label and across / along == pytest.approx(1e-11, rel=0.2)


def test_rounding_is_not_drawn_as_a_contour(tmp_path):
    with figure_style():
        tables = stored(tmp_path, [panel(1, 10, thickness=1e-15)])
        (axes,) = comparison_figure(*tables, *FIGURES["figure1_difference"]).axes
    assert "rounding" in axes.texts[0].get_text()
    assert np.abs(red_points(axes)[:, 1]).max() < 1e-3 * axes.get_ylim()[1]


def test_one_input_gives_densities_and_gaps(tmp_path):
    tables = stored(tmp_path, [panel(0.5, 2, k=1)])
    with figure_style(3.4):
        density, gap = (comparison_figure(*tables, *FIGURES[name]) for name in list(FIGURES)[:2])
        assert_fit_to_print(density, 3.4)
        assert_fit_to_print(gap, 3.4)
    peak = 1 / (size_of(0.5, 2) * np.sqrt(4 * np.pi))
    assert red_points(density.axes[0])[:, 1].max() == pytest.approx(peak, rel=0.1)
    assert 0 < np.abs(red_points(gap.axes[0])[:, 1]).max() < 0.04


def test_relu_names_its_method_and_its_distance_from_the_limit(tmp_path):
    panels, x = [], [-0.5, 1]
    for alpha, points in (1.9, None), (2, 100):
        net = Network(alpha, 10, sigma_b=0, activation="relu")
        limit, sample = net.limit(x, "mc", 100, rng=0), net.sample(x, 30, 2000, rng=0)
        found = sampled_panel(sample, limit.sample(2000, 0), net.limit(x), [0.5])
        panels.append(found.tables(net, 10, 30, limit_method=limit.method, points=points))
        if alpha < 2:
            ratio = np.median(np.abs(sample[:, 0])) / np.median(np.abs(limit.sample(10**5)[:, 0]))
    with figure_style():
        figure = comparison_figure(*stored(tmp_path, panels), *FIGURES["figure1"])
    assert legend(figure)[1:] == ["limit (exact)", "limit (Monte Carlo, M = 100)"]
    stated = [re.search(r"size ([\d,]+) × limit", axes.get_title()) for axes in figure.axes[:2]]
    assert float(stated[0][1].replace(",", "")) == pytest.approx(ratio, rel=0.08)
    assert ratio > 50 and "logarithmically" in figure.get_suptitle()

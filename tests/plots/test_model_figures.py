import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_to_print
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.collections import PathCollection
from matplotlib.colors import same_color, to_hex
from matplotlib.text import Text

from stablenets import fit_model
from stablenets.checkpoints.curves import chosen_layers, curve_tables
from stablenets.checkpoints.table import fits_table, join_tables, missing_table
from stablenets.checkpoints.trends import alpha_histograms
from stablenets.plots.alphas import draw_alpha_by_depth, draw_alpha_by_step, draw_alpha_histograms
from stablenets.plots.layer_fits import draw_cdf_values, draw_tails
from stablenets.plots.model_panels import wrapped
from stablenets.plots.style import BLUE, GREEN, ORANGE, RED, figure_style
from stablenets.stable.draws import rvs

ODD = r'=$\nope$ "<b>'  # an error if it is read as mathematics
GONE = missing_table({"name": "gone", "missing": f"{ODD} refused"})
ALPHAS = {
    ("A", "weights, pooled"): [1.2, 1.4],
    ("A", "weights, rescaled"): [1.8, 1.85],
    ("A", "biases"): [0.7],
    ("B", "weights, pooled"): [1.93, 1.99],
    ("B", "weights, rescaled"): [1.96, 2.0],
    ("B", "biases"): [1.6],
}


@pytest.fixture(autouse=True)
def styled():
    with figure_style():
        yield


def model_table(model):
    """Sound attention weights, doubtful MLP weights, and a bias."""
    pooled, rescaled, [bias] = (alphas for key, alphas in ALPHAS.items() if key[0] == model)
    weights = {"kind": "weight", "layer": [1, 2], "role": ["attention", "mlp"], "alpha": pooled}
    weights |= {"alpha_rescaled": rescaled, "sound": [True, False], "sound_rescaled": True}
    rows = [*pd.DataFrame(weights).to_dict("records")]
    rows.append({"kind": "bias", "layer": 2, "alpha": bias, "sound": True})
    return fits_table({"model": model, **row} for row in rows)


@pytest.fixture(scope="module")
def fits():
    """A sound fit, then a poor one."""
    arrays = rvs(1.5, size=(40, 50), rng=0), np.random.default_rng(0).uniform(-1, 1, (40, 50))
    names = [f"{ODD}.{'a_long_name.' * 4}{i}.weight" for i in range(2)]
    return fit_model(dict(zip(names, arrays, strict=True)), name=ODD, return_curves=True)


def words(figure):
    figure.draw_without_rendering()
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def titled(figure):
    return {tuple(axes.get_title().replace(": ", "\n").split("\n")): axes for axes in figure.axes}


def read_off(axis, places):
    """As a reader would: from the labelled ticks, knowing that the scale is a square root."""
    ticks = np.array([float(label.get_text()) for label in axis.get_ticklabels()])
    return 2 - np.polyval(np.polyfit(axis.get_ticklocs(), np.sqrt(2 - ticks), 1), places) ** 2


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_figure2_shows_what_each_title_names(order):
    table = join_tables([model_table(order[0]), GONE, model_table(order[1])])
    figure = draw_alpha_histograms(table, alpha_histograms(table))
    for (model, label), alphas in ALPHAS.items():
        if "rescaled" not in label:
            axes = titled(figure)[model, label.split(",")[0]]
            bars = sorted(
                (bar for bar in axes.patches if bar.get_height()), key=lambda b: b.get_x()
            )
            assert [bar.get_height() for bar in bars] == [1] * len(alphas)
            for bar, alpha in zip(bars, alphas, strict=True):
                low, high = read_off(axes.xaxis, bar.get_bbox().intervalx)
                assert low - 1e-9 <= alpha < high
            assert label == "biases" or [same_color(b.get_fc(), BLUE) for b in bars] == [
                True,
                False,
            ]
    assert "Missing" in words(figure) and "refused" in words(figure)


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_alpha_by_depth_shows_what_each_title_names(order):
    figure = draw_alpha_by_depth(join_tables([GONE, *map(model_table, order)]))
    for title, alphas in ALPHAS.items():
        axes = titled(figure)[title]
        marks = axes.findobj(PathCollection)
        places = np.concatenate([np.asarray(mark.get_offsets()) for mark in marks])
        assert read_off(axes.yaxis, places[:, 1]) == pytest.approx(alphas)
        if "pooled" in title[1]:
            assert places[:, 0].tolist() == [1, 2]
            looks = [(to_hex(m.get_edgecolor()[0]), to_hex(m.get_facecolor()[0])) for m in marks]
            assert looks == [(ORANGE, ORANGE), (GREEN, "#ffffff")]
    assert "refused" in words(figure)


def run_table(name, order):
    parts = [model_table(model).assign(step=5000 * "AB".index(model) + 5000) for model in order]
    return pd.concat(parts, ignore_index=True).assign(model=name, step_from="step")


def test_alpha_by_step_shows_what_each_title_names():
    figure = draw_alpha_by_step(run_table("run", "BA"))
    for label in ("weights, pooled", "weights, rescaled"):
        axes, by_step = titled(figure)["run", label], np.array([ALPHAS[m, label] for m in "AB"])
        assert all(line.get_xdata().tolist() == [5000, 10_000] for line in axes.lines)
        shown = [read_off(axes.yaxis, line.get_ydata()) for line in axes.lines]
        np.testing.assert_allclose(shown, [*by_step.T, np.median(by_step, axis=1)])


@pytest.mark.parametrize("step", [1, -1])
def test_figure3_shows_what_each_title_names(fits, step):
    table, curves = fits
    bins, tails = curve_tables(chosen_layers(table, 3)[::step], curves)
    stable, uniform = draw_tails(table, tails).axes[::step]
    assert "0.weight" in stable.get_title() and "1.weight" in uniform.get_title()
    assert uniform.lines[0].get_xdata().max() < 1.1 < 20 < stable.lines[0].get_xdata().max()
    stable, uniform = draw_cdf_values(table, bins).axes[::step]
    assert [axes.title.get_color() for axes in (stable, uniform)] == ["black", RED]
    tops = [max(axes.lines[1].get_ydata()) for axes in (stable, uniform)]
    assert tops[0] < 1.5 < tops[1]


def test_figure3_of_a_missing_model_says_why():
    bins, tails = curve_tables(chosen_layers(GONE, ["fc.*"]), {})
    assert "refused" in words(draw_cdf_values(GONE, bins)) + words(draw_tails(GONE, tails))


@pytest.mark.parametrize("width", [3.0, 7.2])
def test_all_are_fit_to_print(fits, width):
    table = join_tables([model_table("A"), GONE, fits[0]])
    bins, tails = curve_tables(chosen_layers(fits[0], 3), fits[1])
    with figure_style(width):
        for figure in (
            draw_alpha_histograms(table, alpha_histograms(table)),
            draw_alpha_by_depth(table),
            draw_alpha_by_step(run_table(ODD, "AB")),
            draw_cdf_values(fits[0], bins),
            draw_tails(fits[0], tails),
        ):
            assert_fit_to_print(figure, width)


@given(st.text("ab. /", max_size=60), st.integers(1, 20))
def test_wrapping_loses_nothing(text, width):
    lines = wrapped(text, width).split("\n")
    assert max(map(len, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_drawing_does_not_load_numba():
    code = (
        "import sys, stablenets.plots.alphas, stablenets.plots.layer_fits, "
        "stablenets.checkpoints.table; sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

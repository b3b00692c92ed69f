import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import same_color
from matplotlib.text import Text

from stablenets.checkpoints.fits import fit_model
from stablenets.checkpoints.table import chosen_layers, join_tables, missing_table
from stablenets.checkpoints.tensors import Tensor
from stablenets.checkpoints.trends import alpha_histograms
from stablenets.plots.alphas import draw_alpha_by_depth, draw_alpha_histograms
from stablenets.plots.layer_fits import draw_cdf_values, draw_tails
from stablenets.plots.model_panels import wrapped
from stablenets.plots.style import BLUE, RED
from stablenets.stable.draws import rvs

ODD = r'=$\nope$ "<b>'  # an error if it is read as mathematics
GONE = missing_table({"name": "gone", "missing": f"{ODD} refused"})


@pytest.fixture(scope="module")
def fits():
    """A sound fit, then one on a bound."""
    arrays = rvs(1.5, size=2000, rng=0), np.random.default_rng(0).uniform(-1, 1, 2000)
    tensors = [
        Tensor(f"{ODD}.{i}.weight", (40, 50), "float64", lambda array=array: iter([array]))
        for i, array in enumerate(arrays)
    ]
    return fit_model(ODD, tensors)


def words(figure):
    figure.draw_without_rendering()
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def test_figure2_tells_sound_from_doubtful_and_missing(fits):
    table = join_tables([fits.table, GONE])
    figure = draw_alpha_histograms(table, alpha_histograms(table))
    filled = {bar.get_x() < 1.9: same_color(bar.get_fc(), BLUE) for bar in figure.axes[0].patches}
    assert filled == {True: True, False: False}
    assert "Missing" in words(figure) and "refused" in words(figure)


def test_alpha_by_depth_tells_sound_from_doubtful_and_missing(fits):
    figure = draw_alpha_by_depth(join_tables([fits.table, GONE]))
    markers = {line.get_mfc(): list(line.get_xdata()) for line in figure.axes[0].lines[1:]}
    assert markers == {BLUE: [1], "white": [2]}
    assert "refused" in words(figure) and "No biases" in words(figure)


@pytest.mark.parametrize("draw", [draw_cdf_values, draw_tails])
def test_figure3_tells_sound_from_doubtful_and_missing(fits, draw):
    figure = draw(fits.table, chosen_layers(fits.table, 3), fits.curves)
    assert [axes.title.get_color() for axes in figure.axes] == ["black", RED]
    assert "alpha at bound" in words(figure)
    assert "refused" in words(draw(GONE, chosen_layers(GONE, ["fc.*"]), {}))


def test_a_panel_shows_the_curves_of_its_own_layer(fits):
    figure = draw_tails(fits.table, chosen_layers(fits.table, ["*.1.weight"]), fits.curves)
    assert figure.axes[0].lines[0].get_xdata().max() == pytest.approx(1, abs=0.1)


@given(st.text("ab. /", max_size=60), st.integers(1, 20))
def test_wrapping_loses_nothing(text, width):
    lines = wrapped(text, width).split("\n")
    assert max(map(len, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_drawing_loads_neither_numba_nor_scipy():
    code = (
        "import sys, stablenets.plots.alphas, stablenets.plots.layer_fits, "
        "stablenets.checkpoints.table; sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

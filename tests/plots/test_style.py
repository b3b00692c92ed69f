import io

import matplotlib as mpl
import pytest
from figure_checks import assert_fit_to_print
from matplotlib.lines import Line2D

from stablenets.plots import style
from stablenets.plots.ticks import log_axis


def example(count, top=1e3):
    figure, panels = style.wrapped_panels(count)
    for axes in panels:
        axes.plot([1, top], [1 / top, 1])
        log_axis(axes, "x")
        log_axis(axes, "y")
    style.add_heading(figure, r"A heading with $\broken$ signs, " * 6)
    labels = ["short", "a label that is a good deal longer than the others " * 2, "third", "fourth"]
    style.add_legend(figure, [Line2D([], [])] * 4, labels)
    return figure


@pytest.mark.parametrize(("width", "count", "top"), [(3, 1, 1), (3.4, 3, 1e200), (7.2, 7, 1.5)])
def test_figures_have_the_width_and_hold_their_text(width, count, top):
    with style.figure_style(width, "DejaVu Serif"):
        figure = example(count, top)
        assert_fit_to_print(figure, width)
    assert len(figure.axes) == count
    assert figure.axes[0].title.get_fontname() == "DejaVu Serif"


def test_the_check_sees_labels_that_collide():
    with style.figure_style(3), pytest.raises(AssertionError, match="meets"):
        figure, (axes,) = style.wrapped_panels(1)
        axes.set_xticks(range(1000, 1030))
        assert_fit_to_print(figure, 3)


def test_bytes_do_not_depend_on_the_users_settings_which_are_restored():
    def svg():
        with style.figure_style():
            example(1).savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
        return file.getvalue()

    with mpl.rc_context({"axes.xmargin": 0.4, "font.size": 20}):
        theirs = svg()
        assert mpl.rcParams["font.size"] == 20
    assert theirs == svg()


@pytest.mark.parametrize(
    ("options", "message"), [({"font": "No-Such: Font"}, "No-Such: Font"), ({"width": 1}, "width")]
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message), style.figure_style(**options):
        pass

"""What a referee checks in any figure. Call these inside `figure_style`."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


def drawn_texts(figure):
    """Each text that is really drawn, with its box in pixels."""
    seen, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            seen[text] = text.get_window_extent(renderer)
        draw(text, renderer)

    Text.draw = record
    try:
        FigureCanvasAgg(figure).draw()
    finally:
        Text.draw = draw
    return seen


def assert_fit_to_print(figure, width):
    """It has this width, and its text is 8 pt or more, on the page and clear of other text."""
    assert figure.get_figwidth() == width
    texts, page = drawn_texts(figure), figure.bbox.padded(1)
    for text, box in texts.items():
        assert text.get_fontsize() >= 8, f"{text} is too small"
        assert page.contains(*box.min) and page.contains(*box.max), f"{text} leaves the page"
    for (one, box), (other, other_box) in combinations(texts.items(), 2):
        assert not box.padded(-0.5).overlaps(other_box.padded(-0.5)), f"{one} meets {other}"

"""Outlines of a law, ready to draw: contours for two outputs, the density's graph for one.

An outline is an n × 2 array of points, in which a row of NaN separates one line from the next.
"""

from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator

from stablenets.arguments import Floats
from stablenets.comparison.densities import GridDensity, estimated_density, exact_density
from stablenets.comparison.frames import Frame
from stablenets.spectral.measure import SpectralMeasure

_BREAK = np.full((1, 2), np.nan)
_FRAMING_DRAWS = 20_000


def _lines(density: GridDensity, heights: Floats) -> Floats:
    logs = np.log(np.maximum(density.values, np.finfo(float).tiny))
    tracer = contour_generator(*density.ticks, logs.T)
    levels = np.log(np.maximum(heights, density.values[density.values > 0].min()))
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)]
    return density.frame.unwarped(np.vstack([_BREAK, *(np.vstack([ln, _BREAK]) for ln in lines)]))


def _graph(density: GridDensity) -> Floats:
    return np.column_stack([density.frame.unwarped(density.ticks.T), density.values])


def _support(sample: Floats, frame: Frame, probabilities: Sequence[float]) -> Floats:
    """Without a density: the ends of the central stretches of the line that holds the law."""
    reach = np.quantile(np.abs(frame.warped(sample)[:, 0]), probabilities)
    along = np.sort(np.concatenate([-reach, reach]))
    if sample.shape[1] == 1:
        return np.column_stack([frame.unwarped(along[:, None]), 0 * along])
    return frame.unwarped(np.column_stack([along, 0 * along]))


def sample_outline(sample: Floats, probabilities: Sequence[float]) -> tuple[Floats, bool]:
    """The outline, whose contours enclose these shares of the sample, and whether it is flat.

    A flat law lies on a line or a point, and has no density.
    """
    frame = Frame(sample)
    if frame.degenerate:
        return _support(sample, frame, probabilities), True
    density = estimated_density(sample, frame)
    if sample.shape[1] == 1:
        return _graph(density), False
    return _lines(density, np.quantile(density.at(sample), 1 - np.array(probabilities))), False


def exact_outline(measure: SpectralMeasure, probabilities: Sequence[float]) -> tuple[Floats, bool]:
    """The same from the measure's own density. Draws only choose where to evaluate it."""
    sample = measure.sample(_FRAMING_DRAWS, rng=0, threads=1)
    frame = Frame(sample)
    if frame.degenerate:
        return _support(sample, frame, probabilities), True
    density = exact_density(measure.pdf, sample, frame)
    if measure.dimension == 1:
        return _graph(density), False
    order = np.argsort(-density.values, axis=None, kind="stable")
    enclosed = np.cumsum(density.cell_probabilities().ravel()[order])
    return _lines(density, np.interp(probabilities, enclosed, density.values.ravel()[order])), False

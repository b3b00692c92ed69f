"""Outlines of a law, ready to draw: contours for two outputs, the density's graph for one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator

from stablenets.experiments.comparison.densities import (
    GridDensity,
    estimated_density,
    exact_density,
)
from stablenets.experiments.comparison.warping import WarpedAxes
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

_BREAK = np.full((1, 2), np.nan)
_FRAMING_DRAWS = 20_000


@dataclass(frozen=True)
class Outline:
    points: Floats  # n × 2; a row of NaN separates one line from the next
    density: GridDensity | None = None  # None for a law on a line or a point
    heights: Floats | None = None  # of the density on each contour

    def shares_inside(self, sample: Floats) -> Floats | None:
        if self.density is None or self.heights is None:
            return None
        return (self.density.at(sample) > self.heights[:, None]).mean(axis=1)


def _lines(density: GridDensity, heights: Floats) -> Floats:
    tracer = contour_generator(density.ticks[0], density.ticks[1], density.logs.T)
    levels = np.log(np.maximum(heights, density.values[density.values > 0].min()))
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)]
    return density.frame.unwarped(np.vstack([_BREAK, *(np.vstack([ln, _BREAK]) for ln in lines)]))


def _traced(density: GridDensity, heights: Floats) -> Outline:
    if density.values.ndim == 2:
        return Outline(_lines(density, heights), density, heights)
    graph = np.column_stack([density.frame.unwarped(density.ticks.T), density.values])
    return Outline(graph, density, heights)


def _support(sample: Floats, frame: WarpedAxes, probabilities: Sequence[float]) -> Floats:
    """Without a density: the ends of the central stretches of the line that holds the law."""
    reach = np.quantile(np.abs(frame.warped(sample)[:, 0]), probabilities)
    along = np.sort(np.concatenate([-reach, reach]))
    if sample.shape[1] == 1:
        return np.column_stack([frame.unwarped(along[:, None]), 0 * along])
    return frame.unwarped(np.column_stack([along, 0 * along]))


def sample_outline(sample: Floats, probabilities: Sequence[float]) -> Outline:
    """Its contours enclose these shares of the sample."""
    frame = WarpedAxes(sample)
    if frame.degenerate:
        return Outline(_support(sample, frame, probabilities))
    density = estimated_density(sample, frame)
    return _traced(density, np.quantile(density.at(sample), 1 - np.array(probabilities)))


def exact_outline(measure: SpectralMeasure, probabilities: Sequence[float]) -> Outline:
    """From the measure's own density. Draws only choose where to evaluate it."""
    sample = measure.sample(_FRAMING_DRAWS, rng=0, threads=1)
    frame = WarpedAxes(sample)
    if frame.degenerate:
        return Outline(_support(sample, frame, probabilities))
    density = exact_density(measure.pdf, sample, frame)
    return _traced(density, density.heights_enclosing(probabilities))

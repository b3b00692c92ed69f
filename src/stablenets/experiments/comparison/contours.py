"""Outlines of a law, ready to draw: contours for two outputs, the density's graph for one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from contourpy import contour_generator

from stablenets.experiments.comparison.densities import (
    GridDensity,
    estimated_density,
    exact_density,
)
from stablenets.experiments.comparison.warping import WarpedAxes
from stablenets.numerics.arguments import Floats
from stablenets.spectral.inversion.density import density_function
from stablenets.spectral.measure import SpectralMeasure

_FRAMING_DRAWS = 20_000

Line = tuple[float, Floats]  # the probability that it encloses, and its n × 2 points


@dataclass(frozen=True)
class Outline:
    lines: list[Line]  # a density's graph is one line, whose probability is NaN
    density: GridDensity | None = None  # None for a law on a line or a point
    heights: Floats | None = None  # of the density on each contour
    unit: float = 1.0  # the length in which `density` measures

    def shares_inside(self, sample: Floats) -> Floats | None:
        if self.density is None or self.heights is None:
            return None
        return (self.density.at(sample / self.unit) > self.heights[:, None]).mean(axis=1)


def _traced(density: GridDensity, heights: Floats, probabilities: Sequence[float]) -> Outline:
    if density.values.ndim == 1:
        graph = np.column_stack([density.warping.unwarped(density.ticks.T), density.values])
        return Outline([(np.nan, graph)], density, heights)
    tracer = contour_generator(density.ticks[0], density.ticks[1], density.logs.T)
    levels = np.log(np.maximum(heights, density.values[density.values > 0].min()))
    lines = [
        (probability, density.warping.unwarped(np.asarray(line)))
        for probability, level in zip(probabilities, levels, strict=True)
        for line in tracer.lines(level)
    ]
    return Outline(lines, density, heights)


def _support(sample: Floats, warping: WarpedAxes, probabilities: Sequence[float]) -> Outline:
    """Without a density: the central stretches of the line that holds the law."""
    lines = []
    for probability in probabilities:
        reach = np.quantile(np.abs(warping.warped(sample)[:, 0]), probability)
        ends = np.array([[-reach, 0], [reach, 0]])
        ends[:, : sample.shape[1]] = warping.unwarped(ends[:, : sample.shape[1]])
        lines.append((probability, ends))
    return Outline(lines)


def _outline(
    sample: Floats, probabilities: Sequence[float], measure: SpectralMeasure | None
) -> Outline:
    # A density in the plane would leave the range of float64 long before the values do.
    unit = float(np.median(np.abs(sample), axis=0).max()) or 1.0
    sample = sample / unit
    warping = WarpedAxes(sample)
    if warping.degenerate:
        outline = _support(sample, warping, probabilities)
    elif measure is None:
        density = estimated_density(sample, warping)
        heights = np.quantile(density.at(sample), 1 - np.array(probabilities))
        outline = _traced(density, heights, probabilities)
    else:
        pdf = density_function(measure.alpha, measure.atoms / unit, measure.masses, sketch=True)
        density = exact_density(pdf, sample, warping)
        outline = _traced(density, density.heights_enclosing(probabilities), probabilities)
    units = np.array([unit, unit if sample.shape[1] == 2 else 1 / unit])
    lines = [(probability, points * units) for probability, points in outline.lines]
    return replace(outline, lines=lines, unit=unit)


def sample_outline(sample: Floats, probabilities: Sequence[float]) -> Outline:
    """Its contours enclose these shares of the sample."""
    return _outline(sample, probabilities, None)


def exact_outline(measure: SpectralMeasure, probabilities: Sequence[float]) -> Outline:
    """From the measure's own density. Draws only choose where to evaluate it."""
    return _outline(measure.sample(_FRAMING_DRAWS, rng=0, threads=1), probabilities, measure)

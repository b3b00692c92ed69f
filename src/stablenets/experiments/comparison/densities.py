"""Densities on a grid that is even in a `WarpedAxes`: estimated from a sample, or exact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from stablenets.experiments.comparison.warping import WarpedAxes
from stablenets.numerics.arguments import Floats

_NODES = 201  # along each axis
_OUTSIDE = 0.002  # the share of a sample that its grid leaves out, on each axis


@dataclass(frozen=True)
class GridDensity:
    warping: WarpedAxes
    ticks: Floats  # axes × nodes, warped
    values: Floats  # with respect to the sample's own coordinates

    @property
    def logs(self) -> Floats:
        """What is interpolated, since the tails are nearly straight in it."""
        return np.log(np.maximum(self.values, np.finfo(float).tiny))

    def at(self, points: Floats) -> Floats:
        """Interpolated at n × k points; zero outside the grid."""
        places = (self.warping.warped(points) - self.ticks[:, 0]) / _steps(self.ticks)
        return np.exp(ndimage.map_coordinates(self.logs, places.T, order=1, cval=-np.inf))

    def heights_enclosing(self, probabilities: Sequence[float]) -> Floats:
        """The heights above which the density holds these probabilities, summed on a finer grid."""
        fine = np.linspace(self.ticks[:, 0], self.ticks[:, -1], 4 * _NODES, axis=1)
        nodes = _nodes(fine).reshape(-1, len(fine))
        values = self.at(self.warping.unwarped(nodes))
        order = np.argsort(-values, kind="stable")
        enclosed = np.cumsum((values * self.warping.stretch(nodes))[order]) * _steps(fine).prod()
        return np.interp(probabilities, enclosed, values[order])


def _ticks(warped: Floats) -> Floats:
    reach = np.maximum(1.2 * np.quantile(np.abs(warped), 1 - _OUTSIDE, axis=0), 0.5)
    return np.linspace(-reach, reach, _NODES, axis=1)


def _steps(ticks: Floats) -> Floats:
    return ticks[:, 1] - ticks[:, 0]


def _nodes(ticks: Floats) -> Floats:
    return np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)


def estimated_density(sample: Floats, warping: WarpedAxes) -> GridDensity:
    """A Gaussian kernel estimate in warped axes, so it follows the ridge and widens outward.

    The bandwidth is Scott's, from the quartiles. The estimate is normalised by all the points,
    including those outside the grid.
    """
    warped = warping.warped(sample)
    ticks = _ticks(warped)
    steps = _steps(ticks)
    edges = np.hstack([ticks - steps[:, None] / 2, ticks[:, -1:] + steps[:, None] / 2])
    counts = np.histogramdd(warped, list(edges))[0]
    spread = np.clip(np.median(np.abs(warped), axis=0) / 0.6745, 0.1, 1.6)
    bandwidths = spread * len(sample) ** (-1 / (sample.shape[1] + 4))
    smooth = ndimage.gaussian_filter(counts, bandwidths / steps, mode="constant")
    volumes = warping.stretch(_nodes(ticks)) * steps.prod()
    return GridDensity(warping, ticks, smooth / len(sample) / volumes)


def exact_density(
    pdf: Callable[[Floats], Floats], sample: Floats, warping: WarpedAxes
) -> GridDensity:
    """`pdf` on the grid that suits a sample of its law."""
    ticks = _ticks(warping.warped(sample))
    nodes = warping.unwarped(_nodes(ticks))
    return GridDensity(warping, ticks, pdf(nodes.reshape(-1, len(ticks))).reshape(nodes.shape[:-1]))

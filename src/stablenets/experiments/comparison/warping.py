"""Coordinates in which a heavy-tailed sample with a sharp ridge looks like a round blob."""

import numpy as np

from stablenets.experiments.projections import ROUNDING
from stablenets.numerics.arguments import Floats

_SUM_AND_DIFFERENCE = np.array([[0.5, 0.5], [0.5, -0.5]])


def _ridge_axes(offsets: Floats) -> Floats:
    """Rows that give the position along the ridge of two columns, and the distance from it."""
    axes = _SUM_AND_DIFFERENCE
    along, across = np.einsum("ak,nk->an", axes, offsets)
    if np.quantile(np.abs(across), 0.75) > np.quantile(np.abs(along), 0.75):
        axes, along, across = axes[::-1], across, along
    far = (np.abs(along) >= np.quantile(np.abs(along), 0.9)) & (along != 0)
    slope = np.median(across[far] / along[far]) if far.any() else 0.0
    return np.array([axes[0], axes[1] - slope * axes[0]])


def core_size(values: Floats) -> float:
    """How far from zero a sample's heavy tails begin, and so where an axis should turn logarithmic.

    It is the lower quartile of the sizes for very heavy tails, and 2.7 σ for a Gaussian.
    """
    if not values.any():
        return 1.0
    quartile, decile = np.quantile(np.abs(values[values != 0]), [0.25, 0.9])
    return float(quartile * (1 + 200 * (quartile / decile) ** 2))


class WarpedAxes:
    """Axes along and across a sample's ridge, each then compressed by asinh(value / scale).

    Everything comes from quantiles, so no outlier can move it. Samples have one or two columns,
    and are symmetric about zero.
    """

    def __init__(self, sample: Floats) -> None:
        self.axes = _ridge_axes(sample) if sample.shape[1] == 2 else np.eye(1)
        sizes = np.abs(self.aligned(sample))
        spread = sizes > ROUNDING * sizes[:, :1]
        self.degenerate = bool(spread.mean(axis=0).min() < 0.5)
        self.scales = np.array([core_size(column) for column in (sizes * spread).T])

    def aligned(self, points: Floats) -> Floats:
        return np.einsum("ak,...k->...a", self.axes, points)

    def warped(self, points: Floats) -> Floats:
        return np.arcsinh(self.aligned(points) / self.scales)

    def unwarped(self, warped: Floats) -> Floats:
        aligned = np.sinh(warped) * self.scales
        return np.einsum("ka,...a->...k", np.linalg.inv(self.axes), aligned)

    def stretch(self, warped: Floats) -> Floats:
        """The volume in the sample's own coordinates of a unit of warped volume."""
        return (np.cosh(warped) * self.scales).prod(axis=-1) / abs(np.linalg.det(self.axes))

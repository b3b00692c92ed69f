"""Coordinates in which a stable law in the plane is about round, however thin its ridge."""

from dataclasses import dataclass

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.spectral.scales import log_scales

_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True)
class RidgeFrame:
    """y₀ = f[major] / length runs along the ridge; y₁ = (f[minor] − slope·f[major]) / width.

    Both have scale 1. A law on a line has width 0, and the law of 0 has length 0 too.
    """

    major: int
    slope: float
    length: float
    width: float

    def standardised(self, points: Floats) -> Floats:
        """n × 2 points in these coordinates."""
        along, across = points[:, self.major], _across(points, self.major, self.slope)
        return np.stack([along / self.length, across / self.width], axis=1)

    def restored(self, points: Floats) -> Floats:
        along = self.length * points[:, 0]
        pair = [along, self.slope * along + self.width * points[:, 1]]
        return np.stack(pair[::-1] if self.major else pair, axis=1)


def _across(points: Floats, major: int, slope: float) -> Floats:
    minor = points[:, 1 - major]
    offsets = minor - slope * points[:, major]
    return np.where(np.abs(offsets) > _ROUNDING * np.abs(minor), offsets, 0.0)


def ridge_frame(alpha: float, atoms: Floats, masses: Floats) -> RidgeFrame:
    """The frame along the median atom, across which the scale is within 2^(1/α) of its least.

    At α = 2 it is the frame whose two coordinates are independent.
    """
    if alpha == 2:
        return _uncorrelated_frame(atoms, masses)
    major, length = _major_axis(alpha, atoms, masses)
    if length == 0:
        return RidgeFrame(major, 0.0, 0.0, 0.0)
    sloped = (atoms[:, major] != 0) & (masses > 0)
    along = atoms[sloped, major]
    with np.errstate(over="ignore"):
        slopes = atoms[sloped, 1 - major] / along
    order = np.argsort(slopes, kind="stable")
    shares = np.cumsum((masses[sloped] * np.abs(along / length) ** alpha)[order])
    slope = float(slopes[order[np.searchsorted(shares, 0.499999 * shares[-1])]])
    return RidgeFrame(major, slope, length, _width(alpha, atoms, masses, major, slope))


def _uncorrelated_frame(atoms: Floats, masses: Floats) -> RidgeFrame:
    major, length = _major_axis(2.0, atoms, masses)
    if length == 0:
        return RidgeFrame(major, 0.0, 0.0, 0.0)
    leverage = masses * (atoms[:, major] / length)
    # As a correction to the leading atom's slope, the regression is exact for a law on a line.
    leading = atoms[np.argmax(leverage * (atoms[:, major] / length))]
    slope = float(leading[1 - major] / leading[major])
    for _ in range(2):
        slope += float((leverage * _across(atoms, major, slope)).sum() / length)
    return RidgeFrame(major, slope, length, _width(2.0, atoms, masses, major, slope))


def _major_axis(alpha: float, atoms: Floats, masses: Floats) -> tuple[int, float]:
    marginals = log_scales(alpha, atoms, masses, np.eye(2))
    major = int(marginals[1] > marginals[0] + 1e-9)
    return major, float(np.exp(marginals[major]))


def _width(alpha: float, atoms: Floats, masses: Floats, major: int, slope: float) -> float:
    across = _across(atoms, major, slope)[:, None]
    return float(np.exp(log_scales(alpha, across, masses, np.ones((1, 1)))[0]))

"""Quadrature of a Gaussian law in the plane, the case α = 2."""

import math

import numpy as np

from stablenets.networks.limits.quadrature.moment import Moment, ray_offsets
from stablenets.numerics.arguments import Floats
from stablenets.spectral.ridge import RidgeFrame


def gaussian_quadrature(
    moment: Moment, frame: RidgeFrame, fineness: float
) -> tuple[Floats, Floats]:
    """Trapezoidal sums in polar coordinates, for the law whose uncorrelated frame is given.

    The angle is cut where a coordinate of f changes sign, as ReLU has its kink there and a
    saturated φ its step. Each ray has its own radial offset, so other kinks average out.
    """
    crossing = math.atan2(-frame.slope * frame.length, frame.width) % math.pi
    cuts = sorted([math.pi / 2, crossing])
    depth = 26 + max(0, math.log(frame.length))
    stretched = np.linspace(-1, 1, int(240 * fineness)) * math.asinh(depth / 3)
    logits = 3 * np.sinh(stretched)
    fractions = 1 / (1 + np.exp(-logits))
    spans = 3 * np.cosh(stretched) * (stretched[1] - stretched[0]) / (2 + 2 * np.cosh(logits))
    arcs = np.diff([*cuts, cuts[0] + math.pi])
    angles = (np.array(cuts)[:, None] + np.outer(arcs, fractions)).ravel()
    shares = np.outer(arcs, spans).ravel() / math.pi

    # r = softplus(x) is geometric near 0 and even beyond 1.
    step = 0.08 / fineness
    offsets = ray_offsets(len(angles))
    x = np.arange(-15, 14, step) + step * offsets[:, None]
    radii = np.logaddexp(0, x)
    weights = shares[:, None] * step * radii / 2 * np.exp(-(radii**2) / 4) / (1 + np.exp(-x))
    points = np.stack([radii * np.cos(angles)[:, None], radii * np.sin(angles)[:, None]], axis=-1)
    return moment.atoms(frame.restored(points.reshape(-1, 2)), np.ones(x.size), weights.ravel())

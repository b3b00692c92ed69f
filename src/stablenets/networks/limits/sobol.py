"""Scrambled Sobol points mapped to a stable law."""

import math

import numpy as np
from scipy.special import logit, ndtri

from stablenets.numerics.arguments import Floats
from stablenets.spectral.lepage import DIMENSIONS, Series
from stablenets.spectral.leverage import whitened
from stablenets.spectral.measure import SpectralMeasure
from stablenets.sums.weight_tables import size_table

_LEAST_QUANTILE_ALPHA = 0.1
_GAUSSIAN_DIMENSIONS = 32
_BITS = 30
_BLOCK = 1 << 16  # terms of the series held at a time


def sobol_points(measure: SpectralMeasure, count: int, rng: np.random.Generator) -> Floats:
    """count × k points. Each has the measure's law, and together they cover it evenly."""
    alpha, k = measure.alpha, measure.dimension
    alive = (measure.masses > 0) & measure.atoms.any(axis=1)
    atoms, masses = measure.atoms[alive], measure.masses[alive]
    if len(atoms) == 0:
        return np.zeros((count, k))
    if alpha == 2:
        normals = ndtri(_uniforms(count, min(k, _GAUSSIAN_DIMENSIONS), rng))
        normals = np.hstack([normals, rng.standard_normal((count, k - normals.shape[1]))])
        root = math.sqrt(2) * whitened(atoms, masses)[1]
        return np.einsum("nr,rk->nk", normals[:, : len(root)], root)
    if alpha >= _LEAST_QUANTILE_ALPHA and (k == 1 or len(atoms) <= 2):
        terms = measure.scale([[1.0]])[None] if k == 1 else atoms * masses[:, None] ** (1 / alpha)
        unit = np.abs(terms).max()
        if len(terms) == 1:
            quantiles = _from_signed_tails(alpha, 2 * _uniforms(count, 1, rng) - 1)
        else:
            quantiles = _stable_pairs(alpha, _uniforms(count, 3, rng))
        with np.errstate(over="ignore"):
            return np.einsum("nj,jk->nk", quantiles, terms / unit) * unit
    series = Series(alpha, atoms, masses)
    uniforms = _uniforms(count, DIMENSIONS, rng)
    step = _BLOCK // series.terms
    return np.vstack([series.points(uniforms[at : at + step], rng) for at in range(0, count, step)])


def _stable_pairs(alpha: float, uniforms: Floats) -> Floats:
    """Two independent St(α, 1), from a direction, a size and a common sign.

    Their signed tail probabilities are uniform on a square, which is swept from its centre. The
    lines on which a coordinate of f changes sign then nearly follow the cells of the Sobol net.
    """
    side, along = np.divmod(2 * uniforms[:, :1], 1)
    along, ones = 2 * along - 1, np.ones_like(along)
    rim = np.where(side == 0, np.hstack([ones, along]), np.hstack([-along, ones]))
    signs = np.where(uniforms[:, 2:] < 0.5, 1, -1)
    return _from_signed_tails(alpha, signs * rim * np.sqrt(uniforms[:, 1:2]))


def _from_signed_tails(alpha: float, tails: Floats) -> Floats:
    """The s with the sign of `tails` and P(|S| > |s|) = |tails|."""
    return np.sign(tails) * np.exp(size_table(alpha).log_size(logit(np.abs(tails))))


def _uniforms(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """The first points of a scrambled Sobol sequence, moved off 0 to the middles of their cells."""
    from scipy.stats import qmc

    sequence = qmc.Sobol(dimensions, bits=_BITS, seed=rng)
    return sequence.random_base2((count - 1).bit_length())[:count] + 0.5 / 2**_BITS

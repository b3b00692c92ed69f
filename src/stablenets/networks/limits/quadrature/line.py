"""Adaptive quadrature of a stable law on a line: f = S·direction."""

import math

import numpy as np

from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.numerics.arguments import Floats
from stablenets.stable.law import logpdf

_ORDER = 16
_MOST_PANELS = 8_000


def _clenshaw_curtis(order: int) -> tuple[Floats, Floats]:
    """On [0, 1]. The nodes include both ends, so that no kink can hide beside one."""
    angles = np.pi * np.arange(order + 1) / order
    even = np.arange(0, order + 1, 2)
    moments = 2 / (1 - even**2.0)
    moments[[0, -1]] /= 2
    weights = (np.cos(angles[:, None] * even) * moments).sum(axis=1) / order
    weights[[0, -1]] /= 2
    return (1 - np.cos(angles)) / 2, weights


_NODES, _WEIGHTS = _clenshaw_curtis(_ORDER)
_EXCESS = _WEIGHTS.copy()
_EXCESS[::2] -= _clenshaw_curtis(_ORDER // 2)[1]


def line_quadrature(moment: Moment, direction: Floats, fineness: float) -> tuple[Floats, Floats]:
    """Panels in log |S|, halved wherever the mean of |φ|^α in some coordinate is unsettled."""
    sizes = np.abs(direction[direction != 0])
    if len(sizes) == 0:
        return moment.atoms(direction[None], np.ones(1), np.ones(1))
    edges = _first_edges(moment, sizes, len(direction) > 1, fineness)
    starts, lengths = edges[:-1], np.diff(edges)
    tolerance = 1e-13 / fineness**4
    unit = np.abs(_panel_atoms(moment, direction, starts, lengths, _WEIGHTS)[0]).max(axis=0)
    unit[unit == 0] = 1

    def sums(weights: Floats) -> Floats:
        atoms, masses = _panel_atoms(moment, direction, starts, lengths, weights)
        terms = masses[:, None] * np.abs(atoms / unit) ** moment.alpha
        return terms.reshape(-1, len(starts), len(_NODES), len(direction)).sum(axis=(0, 2))

    totals = sums(_WEIGHTS).sum(axis=0) + np.finfo(float).tiny
    settled_starts, settled_lengths = [], []
    allowance = int(_MOST_PANELS * fineness)
    while len(starts):
        errors = (np.abs(sums(_EXCESS)) / totals).max(axis=1)
        # A φ that oscillates for ever never settles, so only the worst panels are split.
        worst = np.sort(errors)[::-1][min(allowance // 8, len(errors) - 1)]
        split = (errors > max(tolerance, worst if allowance // 8 < len(errors) else 0)) & (
            lengths > 1e-12
        )
        allowance -= int(split.sum())
        settled_starts.append(starts[~split])
        settled_lengths.append(lengths[~split])
        halves = lengths[split] / 2
        starts, lengths = np.append(starts[split], starts[split] + halves), np.tile(halves, 2)
    starts, lengths = np.concatenate(settled_starts), np.concatenate(settled_lengths)
    atoms, masses = _panel_atoms(moment, direction, starts, lengths, _WEIGHTS)
    if moment.alpha == 2:
        return atoms, masses
    last_atoms, last_masses = _atoms_at(moment, direction, edges[-1:], 1 / moment.tail_rate)
    return np.vstack([atoms, last_atoms]), np.append(masses, last_masses)


def _first_edges(moment: Moment, sizes: Floats, in_plane: bool, fineness: float) -> Floats:
    """In the plane φ(f) lies on a curve, which many short panels trace for every direction."""
    low = -30 - math.lgamma(1 + 1 / moment.alpha) - max(0, math.log(sizes.max()))
    low = max(low, -700.0)
    high = moment.last_log_radius(sizes.min(), sizes.max(), 30)
    even = np.linspace(low, high, math.ceil((high - low) * fineness) + 1)
    if not in_plane:
        return even
    width = 2 / moment.alpha
    stretched = np.linspace(math.asinh(low / width), math.asinh(high / width), int(3000 * fineness))
    return np.union1d(even, width * np.sinh(stretched[1:-1]))


def _panel_atoms(
    moment: Moment, direction: Floats, starts: Floats, lengths: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    log_radii = starts[:, None] + lengths[:, None] * _NODES
    return _atoms_at(moment, direction, log_radii.ravel(), np.outer(lengths, weights).ravel())


def _atoms_at(
    moment: Moment, direction: Floats, log_radii: Floats, spans: Floats | float
) -> tuple[Floats, Floats]:
    radii = np.exp(log_radii)
    log_weights = logpdf(radii, moment.alpha) + log_radii + moment.alpha * np.maximum(log_radii, 0)
    return moment.atoms(np.outer(radii, direction), radii, 2 * spans * np.exp(log_weights))

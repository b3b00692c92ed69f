"""Gaussian quadrature for a sample: a few weighted nodes that sum smooth functions as it does."""

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled


@compiled
def _lanczos(s: Floats, weights: Floats, edges: NDArray[np.int64], matrices: Floats) -> None:
    """The Jacobi matrix of each panel's points, about its first point. It ends where they do."""
    current, previous = np.ones(len(s)), np.zeros(len(s))
    for panel in range(len(matrices)):
        start, end = edges[panel], edges[panel + 1]
        last_norm = 0.0
        for k in range(matrices.shape[1]):
            norm = mean = 0.0
            for i in range(start, end):
                norm += weights[i] * current[i] ** 2
                mean += weights[i] * current[i] ** 2 * (s[i] - s[start])
            ratio = norm / last_norm if k else 0.0
            if k and not ratio > 1e-13 * (s[end - 1] - s[start]) ** 2 + 1e-40:
                break
            mean, last_norm = mean / norm, norm
            matrices[panel, k, k] = mean
            if k:
                matrices[panel, k, k - 1] = np.sqrt(ratio)
            for i in range(start, end):
                following = (s[i] - s[start] - mean) * current[i] - ratio * previous[i]
                previous[i], current[i] = current[i], following


def panel_of(s: Floats, width: float) -> NDArray[np.int64]:
    """Panels are `width` wide near s = 0, and widen in proportion to |s| beyond 3."""
    return np.floor(3 * np.arcsinh(s / 3) / width).astype(np.int64)


def quadrature_nodes(s: Floats, weights: Floats, width: float, order: int) -> tuple[Floats, Floats]:
    """Nodes and weights that sum polynomials of degree 2·order − 1 on each panel. `s` ascends."""
    if len(s) == 0:
        return s, weights
    reach = int(panel_of(max(-s[0], s[-1]), width)) + 1
    borders = 3 * np.sinh(np.arange(-reach, reach + 1) * width / 3)
    edges = np.unique(np.r_[0, np.searchsorted(s, borders), len(s)])
    matrices = np.zeros((len(edges) - 1, order, order))
    _lanczos(s, weights, edges, matrices)
    offsets, vectors = np.linalg.eigh(matrices)
    shares = vectors[:, 0, :] ** 2
    nodes = s[edges[:-1], None] + offsets
    totals = np.add.reduceat(weights, edges[:-1])[:, None]
    return nodes[shares > 1e-14], (shares * totals)[shares > 1e-14]

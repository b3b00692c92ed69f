"""Which atoms matter: a measure in coordinates where every direction counts alike."""

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.sums.orthogonal import dot, remove_along

_ROUNDING = 1e-13  # a residual this small beside its column is rounding
_FAINT = 1e-7  # rounding would show in shares that depend on smaller residuals


def whitened(rows: Floats, weights: Floats, negligible: float = _ROUNDING) -> tuple[Floats, Floats]:
    """`coordinates` and `root` with rows = coordinates·root and Σ weights_j c_j c_jᵀ = I.

    The largest coordinates come first, and there are as many as the rank.
    """
    factors = np.sqrt(np.maximum(weights, 1e-200))
    columns = np.ascontiguousarray(rows.T * factors)
    sizes = np.maximum(np.abs(columns).max(axis=1), np.finfo(float).tiny)
    columns /= sizes[:, None]
    basis, root = np.empty((min(rows.shape), len(rows))), np.zeros((min(rows.shape), len(sizes)))
    rank = _gram_schmidt(columns, negligible, basis, root)
    return basis[:rank].T / factors[:, None], root[:rank] * sizes


def lewis_shares(alpha: float, directions: Floats, masses: Floats) -> Floats:
    """Probabilities under which no direction's ψ rests on rarely picked atoms (Lewis weights)."""
    squares = np.ones(len(masses))
    for _ in range(10 if directions.shape[1] <= 16 else 3):
        weights = masses * squares ** (alpha / 2 - 1)
        squares = (whitened(directions, weights / weights.max(), _FAINT)[0] ** 2).sum(axis=1)
        squares = np.maximum(squares / squares.max(), 1e-100)
    shares = masses * squares ** (alpha / 2)
    return shares / shares.sum()


@compiled
def _gram_schmidt(columns: Floats, negligible: float, basis: Floats, root: Floats) -> int:
    """With pivoting."""
    left = np.empty(len(columns))
    for c in range(len(columns)):
        left[c] = dot(columns[c], columns[c])
    whole = left + 1e-300
    for rank in range(len(basis)):
        pivot, best = -1, negligible**2
        for c in range(len(columns)):
            # The margin keeps rounding from choosing between columns that tie.
            if left[c] / whole[c] > 1.001 * best:
                pivot, best = c, left[c] / whole[c]
        if pivot < 0:
            return rank
        unit = basis[rank]
        for j in range(len(unit)):
            unit[j] = columns[pivot, j] / np.sqrt(left[pivot])
        for c in range(len(columns)):
            if left[c] > negligible**2 * whole[c]:
                root[rank, c] = remove_along(columns[c], unit, 1.0)
                left[c] = dot(columns[c], columns[c])
        left[pivot] = 0
    return len(basis)

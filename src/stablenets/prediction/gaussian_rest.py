"""The countless small terms of the limit's series, which add up to a Gaussian process.

Its kernel is E φ(g) φ(g)ᵀ over a hidden unit g. It is written as a sum over many fixed units with
Gaussian weights, and turned to the principal components that it has at the data.
"""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.prediction.dense_prior import HiddenLayer

ROWS_AT_ONCE = 2_048
_UNSEEN = 1e-6  # a component whose variance is below this share of the noise's keeps its prior


def rest_size(rows: int) -> int:
    """How many units stand for the rest. Time and memory limit them when the rows are many."""
    return 4_096 if rows <= 2_048 else min(2_048, max(1_024, 20_000_000 // rows))


def rest_basis(hidden: HiddenLayer, atoms: list[Floats], size: int) -> Floats:
    """Rows × `size` functions. With independent standard normal weights they give the kernel."""
    return hidden.units(atoms, size) / math.sqrt(size)


class RestComponents:
    """The components that data with unit noise can see, largest first, if the rest has `variance`.

    `columns` (components × rows) are orthogonal, and `powers` are their squared lengths.
    """

    def __init__(self, hidden: HiddenLayer, atoms: list[Floats], variance: float) -> None:
        rows, size = len(atoms[0]), rest_size(len(atoms[0]))
        blocks = [(block, [one[block] for one in atoms]) for block in batches(rows, ROWS_AT_ONCE)]
        if rows < size:
            basis = rest_basis(hidden, atoms, size)
            powers, vectors = np.linalg.eigh(basis @ basis.T)
        else:
            bases = (rest_basis(hidden, part, size) for _, part in blocks)
            powers, vectors = np.linalg.eigh(sum(basis.T @ basis for basis in bases))
        seen = np.flatnonzero((powers * variance > _UNSEEN) & (powers > 1e-13 * powers[-1]))[::-1]
        self.powers, self.directions = powers[seen], vectors[:, seen]
        if rows < size:
            self.directions = np.linalg.qr(basis.T @ self.directions)[0]
        self.columns = np.empty((len(seen), rows), np.float32)
        for block, part in blocks:
            self.columns[:, block] = (rest_basis(hidden, part, size) @ self.directions).T

    def completed(self, seen: Floats, variances: Floats, rng: np.random.Generator) -> Floats:
        """Draws × the basis's weights, given the components'. The unseen come from the prior."""
        prior = np.sqrt(variances)[:, None] * rng.standard_normal((len(seen), len(self.directions)))
        return prior + (seen - prior @ self.directions) @ self.directions.T

"""The directions that a joint limit must get right: each output, and differences of outputs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stablenets.layers.layer import Indices
from stablenets.numerics.arguments import Floats

Shares = NDArray[np.float32]

_ALL_PAIRS_UP_TO = 16  # inputs
_BLOCK = 1 << 15  # differences held at a time
_TINY = 1e-300


@dataclass(frozen=True)
class Probes:
    """The k outputs, then the difference of each of `pairs`. Positions are summed over.

    An atom whose two outputs differ by a large part of their size passes more of a jump through
    the later layers, so it is worth more than its share. With `foresight`, each pair has a second
    probe that weights the atoms by the square root of that part.
    """

    alpha: float
    k: int
    pairs: Indices  # n × 2; near neighbours first
    neighbours: int  # how many are. Every difference is a sum of theirs
    foresight: bool

    @classmethod
    def among(cls, alpha: float, inputs: Floats, foresight: bool) -> Self:
        """Every pair of a few inputs. Of many, the near neighbours, which are the hardest."""
        k, unit = len(inputs), max(np.abs(inputs).max(), 1e-100)
        points = inputs.reshape(k, -1) / unit
        # A saturated activation sees only the direction of an input, extended by the bias's 1.
        directions = np.column_stack([points, np.full(k, 1 / unit)])
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + _TINY
        edges = np.vstack([_spanning_tree(points), _spanning_tree(directions)])
        pairs = near = np.unique(np.sort(edges, axis=1), axis=0)
        if k <= _ALL_PAIRS_UP_TO:
            others = np.triu(np.ones((k, k), bool), 1)
            others[tuple(near.T)] = False
            pairs = np.vstack([near, np.argwhere(others)])
        return cls(alpha, k, pairs, len(near), foresight)

    def __len__(self) -> int:
        return self.k + len(self.pairs) * (1 + self.foresight)

    def shares(self, atoms: Floats, masses: Floats) -> tuple[Shares, Floats]:
        """Each atom's share in ψ along each probe, and log ψ along the outputs and differences.

        A probe along which there is only rounding has no shares, and its log ψ is −∞.
        """
        atoms = atoms.reshape(len(atoms), self.k, -1)
        unit = max(atoms.max(), -atoms.min()) or 1.0
        shares = np.empty((len(atoms), len(self)), np.float32)
        step = max(_BLOCK // (len(self) * atoms.shape[2]), 16 // atoms.shape[2], 1)
        blocks = [slice(start, start + step) for start in range(0, len(atoms), step)]
        sums = np.empty((len(blocks), len(self)))
        for rows, total in zip(blocks, sums, strict=True):
            parts = self._parts(atoms[rows] / unit, masses[rows])
            total[:] = parts.sum(axis=0) + _TINY
            shares[rows] = parts / total  # single precision has the range only for shares
        totals = sums.sum(axis=0)
        rounding = 1e-15**self.alpha * totals[self.pairs].sum(axis=1)
        floor = np.maximum(np.append(np.zeros(self.k), rounding), 1e-280 ** min(self.alpha, 1))
        resolved = totals[: len(floor)] > floor
        sums *= np.append(resolved, resolved[self.k :])[: len(self)] / totals
        for rows, part in zip(blocks, sums.astype(np.float32), strict=True):
            shares[rows] *= part
        logs = np.log(totals[: len(floor)]) + self.alpha * np.log(unit)
        return shares, np.where(resolved, logs, -np.inf)

    def _parts(self, atoms: Floats, masses: Floats) -> Floats:
        first, second = (atoms.take(side, axis=1) for side in self.pairs.T)
        gaps = np.abs(first - second)
        sizes = np.concatenate([np.abs(atoms), gaps], axis=1)
        sizes += _TINY ** (1 / max(self.alpha, 1))  # powers of 0 are slow
        sizes **= self.alpha
        if self.foresight:
            angles = gaps / (np.abs(first) + np.abs(second) + _TINY)
            sizes = np.concatenate([sizes, sizes[:, self.k :] * np.sqrt(angles)], axis=1)
        return (sizes.sum(axis=2) if sizes.shape[2] > 1 else sizes[..., 0]) * masses[:, None]


def _spanning_tree(points: Floats) -> Indices:
    """The edges of the shortest tree, by Prim's algorithm."""
    points = points - np.median(points, axis=0)
    gram = points @ points.T
    squares, outside = gram.diagonal(), np.ones(len(points), bool)
    distances, nearest = np.full(len(points), np.inf), np.zeros(len(points), np.intp)
    joined = 0
    for _ in range(len(points) - 1):
        outside[joined], distances[joined] = False, np.inf
        new = squares + squares[joined] - 2 * gram[joined]
        closer = outside & (new < distances)
        distances[closer], nearest[closer] = new[closer], joined
        joined = int(distances.argmin())
    return np.column_stack([np.arange(len(points)), nearest])[1:]

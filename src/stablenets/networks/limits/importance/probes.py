"""The directions that a joint limit must get right: each output, and differences of outputs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stablenets.layers.layer import Indices
from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.numerics.elementary import exp, log
from stablenets.numerics.lanes import load, store, where_less
from stablenets.numerics.threads import map_in_threads

Shares = NDArray[np.float32]

ALL_PAIRS_UP_TO = 16  # inputs
_BLOCK = 1 << 16  # parts held at a time
_LANES = 32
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
    complete: bool  # no other pair matters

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
        if k <= ALL_PAIRS_UP_TO:
            others = np.triu(np.ones((k, k), bool), 1)
            others[tuple(near.T)] = False
            pairs = np.vstack([near, np.argwhere(others)])
        return cls(alpha, k, pairs, len(near), foresight, k <= ALL_PAIRS_UP_TO)

    @classmethod
    def only(cls, alpha: float, k: int, pairs: Indices, foresight: bool = False) -> Self:
        """For a question about these pairs alone."""
        return cls(alpha, k, np.ascontiguousarray(pairs), len(pairs), foresight, complete=True)

    def __len__(self) -> int:
        return self.k + len(self.pairs) * (1 + self.foresight)

    def parts(self, atoms: Floats, masses: Floats, unit: float) -> Floats:
        """Each atom's part in ψ / unit^α along each probe, as atoms × probes."""
        out = np.empty((len(atoms), len(self)))
        by_input = np.ascontiguousarray(atoms).reshape(len(atoms), self.k, -1)
        _fill_parts(by_input, masses, 1 / unit, self.pairs, self.alpha, out)
        return out

    def inverses(self, totals: Floats) -> Floats:
        """1 / ψ along each probe, or 0 where there is only rounding."""
        rounding = 1e-15**self.alpha * totals[self.pairs].sum(axis=1)
        floor = np.maximum(np.append(np.zeros(self.k), rounding), 1e-280 ** min(self.alpha, 1))
        resolved = totals[: len(floor)] > floor
        return np.append(resolved, resolved[self.k :])[: len(self)] / (totals + _TINY)

    def log_exponents(self, atoms: Floats, masses: Floats) -> Floats:
        """log ψ along each probe, or −∞ where there is only rounding."""
        unit = largest_size(atoms)
        blocks = self._blocks(atoms)
        sums = map_in_threads(
            lambda rows: self.parts(atoms[rows], masses[rows], unit).sum(axis=0), blocks
        )
        inverses = self.inverses(np.sum(sums, axis=0))
        logs = self.alpha * np.log(unit) - np.log(inverses + _TINY)
        return np.where(inverses > 0, logs, -np.inf)

    def shares(self, atoms: Floats, masses: Floats, log_exponents: Floats) -> Shares:
        """Each atom's share in these exponents, as atoms × probes."""
        shares = np.empty((len(atoms), len(self)), np.float32)
        # Subnormal numbers are slow.
        self._read_shares(atoms, masses, log_exponents, lambda own: own * (own > 1e-25), shares)
        return shares

    def largest_shares(self, atoms: Floats, masses: Floats, log_exponents: Floats) -> Floats:
        """Each atom's largest share in any of them."""
        largest = np.empty(len(atoms))
        self._read_shares(atoms, masses, log_exponents, lambda own: own.max(axis=1), largest)
        return largest

    def _read_shares(
        self,
        atoms: Floats,
        masses: Floats,
        logs: Floats,
        read: Callable[[Floats], Floats],
        out: np.ndarray,
    ) -> None:
        unit = largest_size(atoms)
        inverses = np.exp((self.alpha * np.log(unit) - logs).clip(max=700)) * np.isfinite(logs)

        def fill(rows: slice) -> None:
            out[rows] = read(self.parts(atoms[rows], masses[rows], unit) * inverses)

        map_in_threads(fill, self._blocks(atoms))

    def _blocks(self, atoms: Floats) -> list[slice]:
        return list(batches(len(atoms), max(_BLOCK // max(len(self), atoms[0].size), 32)))


def largest_size(values: Floats) -> float:
    return float(max(values.max(), -values.min(), _TINY))


@compiled(fastmath={"reassoc", "contract"})
def _fill_parts(
    atoms: Floats, masses: Floats, factor: float, pairs: Indices, alpha: float, out: Floats
) -> None:
    k, positions = atoms.shape[1:]
    own, plain = k * positions, (k + len(pairs)) * positions
    sizes, spans = np.zeros(plain + _LANES), np.zeros(plain - own)
    powers = np.zeros(max(out.shape[1] * positions, plain + _LANES))
    for row in range(len(atoms)):
        values = atoms[row].reshape(-1)
        for at in range(own):
            sizes[at] = abs(values[at]) * factor
        for pair in range(len(pairs)):
            a, b = np.uintp(pairs[pair, 0] * positions), np.uintp(pairs[pair, 1] * positions)
            for p in range(np.uintp(positions)):
                first, second, to = values[a + p], values[b + p], np.uintp(pair * positions) + p
                sizes[np.uintp(own) + to] = abs(first - second) * factor
                spans[to] = (abs(first) + abs(second)) * factor
        for at in range(0, plain, _LANES):
            size = load(sizes, at, _LANES)
            store(powers, at, where_less(size, _TINY, 0.0, exp(alpha * log(size))))
        gaps, before, after = sizes[own:], powers[own:], powers[plain:]
        for at in range(out.shape[1] * positions - plain):
            after[at] = before[at] * math.sqrt(gaps[at] / (spans[at] + _TINY))
        parts, mass = out[row], masses[row]
        if positions == 1:
            for probe in range(len(parts)):
                parts[probe] = mass * powers[probe]
        else:
            for probe in range(len(parts)):
                parts[probe] = mass * powers[probe * positions : (probe + 1) * positions].sum()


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

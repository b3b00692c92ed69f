"""Draws of a stable vector in which large jumps are common, with masses that make up for it.

The difference of two close outputs takes an equal part of its scale from each decade of jump size,
so ordinary draws miss most of it. Here a draw Σ S_j h_j has one of its S_j redrawn, so that the
tail probability u = P(|S| > |S_j|) is log-uniform below the atom's largest share in any probe.
Beside the plain law such draws have the density Σ_j c_j / u_j, summed over the weights in range.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from stablenets.layers.layer import Indices
from stablenets.networks.limits.atoms import AtomLaw, Atoms
from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.numerics.streams import draw_key
from stablenets.sums.laws import STABLE
from stablenets.sums.weight_tables import size_table
from stablenets.sums.weighted_sum import standard_weights

_GOLDEN = (math.sqrt(5) - 1) / 2
_MARGIN = 2.0  # in log u, past the jump that brings the smallest probe to size 1
_MOST_MULTIPLY_ADDS = 2**33  # in one block of draws
_MOST_WEIGHTS = 2**22
_LEAST_BLOCKS = 8
_CACHED_VALUES = 2**16


class Jumps:
    """`draws` exact draws of a law's stable vector, each with `copies` − 1 copies that jump.

    Args:
        largest_shares: Of each atom in any probe. It jumps with a chance in proportion.
        least_exponent: The least log ψ along a probe, for one position.
    """

    def __init__(
        self,
        law: AtomLaw,
        largest_shares: Floats,
        least_exponent: float,
        draws: int,
        copies: int,
        rng: np.random.Generator,
    ) -> None:
        self._law, self._draws, self.copies = law, draws, copies
        self._terms = law.atoms.reshape(len(law.atoms), -1) * law.masses[:, None] ** (1 / law.alpha)
        self._heavy = int(
            np.abs(self._terms[:, :: 1 + self._terms.shape[1] // 16]).min(axis=1).argmax()
        )
        span = max(-least_exponent, 0) + _MARGIN * (1 + law.growth) / (1 - law.growth)
        self._span = min(span, 600 * min(law.alpha, 1))
        highest, self._table = largest_shares.clip(1e-30, 0.9), size_table(law.alpha)
        self._log_highest, below = np.log(highest), np.cumsum(highest)
        self._least_sizes = self._table.sizes(self._log_highest)
        self._normaliser = (copies - 1) / (below[-1] * (self._span + 1))

        # The atoms and the depths in log u form a lattice, whose points go to the draws at random.
        order = rng.permutation(draws * (copies - 1)).reshape(draws, -1)
        owners = np.searchsorted(
            below, (np.arange(order.size) + rng.random()) / order.size * below[-1]
        )
        depths = (self._span + 1) * ((order * _GOLDEN + rng.random()) % 1)
        # The last unit stands for all that lies deeper, in the plain law's proportions.
        beyond = -np.log1p(-(depths - self._span).clip(0, 1 - 1e-9))
        self._owners, self._depths = owners[order], np.minimum(depths, self._span) + beyond
        self._signs, self._key = rng.choice([-1.0, 1.0], order.shape), draw_key(rng)
        step = min(
            _MOST_MULTIPLY_ADDS // self._terms.size,
            _MOST_WEIGHTS // len(highest),
            draws // _LEAST_BLOCKS,
        )
        self.blocks = list(batches(draws, max(step, 1)))

    def points(self, block: slice) -> Iterator[Atoms]:
        """The unit at the copies of a block's draws, and their masses, a few draws at a time."""
        owners, depths, count = self._owners[block], self._depths[block], len(self._terms)
        draw = partial(standard_weights, self._law.alpha, STABLE, key=self._key, index=block.start)
        weights = draw((len(owners), count), purpose=0)
        # The heaviest atom, mostly the bias, decides where φ saturates. Each copy redraws it.
        heavy, heavy_weights = self._heavy, draw((len(owners), self.copies), purpose=1)
        weights[:, heavy] = 0
        replaced = np.take_along_axis(weights, owners, axis=1)
        heavy_weights[:, 1:][owners == heavy] = 0
        sizes = self._table.sizes(self._log_highest[owners] - depths)
        changes = self._signs[block] * sizes - replaced

        large, atoms = np.divmod(np.flatnonzero(np.abs(weights) > self._least_sizes), count)
        plain = np.bincount(large, self._density(weights[large, atoms], atoms), len(owners))
        others = np.maximum(plain[:, None] - self._density(replaced, owners), 0)
        densities = np.column_stack([plain, others + np.exp(depths.clip(max=self._span))])
        densities += self._density(heavy_weights, np.full(heavy_weights.shape, heavy))
        masses = 1 / (self._draws * (1 + self._normaliser * densities))

        with np.errstate(over="ignore", invalid="ignore"):
            draws = weights @ self._terms
        step = 1 + _CACHED_VALUES // (self.copies * (draws.shape[1] + 16))
        for rows in batches(len(draws), step):
            points = np.empty((len(draws[rows]), self.copies, draws.shape[1]))
            _fill_copies(
                draws[rows],
                self._terms,
                heavy,
                heavy_weights[rows],
                owners[rows],
                changes[rows],
                points,
            )
            yield self._law.applied(points.reshape(-1, draws.shape[1])), masses[rows].ravel()

    def _density(self, weights: Floats, atoms: Indices) -> Floats:
        """highest / u for the weights within their atom's range, and 0 for the smaller ones."""
        densities, large = np.zeros(weights.shape), np.abs(weights) > self._least_sizes[atoms]
        depths = self._log_highest[atoms[large]] - self._table.log_tails(np.abs(weights[large]))
        densities[large] = np.exp(depths.clip(max=self._span))
        return densities


@compiled
def _fill_copies(
    draws: Floats,
    terms: Floats,
    heavy: int,
    heavy_weights: Floats,
    owners: Indices,
    changes: Floats,
    out: Floats,
) -> None:
    for row in range(len(draws)):
        for copy in range(out.shape[1]):
            owner, change = (
                (owners[row, copy - 1], changes[row, copy - 1]) if copy else (heavy, 0.0)
            )
            weight = heavy_weights[row, copy]
            for at in range(out.shape[2]):
                out[row, copy, at] = (
                    draws[row, at] + weight * terms[heavy, at] + change * terms[owner, at]
                )

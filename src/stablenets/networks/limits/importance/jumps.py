"""Draws of a stable vector in which large jumps are common, with masses that make up for it.

The difference of two close outputs takes an equal part of its scale from each decade of jump size,
so ordinary draws miss most of it. Here a draw Σ S_j h_j has one of its S_j redrawn, so that the
tail probability u = P(|S| > |S_j|) is log-uniform below the atom's largest share in any probe.
Beside the plain law such draws have the density Σ_j c_j / u_j, summed over the weights in range.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from stablenets.networks.limits.atoms import AtomLaw, Atoms
from stablenets.networks.limits.importance.masses import thinned
from stablenets.networks.limits.importance.probes import Probes
from stablenets.numerics.arguments import Floats
from stablenets.numerics.streams import draw_key
from stablenets.numerics.threads import map_in_threads
from stablenets.sums.laws import STABLE
from stablenets.sums.weight_tables import SizeTable, size_table
from stablenets.sums.weighted_sum import standard_weights

_GOLDEN = (math.sqrt(5) - 1) / 2
_MARGIN = 2.0  # in log u, past the jump that brings the smallest probe to size 1
_MOST_MULTIPLY_ADDS = 2**33  # in one block of draws
_MOST_WEIGHTS = 2**21


@dataclass(frozen=True)
class Effort:
    """The work of one layer."""

    draws: int  # exact draws of the layer before, at most
    points: int  # each of those gives itself and copies with a jump, this many in all
    atoms: int  # the points are thinned to this many


@dataclass
class Importance:
    """The average over a layer's units. It keeps the variance of log ψ along each probe."""

    probes: Probes
    effort: Effort
    seed: tuple[int, ...]
    variances: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.variances = np.zeros(len(self.probes))

    def __call__(self, law: AtomLaw, taps: int) -> Atoms:
        rng = np.random.default_rng([*self.seed, law.sums + 1])
        shares, log_totals = self.probes.shares(law.atoms, law.masses)
        if not shares.any():
            return law.applied(np.zeros((1, law.atoms[0].size))), np.ones(1)
        smallest = log_totals[np.isfinite(log_totals)].min() - math.log(law.atoms.shape[2])
        span = max(-smallest, 0) + _MARGIN * (1 + law.growth) / (1 - law.growth)
        jumps = _Jumps(law, shares.max(axis=1).astype(float), min(span, 600 * min(law.alpha, 1)))
        # With few atoms, draws cost so little that none needs to serve more than twice.
        affordable = self.effort.draws * max(self.effort.atoms // len(law.atoms), 1)
        copies = max(-(-self.effort.points // affordable), 2)
        values, masses = jumps.points(-(-self.effort.points // copies), copies, rng)

        shares, _ = self.probes.shares(values, masses)
        by_draw = shares.reshape(-1, copies, len(self.probes)).sum(axis=1)
        self.variances += len(by_draw) * by_draw.var(axis=0)
        kept, factors = thinned(shares, max(self.effort.atoms // min(taps, 4), 1), rng)
        return values[kept], masses[kept] * factors

    def lightened(self, law: AtomLaw, count: int) -> AtomLaw:
        """A stable law with about `count` atoms at most."""
        if len(law.atoms) <= count:
            return law
        rng = np.random.default_rng([*self.seed, law.sums, 1])
        kept, factors = thinned(self.probes.shares(law.atoms, law.masses)[0], count, rng)
        return replace(law, atoms=law.atoms[kept], masses=law.masses[kept] * factors, exact=False)


class _Jumps:
    """Atom j jumps with a chance in proportion to `highest[j]`, over `span` in log u below it."""

    def __init__(self, law: AtomLaw, highest: Floats, span: float) -> None:
        self._law, self._span = law, span
        self._terms = law.atoms.reshape(len(highest), -1) * law.masses[:, None] ** (1 / law.alpha)
        self._highest = highest.clip(1e-30, 0.9)
        self._table: SizeTable = size_table(law.alpha)
        self._least_sizes = self._table.sizes(np.log(self._highest))
        self._below = np.cumsum(self._highest)

    def points(self, draws: int, copies: int, rng: np.random.Generator) -> Atoms:
        """The unit at `draws` × `copies` points, and their masses. Each first copy has no jump."""
        order = rng.permutation(draws * (copies - 1)).reshape(draws, -1)
        owners = np.searchsorted(self._below, (order + rng.random()) / order.size * self._below[-1])
        depths = (self._span + 1) * ((order * _GOLDEN + rng.random()) % 1)
        # The last unit stands for all that lies deeper, in the plain law's proportions.
        depths = np.minimum(depths, self._span) - np.log1p(-(depths - self._span).clip(0, 1 - 1e-9))
        signs, key = rng.choice([-1.0, 1.0], order.shape), draw_key(rng)
        count = len(self._terms)
        step = min(_MOST_MULTIPLY_ADDS // self._terms.size, _MOST_WEIGHTS // count, 4096) or 1

        def block(start: int) -> Atoms:
            own, depth = owners[start : start + step], depths[start : start + step]
            weights = standard_weights(self._law.alpha, STABLE, (len(own), count), key, 0, start)
            replaced = np.take_along_axis(weights, own, axis=1)
            sizes = signs[start : start + step] * self._table.sizes(
                np.log(self._highest[own]) - depth
            )
            points = np.empty((len(own), copies, self._terms.shape[1]))
            with np.errstate(over="ignore"):
                points[:, 0] = weights @ self._terms
                points[:, 1:] = points[:, :1] + (sizes - replaced)[..., None] * self._terms[own]

            rows, columns = np.divmod(np.flatnonzero(np.abs(weights) > self._least_sizes), count)
            plain = np.bincount(rows, self._density(weights[rows, columns], columns), len(own))
            others = np.maximum(plain[:, None] - self._density(replaced, own), 0)
            densities = np.column_stack([plain, others + np.exp(depth.clip(max=self._span))])
            densities *= (copies - 1) / (self._below[-1] * (self._span + 1))
            values = self._law.applied(points.reshape(densities.size, -1))
            return values, 1 / (draws * (1 + densities.ravel()))

        values, masses = zip(*map_in_threads(block, range(0, draws, step)), strict=True)
        return np.concatenate(values), np.concatenate(masses)

    def _density(self, weights: Floats, atoms: np.ndarray) -> Floats:
        """highest / u for the weights within their atom's range, and 0 for the others."""
        depths = np.log(self._highest[atoms]) - self._table.log_tails(np.abs(weights))
        return np.exp(depths.clip(max=self._span)) * (depths > 0)

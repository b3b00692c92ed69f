"""The average over a layer's units: many points with jumps, thinned to a few atoms."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from stablenets.networks.limits.atoms import AtomLaw, Atoms
from stablenets.networks.limits.importance.jumps import Jumps
from stablenets.networks.limits.importance.masses import calibration, keeping_level, kept_atoms
from stablenets.networks.limits.importance.probes import Probes, largest_size
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads

_PILOT_POINTS = 4096
_THINNING_PART = 0.5  # of its variance on a probe, that is left on the pairs beside the probes


@dataclass(frozen=True)
class Effort:
    """The work of one layer."""

    draws: int  # exact draws of the layer before; more, if that has few atoms
    points: int  # each draw gives itself and copies with a jump, this many in all
    atoms: int  # the points are thinned to this many


class _Block(NamedTuple):
    """The points kept of some draws, and sums along the probes in units of the pilot's totals."""

    atoms: Floats
    masses: Floats
    totals: Floats
    squares: Floats  # of each draw's total
    thinning: Floats  # the variance that it added


@dataclass
class Importance:
    """An `Average`. It keeps the variance of log ψ along each probe, summed over the layers.

    A point is kept with a chance in proportion to its largest share in any probe. The masses of
    those kept are then adjusted to the totals that all the points gave.
    """

    probes: Probes
    effort: Effort
    seed: tuple[int, ...]
    variances: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.variances = np.zeros(len(self.probes))

    def __call__(self, law: AtomLaw, taps: int) -> Atoms:
        probes, effort = self.probes, self.effort
        rng = np.random.default_rng([*self.seed, law.sums + 1])
        logs = probes.log_exponents(law.atoms, law.masses)
        if not np.isfinite(logs).any():
            return law.applied(np.zeros((1, law.atoms[0].size))), np.ones(1)
        plain = logs[: probes.k + len(probes.pairs)]
        least = plain[np.isfinite(plain)].min() - math.log(law.atoms.shape[2])
        copies = max(
            -(-effort.points // (effort.draws * max(effort.atoms // len(law.atoms), 1))), 2
        )
        draws, largest = (
            -(-effort.points // copies),
            probes.largest_shares(law.atoms, law.masses, logs),
        )

        # A pilot of its own gives rough totals, by which the points are thinned as they are made.
        pilot_draws = min(max(_PILOT_POINTS // copies, 256), draws)
        pilot = Jumps(law, largest, least, pilot_draws, min(copies, 16), rng)
        values, masses = _joined(part for block in pilot.blocks for part in pilot.points(block))
        rough = np.where(np.isfinite(rough := probes.log_exponents(values, masses)), rough, np.nan)
        unit = largest_size(values)
        # Where the pilot saw nothing, a jump may still be seen: take the layer before as a guide.
        guide = np.where(
            np.isfinite(logs), np.minimum(logs, law.alpha * math.log(unit)) - 5, np.inf
        )
        rough = np.where(np.isnan(rough), guide, rough)
        inverses = np.exp((law.alpha * math.log(unit) - rough).clip(max=600))
        stretch = len(values) / (draws * copies)
        shares = probes.largest_shares(values, masses * stretch, rough)
        level = keeping_level(
            shares, min(max(effort.atoms // min(taps, 4), 1) * stretch, len(values))
        )
        jumps = Jumps(law, largest, least, draws, copies, rng)

        def sift(block: slice) -> _Block:
            offsets = np.random.default_rng([*self.seed, law.sums + 1, 2, block.start])
            kept, (totals, squares, thinning) = [], np.zeros((3, len(probes)))
            for values, masses in jumps.points(block):
                shares = probes.parts(values, masses, unit)
                shares *= inverses
                by_draw = shares.reshape(-1, copies, len(probes)).sum(axis=1).clip(max=1e100)
                totals += by_draw.sum(axis=0)
                squares += np.einsum("nq,nq->q", by_draw, by_draw)
                chances = np.minimum(shares.max(axis=1) / level, 1)
                own = kept_atoms(chances, offsets.random())
                kept.append((values[own], masses[own] / chances[own]))
                thinning += (
                    (1 - chances[own]) / chances[own] ** 2 @ shares[own].clip(max=1e100) ** 2
                )
            return _Block(*_joined(kept), totals, squares, thinning)

        blocks = map_in_threads(sift, jumps.blocks)
        values, masses = _joined(block[:2] for block in blocks)
        totals, squares, thinning = np.sum([block[2:] for block in blocks], axis=0)
        if not len(values):
            return law.applied(np.zeros((1, law.atoms[0].size))), np.zeros(1)
        found = probes.inverses(totals / np.maximum(inverses, 1e-300)) * inverses > 0
        thinning[: len(probes) if probes.complete else probes.k] = 0
        variances = squares + _THINNING_PART * thinning
        self.variances[found] += (variances[found] / totals[found] ** 2 - 1 / draws).clip(min=0)
        logs = np.full(len(probes), -np.inf)
        logs[found] = rough[found] + np.log(totals[found])
        return values, self._adjusted(values, masses, logs)

    def lightened(self, law: AtomLaw, count: int) -> AtomLaw:
        """A stable law with about `count` atoms at most."""
        if len(law.atoms) <= count:
            return law
        logs = self.probes.log_exponents(law.atoms, law.masses)
        largest = self.probes.largest_shares(law.atoms, law.masses, logs) + 1e-30
        chances = np.minimum(largest / keeping_level(largest, count), 1)
        kept = kept_atoms(chances, np.random.default_rng([*self.seed, law.sums, 1]).random())
        atoms, masses = law.atoms[kept], law.masses[kept] / chances[kept]
        return replace(law, atoms=atoms, masses=self._adjusted(atoms, masses, logs), exact=False)

    def _adjusted(self, atoms: Floats, masses: Floats, log_exponents: Floats) -> Floats:
        shares = self.probes.shares(atoms, masses, log_exponents)
        # A tight fit to some pairs would bias the others.
        slack = 1e-3 if self.probes.complete else 0.1
        return masses * calibration(shares, shares.any(axis=0).astype(float), slack)


def _joined(parts: Iterable[tuple[Floats, ...]]) -> Atoms:
    values, masses = zip(*parts, strict=True)
    return np.concatenate(values), np.concatenate(masses)

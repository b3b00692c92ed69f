"""One pass of importance sampling through a network, and how much work it should do."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stablenets.layers.layer import Indices, limit_through
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.atoms import MAX_ATOM_VALUES, AtomLaw
from stablenets.networks.limits.importance.masses import calibration
from stablenets.networks.limits.importance.probes import ALL_PAIRS_UP_TO, Probes
from stablenets.networks.limits.importance.thinning import Effort, Importance
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import one_blas_thread

_FIRST_POINTS = 1 << 16
_MOST_POINTS = 1 << 21
_FIRST_VALUES = 2**28  # points × (outputs or probes) in the first pass
_MOST_VALUES = 2**33
_MOST_ATOMS = 1 << 15
_MOST_ATOM_VALUES = 2**26
_MOST_MULTIPLY_ADDS = 2**40  # for the draws of a layer
_COPIES = 12  # points for each exact draw


@dataclass(frozen=True)
class Sampler:
    """Importance sampling of one network at some distinct inputs."""

    net: Architecture
    inputs: Floats
    seed: tuple[int, ...]
    probes: Probes
    positions: int  # the most that a layer has
    taps: int  # the most that a convolution has

    @classmethod
    @one_blas_thread()
    def of(
        cls, net: Architecture, inputs: Floats, seed: tuple[int, ...], pairs: Indices | None = None
    ) -> "Sampler":
        """For all pairs of the inputs, or only for `pairs`."""
        sums = net.check(inputs.shape[1:])
        foresight = len(sums) > 3 or pairs is not None or len(inputs) <= ALL_PAIRS_UP_TO
        if pairs is None:
            probes = Probes.among(net.alpha, inputs, foresight)
        else:
            probes = Probes.only(net.alpha, len(inputs), pairs, foresight)
        positions = max(math.prod(one.shape) for one in sums)
        taps = max((one.taps for one in sums[1:] if one.shape), default=1)
        return cls(net, inputs, seed, probes, positions, taps)

    def effort(self, growth: float = 1) -> Effort:
        """`growth` times the work of a first pass, within what is sensible."""
        k, complete = len(self.inputs), self.probes.complete
        values = max(k * self.positions, len(self.probes))
        first = min(_FIRST_POINTS, _FIRST_VALUES // values)
        points = int(min(first * growth, _MOST_VALUES // values, _MOST_POINTS))
        least = 4096 if self.positions > 1 else 1024
        # When every pair is a probe, thinning loses little, so the atoms grow slowly.
        atoms: float = max(least, 24 * self.probes.neighbours if complete else 8 * k)
        atoms *= np.clip(growth, 1, 4) ** 0.5 if complete else max(growth, 1)
        most = min(_MOST_ATOMS, _MOST_ATOM_VALUES // (k * self.positions))
        atoms = int(min(atoms, max(most, least, 1.25 * k)))  # more than k, for a law of full rank
        draws = min(points // _COPIES, _MOST_MULTIPLY_ADDS // (atoms * k * self.positions))
        return Effort(max(draws, min(atoms // 2, 6144)), max(points, atoms), atoms)

    def check_size(self, effort: Effort) -> None:
        """Refuse at once what would be refused after a layer's work."""
        count = effort.atoms * self.taps // min(self.taps, 4)
        if count * len(self.inputs) * self.positions > MAX_ATOM_VALUES:
            raise ValueError(
                f"the joint limit needs {count:,} atoms at {len(self.inputs):,} inputs × "
                f"{self.positions:,} positions, and {MAX_ATOM_VALUES:,} numbers is the most; "
                "ask about fewer inputs at a time"
            )

    def laws(
        self, effort: Effort, targets: Floats | None = None, attempt: int = 0
    ) -> Iterator[tuple[AtomLaw, Floats]]:
        """The law at each depth, and the standard error of its log scale along each probe.

        `targets` are log scales, as depths × (outputs, then pairs). Masses are adjusted to give
        those that are not NaN. The errors are those without that adjustment.
        """
        self.check_size(effort)
        net, k, pairs = self.net, len(self.inputs), len(self.probes.pairs)
        importance = Importance(self.probes, effort, (*self.seed, attempt))
        law = AtomLaw.of_inputs(net.alpha, net.arranged(self.inputs), importance)
        sums = net.check(self.inputs.shape[1:])
        for depth, block in enumerate(net.blocks):
            # The step for linear growth multiplies the atoms by twice the taps.
            spread = math.prod(2 * sums[n].taps for n in block.sums if sums[n].linear)
            with one_blas_thread():
                if depth:
                    law = importance.lightened(law, 3 * effort.atoms // min(spread, 12))
                law = limit_through(block.layers, law)
                if targets is not None and not law.exact:
                    law = self._calibrated(law, targets[depth])
            variances = importance.variances
            of_pairs = variances[k:].reshape(-1, pairs or 1).max(axis=0) if pairs else []
            yield law, np.sqrt(np.append(variances[:k], of_pairs)) / net.alpha

    def _calibrated(self, law: AtomLaw, targets: Floats) -> AtomLaw:
        probes = replace(self.probes, foresight=False)
        logs = probes.log_exponents(law.atoms, law.masses)
        aimed = np.isfinite(targets) & np.isfinite(logs)
        totals = np.ones(len(logs))
        totals[aimed] = np.exp((law.alpha * targets[aimed] - logs[aimed]).clip(-2, 2))
        held = aimed | ((np.arange(len(logs)) < self.probes.k) & np.isfinite(logs))
        if not aimed.any():
            return law
        shares = probes.shares(law.atoms, law.masses, np.where(held, logs, -np.inf))
        return replace(law, masses=law.masses * calibration(shares, totals * held))

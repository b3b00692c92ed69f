"""The average over a layer's units, by the paper's method, by Sobol points or by quadrature."""

from dataclasses import dataclass

import numpy as np

from stablenets.networks.limits.atoms import AtomLaw, Atoms
from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.networks.limits.quadrature.step import moment_by_quadrature
from stablenets.networks.limits.sobol import sobol_points


@dataclass(frozen=True)
class EqualMasses:
    """φ of independent draws ("mc", the paper's method) or of Sobol points ("qmc")."""

    method: str
    points: int
    seed: tuple[int, ...]

    def __call__(self, law: AtomLaw, taps: int) -> Atoms:
        rng, stable = np.random.default_rng([*self.seed, law.sums + 1]), law.stable()
        if self.method == "mc":
            draws = stable.sample(self.points, rng)
        else:
            draws = sobol_points(stable, self.points, rng)
        return law.applied(draws), np.full(self.points, 1 / self.points)


@dataclass(frozen=True)
class Quadrature:
    """For one or two inputs without positions. The error grows as `fineness` falls below 1."""

    fineness: float

    def __call__(self, law: AtomLaw, taps: int) -> Atoms:
        moment = Moment(law.alpha, law.applied, law.growth)
        # A user's activation may have kinks anywhere, and the Gaussian limit is meant to be exact.
        kinked = law.alpha == 2 and not all(getattr(step, "builtin", True) for step in law.maps)
        fineness = self.fineness * (4 if kinked and law.atoms.shape[1] == 2 else 1)
        return moment_by_quadrature(law.stable(), moment, fineness, scattered=law.exact)

"""Which atoms to keep, and the masses that then give wanted scales along the probes."""

import numpy as np
from scipy.optimize import minimize

from stablenets.layers.layer import Indices
from stablenets.networks.limits.importance.probes import Shares
from stablenets.numerics.arguments import Floats

_ITERATIONS = 30


def keeping_level(largest: Floats, count: float) -> float:
    """The level at which chances min(largest / level, 1) keep about `count` atoms."""
    level = largest.sum() / count + 1e-300
    for _ in range(8):  # an atom that is sure to stay needs one place, however large its share
        level = np.minimum(largest, level).sum() / count + 1e-300
    return float(level)


def kept_atoms(chances: Floats, offset: float) -> Indices:
    """A systematic sample with these chances, from one uniform number."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + offset), prepend=0))


def calibration(shares: Shares, totals: Floats, slack: float = 1e-3) -> Floats:
    """The factors of the masses, nearest 1 in relative entropy, that give the probes `totals`.

    With more `slack`, a probe may miss its total more cheaply beside a change of the masses.
    """
    largest = shares.max(axis=1).astype(float) + 1e-30

    def factors(multipliers: Floats) -> Floats:
        return np.exp((shares @ multipliers.astype(np.float32) / largest).clip(-30, 30))

    def dual(multipliers: Floats) -> tuple[float, Floats]:
        own = factors(multipliers)
        value = largest @ (own - 1) + multipliers @ (slack / 2 * multipliers - totals)
        return value, own.astype(np.float32) @ shares - totals + slack * multipliers

    options = {"maxiter": _ITERATIONS, "gtol": 3e-4, "ftol": 0}
    return factors(minimize(dual, 0 * totals, jac=True, method="L-BFGS-B", options=options).x)

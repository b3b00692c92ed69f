"""Fewer atoms, or other masses, that give wanted scales along the probes."""

import numpy as np
from scipy.optimize import minimize

from stablenets.layers.layer import Indices
from stablenets.networks.limits.importance.probes import Shares
from stablenets.numerics.arguments import Floats

_SLACK = 1e-3  # how cheaply a probe may miss its total, beside a change of its atoms' masses
_ITERATIONS = 40


def thinned(shares: Shares, count: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """About `count` of the atoms, and the factors of their masses that keep every probe's total.

    An atom is kept with a chance in proportion to its largest share in any probe.
    """
    if len(shares) <= count:
        return np.arange(len(shares)), np.ones(len(shares))
    largest = shares.max(axis=1).astype(float) + 1e-30
    level = largest.sum() / count
    for _ in range(8):  # an atom that is sure to stay needs one place, however large its share
        level = np.minimum(largest, level).sum() / count
    chances = np.minimum(largest / level, 1)
    kept = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + rng.random()), prepend=0))
    factors = 1 / chances[kept]
    reweighted = shares[kept] * factors[:, None].astype(np.float32)
    return kept, factors * calibration(reweighted, shares.any(axis=0).astype(float))


def calibration(shares: Shares, totals: Floats) -> Floats:
    """The factors of the masses, nearest 1 in relative entropy, that give the probes `totals`."""
    largest = shares.max(axis=1).astype(float) + 1e-30

    def factors(multipliers: Floats) -> Floats:
        return np.exp((shares @ multipliers.astype(np.float32) / largest).clip(-30, 30))

    def dual(multipliers: Floats) -> tuple[float, Floats]:
        own = factors(multipliers)
        value = largest @ (own - 1) + multipliers @ (_SLACK / 2 * multipliers - totals)
        return value, own.astype(np.float32) @ shares - totals + _SLACK * multipliers

    options = {"maxiter": _ITERATIONS, "gtol": 3e-4, "ftol": 0}
    return factors(minimize(dual, 0 * totals, jac=True, method="L-BFGS-B", options=options).x)

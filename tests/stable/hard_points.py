"""Random points in each region where the stable law is hard, and the error of a library there."""

import math

import mpmath as mp
import numpy as np
from stable.exact_law import by_zolotarev

from stablenets.stable.law import ppf


def _decades(rng, low, high):
    return 10 ** rng.uniform(low, high)


def _signed(rng, low, high):
    return rng.choice([-1, 1]) * _decades(rng, low, high)


def _beta(rng):
    nearly_one = rng.choice([-1, 1]) * (1 - _decades(rng, -15, -1))
    return rng.choice([0, _signed(rng, -12, -1), nearly_one, *rng.uniform(-1, 1, 3)])


def _light_tail(rng):
    alpha, beta = rng.choice([*rng.uniform(0.25, 2, 3), 1 + _signed(rng, -12, -2), 1]), 1.0
    convention = rng.choice(["S0", "S1"]) if alpha > 0.5 and abs(alpha - 1) > 0.01 else None
    convention = convention or ("S1" if alpha <= 0.5 else "S0")
    x = float(ppf(10 ** -_decades(rng, 0, 2.47), alpha, beta, parameterization=convention))
    sign = rng.choice([-1, 1])
    return sign * x, alpha, sign * beta, convention


def _near_one(rng):
    alpha, beta, x = 1 + _signed(rng, -15, -2), _beta(rng), _signed(rng, -2, 4)
    if rng.random() < 0.2 and beta != 0:
        return x, 1.0, beta, "S1"
    if rng.random() < 0.3:  # the bulk in S1, far from its origin
        return x - beta / math.tan(math.pi * (alpha - 1) / 2), alpha, beta, "S1"
    return x, alpha, beta, "S0"


def _either(rng):
    return rng.choice(["S0", "S1"])


# Each draws (x, α, β, parameterization).
REGIONS = {
    "centre, 0.01 < abs(x) < 10": lambda r: (
        _signed(r, -2, 1),
        r.uniform(0.25, 2),
        _beta(r),
        _either(r),
    ),
    "origin, 1e-20 < abs(x) < 0.01": lambda r: (
        _signed(r, -20, -2) if r.random() < 0.5 else _signed(r, -5, -2),
        r.uniform(0.25, 2),
        _beta(r),
        "S1",
    ),
    "tails, 10 < abs(x) < 1e12": lambda r: (
        _signed(r, 1, 12),
        r.uniform(0.25, 2),
        _beta(r),
        _either(r),
    ),
    "light tail, down to 1e-295": _light_tail,
    "α within 0.01 of 1": _near_one,
    "α within 0.01 of 2": lambda r: (
        _signed(r, -0.5, 1.7),
        2 - _decades(r, -15, -2),
        _beta(r),
        _either(r),
    ),
    "α from 0.1 to 0.25": lambda r: (_signed(r, -25, 14), r.uniform(0.1, 0.25), _beta(r), "S1"),
}


def hard_points(region, count, seed):
    """(x, α, β, parameterization), each with its exact pdf, cdf and sf."""
    rng = np.random.default_rng([seed, list(REGIONS).index(region)])
    for _ in range(count):
        x, alpha, beta, convention = REGIONS[region](rng)
        point = float(x), float(alpha), float(beta), str(convention)
        yield point, by_zolotarev(*point)


def relative_error(value, exact):
    return float(abs(mp.mpf(float(value)) / exact - 1)) if math.isfinite(value) else math.inf


def in_a_crowd(function, x, alpha, beta, convention):
    """The value at x when so many points lie around it that they are interpolated."""
    crowd = x * (1 + np.linspace(0, 1e-9, 1000))
    return function(crowd, alpha, beta, parameterization=convention)[0]

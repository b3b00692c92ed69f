"""How fast networks with Student and Pareto weights converge, beside those with stable ones.

Given the last hidden layer, the output is a sum of independent terms. Its characteristic function
is then a product of the weights' own, which is far less noisy than anything from the outputs.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import gamma, kv

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.studies.budgets import networks_for_units
from stablenets.experiments.studies.convergence import LIMIT_EXPONENTS, Yardstick, with_rates
from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.arguments import Floats
from stablenets.sums.laws import LEAST_TILED_ALPHA, WEIGHT_LAWS
from stablenets.sums.weight_tables import tail_matching_scale

_STEP = 2.0**-11
_LOGS = np.arange(-21, 12, _STEP)  # of |t|^α
_FASTEST = 200.0  # past this argument, a Pareto weight's function only swings about 0
_BATCH_UNITS = 2**19


def weight_cf(alpha: float, law: str) -> tuple[Floats, Floats]:
    """|t|^α on a logarithmic grid, and the characteristic function of a weight of scale 1 at t."""
    exponents = np.exp(_LOGS)
    t = tail_matching_scale(alpha, WEIGHT_LAWS.index(law)) * exponents ** (1 / alpha)
    if law == "stable":
        return exponents, np.exp(-exponents)
    if law == "student":
        z, order = np.sqrt(alpha) * t, alpha / 2
        return exponents, 2 * np.nan_to_num(kv(order, z)) * (z / 2) ** order / gamma(order)
    # 1 − cf = α t^α ∫ (1 − cos u) u^(−α) d log u, from t on.
    waves = np.where(t < _FASTEST, 2 * np.sin(t / 2) ** 2, 1) / t**alpha
    beyond = cumulative_trapezoid(waves[::-1], dx=_STEP / alpha, initial=0)[::-1]
    return exponents, 1 - alpha * t**alpha * (beyond + waves[-1] / alpha)


def conditional_cfs(networks: FiniteNetworks, count: int, t: float, sizes: Floats) -> Floats:
    """For one input, each network's characteristic function where |frequency / t|^α is `sizes`."""
    net, width = networks.architecture, networks.widths[0]
    if net.depth == 1:  # the first layer is always stable
        return np.exp(-np.outer(sizes, networks.exponents(range(count), [1], [t])))
    grid, cf = weight_cf(net.alpha, net.weights)
    slopes = (1 - cf) / grid  # nearly constant, so the nearest entry will do
    mass = net.term_mass(net.check(networks.inputs.shape[1:])[-1], width, first=False)

    def products(numbers: range) -> Iterator[Floats]:
        hidden = networks.outputs(numbers, [net.depth - 1], width)[0, :, :, 0]
        terms = mass * np.abs(t * net.sigma_w * net.activation.function(hidden)) ** net.alpha
        places = (np.log(terms.clip(1e-300, 1e300)) - _LOGS[0]) / _STEP
        for size in sizes:
            nearest = (places + (np.log(size) / _STEP + 0.5)).astype(np.intp)
            factors = 1 - np.minimum(size * terms, grid[-1]) * slopes.take(nearest, mode="clip")
            yield factors.prod(axis=1) * np.exp(-size * abs(t * net.sigma_b) ** net.alpha)

    step = max(_BATCH_UNITS // width, 1)
    batches = (range(count)[start : start + step] for start in range(0, count, step))
    return np.hstack([np.array(list(products(numbers))) for numbers in batches])


def weight_law_rows(
    setting: Setting, depths: Sequence[int], widths: Sequence[int], count: int
) -> Rows:
    """The distance of f(x) to the limit, which is the same for each law that exists at this α."""
    x, sizes = setting.pair()[:1], LIMIT_EXPONENTS[::2]
    network = setting.limiting_network(max(depths), weights="stable")
    limits = accurate_limits(network, x, depths, setting.rng("limit"))
    laws = WEIGHT_LAWS if LEAST_TILED_ALPHA <= setting.alpha < 2 else ["stable"]
    for depth, law in product(sorted(depths), laws):
        stick, rows = Yardstick.along(limits[depth], np.ones(1)), []
        assert stick  # one output is always resolved
        for width in sorted(widths):
            rng, drawn = setting.rng("weights", law, depth, width), networks_for_units(width, count)
            networks = FiniteNetworks(setting.network(depth, weights=law), x, width, rng)
            found = stick.distance(conditional_cfs(networks, drawn, stick.t[0], sizes), sizes)
            labels = {"alpha": setting.alpha, "depth": depth, "weights": law, "width": width}
            rows.append(labels | {"networks": drawn} | found)
        yield from with_rates(rows, "distance")

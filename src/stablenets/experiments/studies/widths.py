"""What finite width does: the distance to the limit, and the dependence between output units."""

from collections.abc import Sequence

import numpy as np

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.projections import PROJECTIONS, STUDIED
from stablenets.experiments.studies.budgets import DIRECT_WIDTH, networks_at
from stablenets.experiments.studies.convergence import UNRESOLVED, Yardstick, with_rates
from stablenets.experiments.studies.setting import Row, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.arguments import Floats

_NO_DEPENDENCE = dict.fromkeys(
    ["correlation", "noise", "direct_correlation", "direct_noise"], np.nan
)


def _dependence(networks: FiniteNetworks, width: int, t: Floats, exponents: Floats) -> Row:
    """The correlation of cos(t·f₁) and cos(t·f₂), for two output units of one network.

    Given the hidden layers they are independent, so it comes only from how ψ_n varies.
    """
    cf, net = np.exp(-exponents), networks.architecture
    variance = (1 + np.exp(-(2**net.alpha) * exponents).mean()) / 2
    squares = (cf - cf.mean()) ** 2 / max(variance - cf.mean() ** 2, 1e-300)
    direct = np.nan
    if width <= DIRECT_WIDTH:
        units = networks.outputs(range(len(cf)), [net.depth], units=2)[0]
        with np.errstate(invalid="ignore"):
            direct = np.corrcoef(np.cos((units * t).sum(axis=-1)).T)[0, 1]
    return {
        "correlation": squares.mean(),
        "noise": max(2 * squares.std() / np.sqrt(len(cf)), 1e-12),
        "direct_correlation": direct,
        "direct_noise": 2 / np.sqrt(len(cf)),
    }


def width_tables(
    setting: Setting, depths: Sequence[int], widths: Sequence[int], count: int
) -> tuple[list[Row], list[Row]]:
    """The rows of study_width and of study_independence, which come from the same networks."""
    depths, distances, dependences = setting.depths(depths), [], []
    own = getattr(setting.network(1).activation, "name", "as in the layers")
    cases: list[tuple[str, str, Row]] = [(own, name, {}) for name in STUDIED]
    if own != "relu" and not setting.has_layers:
        cases.append(("relu", "first", {"activation": "relu", "log_scaling": True}))
    for activation, projection, changes in cases:
        k = PROJECTIONS[projection].inputs
        x, rng = setting.pair()[:k], setting.rng("limit")
        limits = accurate_limits(setting.limiting_network(max(depths), **changes), x, depths, rng)
        for depth in sorted(depths):
            labels: Row = {"activation": activation, "projection": projection, "depth": depth}
            stick = Yardstick.along(limits[depth], PROJECTIONS[projection].direction(k))
            costly = setting.has_layers or (depth > 2 and k > 1)
            distance_rows, dependence_rows = [], []
            for width in sorted(widths):
                drawn = networks_at(width, count, costly)
                distance, dependence = UNRESOLVED, _NO_DEPENDENCE
                if stick:
                    rng = setting.rng("widths", *labels.values(), width)
                    networks = FiniteNetworks(setting.network(depth, **changes), x, width, rng)
                    exponents = networks.exponents(range(drawn), [depth], stick.t)[0]
                    distance = stick.compare(exponents)
                    if not changes:
                        dependence = _dependence(networks, width, stick.t, exponents)
                row = {"alpha": setting.alpha, **labels, "width": width, "networks": drawn}
                distance_rows.append(row | distance)
                dependence_rows.append(row | dependence)
            distances += with_rates(distance_rows, "distance")
            dependences += [] if changes else with_rates(dependence_rows, "correlation")
    return distances, dependences

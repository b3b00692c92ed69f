"""What finite width does: the distance to the limit, and the dependence between output units.

Both come from each network's own exponent ψ_n, since exp(−ψ_n) is the characteristic function of
its outputs given its hidden layers. That is far less noisy than the outputs themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from stablenets.experiments.studies.setting import DIRECTIONS, Rows, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats

_FREQUENCIES = np.geomspace(0.03, 30, 40)  # multiples of the exponents
_FULL_WIDTH = 160  # wider deep networks cost so much that fewer are drawn
_DIRECT_WIDTH = 64  # up to here, dependence is also measured on pairs of output units
_FITTED_WIDTHS = 4


@dataclass(frozen=True)
class _Batch:
    """Networks of one width and depth, seen along t, where the limit's exponent is 1 or 0."""

    networks: FiniteNetworks
    numbers: range
    t: Floats
    limit_exponent: float
    limit_error: float

    def exponents(self) -> Floats:
        return self.networks.exponents(self.numbers, [self.networks.architecture.depth], self.t)[0]


def _curves(
    setting: Setting,
    cases: Sequence[tuple[str, str]],
    depths: Sequence[int],
    widths: Sequence[int],
    count: int,
) -> Iterator[tuple[dict[str, Any], list[_Batch]]]:
    """For each activation, projection and depth: its labels, and a batch for each width."""
    for activation, projection in cases:
        t = DIRECTIONS[projection]
        x = setting.pair()[: len(t)]
        limits = limit_layers(setting.network(max(depths), activation=activation), x)
        for depth in depths:
            labels = {"activation": activation, "projection": projection, "depth": depth}
            scale = float(limits[depth - 1].scale(t))
            unit = scale or 1.0  # equal inputs have no difference
            error = setting.alpha * float(limits[depth - 1].scale_error(t)) / unit
            architecture, batches = setting.network(depth, activation=activation), []
            for width in sorted(widths):
                share = min(1, (_FULL_WIDTH / width) ** 2) if depth > 2 and len(t) > 1 else 1
                rng = setting.rng("widths", *labels.values(), width)  # type: ignore[arg-type]
                numbers = range(max(round(count * share), min(count, 100)))
                networks = FiniteNetworks(architecture, x, width, rng)
                batches.append(_Batch(networks, numbers, t / unit, scale / unit, error))
            yield {"alpha": setting.alpha, **labels}, batches


def _fitted_rates(rows: list[dict[str, Any]], column: str) -> dict[str, float]:
    """The powers of n, and of log n, over the widest networks that stand clear of the noise."""
    clear = list(takewhile(lambda row: row[column] > 2 * row["noise"], rows))
    clear = [row for row in clear if row["width"] > 1][-_FITTED_WIDTHS:]
    if len(clear) < 3:
        return {"rate": np.nan, "log_rate": np.nan}
    widths, values = (np.log([row[name] for row in clear]) for name in ("width", column))
    return {
        "rate": np.polyfit(widths, values, 1)[0],
        "log_rate": np.polyfit(np.log(widths), values, 1)[0],
    }


def _distance(batch: _Batch) -> dict[str, Any]:
    exponents = batch.exponents()
    moments = np.array(
        [(cf.mean(), cf.std()) for cf in (np.exp(-size * exponents) for size in _FREQUENCIES)]
    )
    # Two standard errors, and what the limit's own error can add.
    noise = 2 * moments[:, 1].max() / np.sqrt(len(exponents)) + batch.limit_error / np.e
    distance = np.abs(moments[:, 0] - np.exp(-_FREQUENCIES * batch.limit_exponent)).max()
    return {"distance": distance, "noise": max(noise, 1e-12)}


def _dependence(batch: _Batch) -> dict[str, Any]:
    """The correlation of cos(t·f₁) and cos(t·f₂), which are independent given the hidden layers."""
    exponents, networks = batch.exponents(), batch.networks
    cf = np.exp(-exponents)
    variance = (1 + np.exp(-(2**networks.architecture.alpha) * exponents).mean()) / 2
    squares = (cf - cf.mean()) ** 2 / max(variance - cf.mean() ** 2, 1e-300)
    direct = np.nan
    if networks.width <= _DIRECT_WIDTH:
        units = networks.outputs(batch.numbers, [networks.architecture.depth], units=2)[0]
        with np.errstate(invalid="ignore"):
            direct = np.corrcoef(np.cos((units * batch.t).sum(axis=-1)).T)[0, 1]
    return {
        "correlation": squares.mean(),
        "noise": max(2 * squares.std() / np.sqrt(len(cf)), 1e-12),
        "direct_correlation": direct,
        "direct_noise": 2 / np.sqrt(len(cf)),
    }


def _rows(curves: Iterator[Any], measure: Any, column: str) -> Rows:
    for labels, batches in curves:
        rows = [
            {**labels, "width": one.networks.width, "networks": len(one.numbers), **measure(one)}
            for one in batches
        ]
        rates = _fitted_rates(rows, column)
        yield from (row | rates for row in rows)


def width_rows(setting: Setting, depths: Sequence[int], widths: Sequence[int], count: int) -> Rows:
    """The largest gap between the characteristic functions of the network and of its limit."""
    own = setting.architecture["activation"]
    cases = list(dict.fromkeys([(own, "first"), (own, "difference"), ("relu", "first")]))
    return _rows(_curves(setting, cases, depths, widths, count), _distance, "distance")


def independence_rows(
    setting: Setting, depths: Sequence[int], widths: Sequence[int], count: int
) -> Rows:
    cases = [(setting.architecture["activation"], projection) for projection in DIRECTIONS]
    return _rows(_curves(setting, cases, depths, widths, count), _dependence, "correlation")

"""The distance from finite networks to their limit, and the rate at which it falls.

Given its hidden layers, a network with a stable last layer has the characteristic function
exp(−ψ_n). The mean of that over networks is far less noisy than anything from their outputs.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from stablenets.experiments.projections import is_resolved
from stablenets.experiments.studies.setting import Row
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

LIMIT_EXPONENTS = np.geomspace(0.03, 30, 40)  # where the characteristic functions are compared

_FITTED_WIDTHS = 4
_LEAST_NOISE = 1e-12


@dataclass(frozen=True)
class Yardstick:
    """A direction t along which the limit's exponent is 1, or 0 if the limit is zero there."""

    alpha: float
    t: Floats
    exponent: float
    error: float  # of the exponent, from the limit's method and from rounding

    @classmethod
    def along(cls, limit: SpectralMeasure, t: Floats) -> "Yardstick | None":
        """None if the outputs agree so closely that t sees only their rounding."""
        scale, outputs = float(limit.scale(t)), limit.scale(np.eye(len(t)))
        if not is_resolved(scale, outputs, t):
            return None
        unit, error = scale or 1.0, limit.alpha * float(limit.scale_error(t))
        rounding = (np.finfo(float).eps * outputs.max() / unit) ** min(limit.alpha, 1)
        return cls(limit.alpha, t / unit, scale / unit, error / unit + rounding * (len(t) > 1))

    def distance(self, functions: Iterable[Floats], sizes: Floats = LIMIT_EXPONENTS) -> Row:
        """The largest gap to the limit, from each network's characteristic function at `sizes`."""
        means, errors = np.array([(cf.mean(), cf.std() / len(cf) ** 0.5) for cf in functions]).T
        # Two standard errors, and what the limit's own error can add.
        noise = max(2 * errors.max() + self.error / np.e, _LEAST_NOISE)
        return {"distance": np.abs(means - np.exp(-sizes * self.exponent)).max(), "noise": noise}

    def compare(self, exponents: Floats) -> Row:
        """The distance, and quantiles of the networks' own scales over the limit's."""
        ratios = np.quantile(exponents, [0.1, 0.5, 0.9]) ** (1 / self.alpha)
        spread = dict(zip(("ratio_low", "ratio", "ratio_high"), ratios, strict=True))
        return self.distance(np.exp(-size * exponents) for size in LIMIT_EXPONENTS) | spread


UNRESOLVED = dict.fromkeys(["distance", "noise", "ratio_low", "ratio", "ratio_high"], np.nan)


def with_rates(rows: list[Row], column: str, size: str = "width") -> list[Row]:
    """Add the powers of n, and of log n, over the widest networks that stand clear of the noise."""
    clear = list(takewhile(lambda row: row[column] > 2 * row["noise"], rows))
    clear = [row for row in clear if row[size] > 1][-_FITTED_WIDTHS:]
    rates = {"rate": np.nan, "log_rate": np.nan}
    if len(clear) >= 3:
        widths, values = (np.log([row[name] for row in clear]) for name in (size, column))
        rates["rate"] = np.polyfit(widths, values, 1)[0]
        rates["log_rate"] = np.polyfit(np.log(widths), values, 1)[0]
    return [row | rates for row in rows]

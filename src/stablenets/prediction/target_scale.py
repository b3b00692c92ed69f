"""The scale on which the regressor sees its targets."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.prediction.sampling.estimator_chains import RegressionChain, chance_of_tie
from stablenets.prediction.sampling.hamiltonian import Rows
from stablenets.prediction.scaling import FARTHEST, Standardiser

_BENDS = 0.0, 1.3, 2.6
_SKEWED = 0.5  # the least skewness, which must also be twice its standard error
_MOST_TIES = 0.03
_TRIAL_ROWS, _TRIAL_SWEEPS = 1_000, 12
_LEAST_GAIN = 0.05  # in the log likelihood of a row


class TargetScale:
    """An increasing map from the targets to standardised values.

    Over the bulk of the targets it is a shifted logarithm, whose slope falls by the factor
    exp(`bend`). Beyond them it goes on straight, so that no prediction grows exponentially.
    """

    def __init__(self, y: Floats, bend: float) -> None:
        self.bend, self._first = bend, Standardiser.of(y)
        self._low, high = np.quantile(self._first(y), [0.01, 0.99])
        self._width = max(high - self._low, 1.0)
        self._second = Standardiser.of(self._bent(self._first(y))[0])

    def _bent(self, standard: Floats) -> tuple[Floats, Floats]:
        """The values and the slopes."""
        if self.bend == 0:
            return standard, np.ones_like(standard)
        share, rise = (standard - self._low) / self._width, math.expm1(self.bend)
        inside = share.clip(0, 1)
        slopes = rise / self.bend / (1 + rise * inside)
        return np.log1p(rise * inside) / self.bend + slopes * (share - inside), slopes / self._width

    def forward(self, y: Floats) -> tuple[Floats, Floats]:
        """The standardised values, and the logarithms of the map's slope."""
        with np.errstate(over="ignore"):
            standard = ((y - self._first.centre) / self._first.scale).clip(-1e140, 1e140)
        values, slopes = self._bent(standard)
        logs = np.log(slopes / self._second.scale) - np.log(self._first.scale)
        return (values - self._second.centre) / self._second.scale, logs

    def for_fitting(self, y: Floats) -> Floats:
        return self.forward(y)[0].clip(-FARTHEST, FARTHEST)

    def back(self, values: Floats) -> Floats:
        """The targets that have these standardised values."""
        standard = self._second.centre + self._second.scale * values
        if self.bend != 0:
            inside = standard.clip(0, 1)
            rises = np.expm1(self.bend * inside)
            shares = (rises + self.bend * (1 + rises) * (standard - inside)) / math.expm1(self.bend)
            standard = self._low + self._width * shares
        return self._first.centre + self._first.scale * standard


def _skewness(scale: TargetScale, y: Floats) -> float:
    standard = scale.for_fitting(y)
    return float(np.mean(standard.clip(*np.quantile(standard, [0.01, 0.99])) ** 3))


def best_scale(
    inputs: Floats, y: Floats, alpha: float, units: int, rng: np.random.Generator
) -> TargetScale:
    """The scale bends as far as that lessens the skewness and raises a short fit's likelihood.

    Targets that often tie keep their scale, since squeezing the others would pass for a better fit.
    """
    best, most = TargetScale(y, 0), -math.inf
    skew = _skewness(best, y)
    if abs(skew) < max(_SKEWED, 2 * math.sqrt(6 / len(y))) or chance_of_tie(y) > _MOST_TIES:
        return best
    some = rng.permutation(len(y))[:_TRIAL_ROWS]
    rows = Rows(inputs[some])
    for bend in _BENDS:
        scale = TargetScale(y, math.copysign(bend, skew))
        if abs(_skewness(scale, y)) > abs(_skewness(best, y)):
            break
        chain = RegressionChain(rows, scale.for_fitting(y[some]), alpha, units, rng)
        for _ in range(_TRIAL_SWEEPS):
            chain.sweep(0.0)
        likelihood = scale.forward(y[some])[1].mean() - 0.5 * math.log(chain.variances[0])
        if likelihood < most + _LEAST_GAIN:
            break
        best, most = scale, likelihood
    return best

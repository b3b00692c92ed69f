"""The chains of the regressor and of the classifier."""

import math
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.prediction.noise import FREEDOM, OUTLIER_SCALE, log_densities
from stablenets.prediction.sampling.collapsed import CollapsedSampler
from stablenets.prediction.sampling.hamiltonian import (
    GAUSSIAN,
    LOG_SCALE,
    SOFTMAX,
    Likelihood,
    Rows,
)
from stablenets.prediction.sampling.learned_series import OFFSET_SPREAD, Series

_NOISE_UNITS = 8
_NOISE_LEAPS, _FUNCTION_LEAPS, _CLASS_LEAPS = 10, 16, 28  # steps in a Hamiltonian move
_LEAST_VARIANCE = 1e-8
_OUTLIER_PRIOR = 0.1, 100.0  # a beta law, of mean 0.001
_PLAIN_FREEDOM, _PLAIN_SHARE = 100, 1e-7
MANY_INPUTS = 16  # from here on, moves of one weight at a time are too slow alone


def _adaptation(warmth: float) -> float:
    return 0.0 if warmth == 1 else 0.5 - 0.4 * warmth


def chance_of_tie(targets: Floats) -> float:
    counts = np.unique(targets, return_counts=True)[1]
    return float(counts @ (counts - 1) / len(targets) ** 2)


def _floor(targets: Floats) -> float:
    """The least share of the common variance that a row's noise keeps.

    Where targets often tie, as counts do, narrow noise would fit the commonest value alone.
    """
    return float(np.clip(10 * chance_of_tie(targets) ** 2, 0.01, 1))


class RegressionChain:
    """One series gives the function, and a short second one the log scale of the noise.

    For two thirds of the warm-up the noise is plain: it has one scale and light tails, and only
    gross outliers count as such. Otherwise it would explain away the rows that are hard to fit
    before the function had learned them. The scale reached by then also sets a floor.
    """

    def __init__(
        self,
        rows: Rows,
        targets: Floats,
        alpha: float,
        units: int,
        rng: np.random.Generator,
        sharpness: float = 0.0,
    ) -> None:
        self.rows, self.targets, self.rng = rows, targets, rng
        self.function = Series(alpha, 1, units, len(rows.inputs), 1.0, rng, sharpness)
        self.log_scale = Series(alpha, 1, _NOISE_UNITS, len(rows.inputs), 0.3, rng)
        self.ordinary = rows.pad(np.ones(rows.count))  # zero for the outliers
        self.sampler = CollapsedSampler(rows.inputs, rows.pad(targets), units, self.ordinary[None])
        self.sampler.variances[-1] = OFFSET_SPREAD**2
        self.least_variance, self.floor = _LEAST_VARIANCE, _floor(targets)
        self._draw_precisions(targets**2, np.ones(rows.count), _PLAIN_FREEDOM, _PLAIN_SHARE)

    def sweep(self, warmth: float) -> None:
        count = self.rows.count
        squares = (self.targets - self._move_function(warmth)[:count]) ** 2
        if warmth < 2 / 3:
            variance = self._common_variance(squares)
            self.log_scale.offsets[0] = 0.5 * math.log(variance)
            self.least_variance = max(self.floor * variance, _LEAST_VARIANCE)
            self._draw_precisions(squares, np.full(count, variance), _PLAIN_FREEDOM, _PLAIN_SHARE)
        else:
            likelihood = Likelihood(
                LOG_SCALE,
                self.rows.pad(squares[None]),
                self.ordinary,
                float(FREEDOM),
                self.least_variance,
            )
            logs = self.log_scale.glide(
                self.rows.blocks, likelihood, _NOISE_LEAPS, _adaptation(warmth)
            )
            self.log_scale.update_scales()
            variances = np.exp(2 * np.minimum(logs[0, :count], 300)) + self.least_variance
            self._draw_precisions(squares, variances, FREEDOM, self.outlier_share)

    def _move_function(self, warmth: float) -> Floats:
        function, sampler = self.function, self.sampler
        sampler.variances[:-1] = function.variances()
        sampler.outputs[:-1], sampler.outputs[-1:] = function.outputs, function.offsets
        fitted = sampler.sweep(
            function.weights,
            np.exp(function.log_scales),
            function.arrivals,
            function.variance_parts(),
            function.prior,
            self.rng,
        )
        function.outputs[:], function.offsets[:] = sampler.outputs[:-1], sampler.outputs[-1]
        if len(self.rows.inputs) > MANY_INPUTS:
            likelihood = Likelihood(GAUSSIAN, sampler.targets[None], sampler.precisions)
            fitted = function.glide(
                self.rows.blocks, likelihood, _FUNCTION_LEAPS, _adaptation(warmth)
            )[0]
        function.update_scales()
        return fitted

    def _common_variance(self, squares: Floats) -> float:
        ordinary = self.ordinary[: len(squares)]
        weights = ordinary * self.sampler.precisions[: len(squares)] * self.variances
        variance = (weights @ squares + self.variances[0]) / self.rng.chisquare(ordinary.sum() + 1)
        return float(np.clip(variance, _LEAST_VARIANCE, 1.0))

    def _draw_precisions(
        self, squares: Floats, variances: Floats, freedom: int, share: float
    ) -> None:
        """Draw which rows are outliers, and the precisions given which the noise is normal."""
        rng, count = self.rng, len(squares)
        ordinary, outlying = log_densities(squares, variances, share, freedom)
        outliers = outlying - ordinary > rng.logistic(size=count)
        found = int(outliers.sum())
        precisions = rng.chisquare(freedom + 1, count) / (freedom * variances + squares)
        precisions[outliers] = rng.chisquare(2, found) / (OUTLIER_SCALE**2 + squares[outliers])
        self.sampler.precisions[:count], self.ordinary[:count] = precisions, ~outliers
        share = rng.beta(_OUTLIER_PRIOR[0] + found, _OUTLIER_PRIOR[1] + count - found)
        self.outlier_share, self.variances = max(share, 1e-300), variances

    def snapshot(self) -> tuple[Any, ...]:
        return (
            *self.function.snapshot(),
            *self.log_scale.snapshot(),
            self.least_variance,
            self.outlier_share,
        )


class ClassificationChain:
    """One series for each class, whose softmax gives the probabilities."""

    def __init__(
        self, rows: Rows, one_hot: Floats, alpha: float, units: int, rng: np.random.Generator
    ) -> None:
        self.rows = rows
        self.logits = Series(alpha, len(one_hot), units, len(rows.inputs), 5.0, rng)
        self.likelihood = Likelihood(SOFTMAX, rows.pad(one_hot), rows.pad(np.ones(rows.count)))

    def sweep(self, warmth: float) -> None:
        self.logits.glide(self.rows.blocks, self.likelihood, _CLASS_LEAPS, _adaptation(warmth))
        self.logits.update_scales()

    def snapshot(self) -> tuple[Any, ...]:
        return self.logits.snapshot()

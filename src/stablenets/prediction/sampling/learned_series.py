"""The estimators' prior: series of tanh units whose scales are learned."""

import math

import numpy as np

from stablenets import stable
from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.prediction.sampling.hamiltonian import Likelihood, Priors, leapfrog, log_posterior
from stablenets.prediction.sampling.row_loops import WORK_PER_CALL, Singles
from stablenets.prediction.sampling.weight_prior import log_density, weight_prior

_AMPLITUDE_SPREAD = 1.5  # the prior standard deviations of logarithms
_COMMON_SPREAD = 1.5
OFFSET_SPREAD = 5.0


@compiled
def _update_scales(
    weights: Floats,
    log_scales: Floats,
    centres: Floats,
    spreads: Floats,
    table: Floats,
    rng: np.random.Generator,
) -> None:
    """A Metropolis step for each input's scale, given its weights."""
    units = len(weights)
    for place in range(len(log_scales)):
        old = log_scales[place]
        new = old + 3 / math.sqrt(units) * rng.standard_normal()
        gain = ((old - centres[place]) ** 2 - (new - centres[place]) ** 2) / (
            2 * spreads[place] ** 2
        )
        gain += units * (old - new)
        before, after = math.exp(-old), math.exp(-new)
        for weight in weights[:, place]:
            gain += log_density(table, weight * after) - log_density(table, weight * before)
        if gain > -rng.standard_exponential():
            log_scales[place] = new


@compiled
def _update_sizes(
    outputs: Floats,
    arrivals: Floats,
    log_amplitude: float,
    centre: float,
    alpha: float,
    rng: np.random.Generator,
) -> float:
    """Metropolis steps for the arrivals and the log amplitude, given the output weights."""
    squares = 0.0
    for unit in range(len(outputs)):
        square = outputs[unit] ** 2 * math.exp(-2 * log_amplitude)
        variance = (1 - alpha / 2) * arrivals[unit] ** (-2 / alpha) + alpha / 2
        for _ in range(2):
            step = alpha * rng.standard_normal()
            arrival = arrivals[unit] * math.exp(step)
            if arrival < 1:
                new = (1 - alpha / 2) * arrival ** (-2 / alpha) + alpha / 2
                gain = step + 0.5 * (math.log(variance / new) + square / variance - square / new)
                if gain > -rng.standard_exponential():
                    arrivals[unit], variance = arrival, new
        squares += square / variance
    for _ in range(4):
        step = 1.5 / math.sqrt(len(outputs)) * rng.standard_normal()
        gain = -len(outputs) * step - 0.5 * squares * math.expm1(-2 * step)
        gain -= step * (log_amplitude - centre + step / 2) / _AMPLITUDE_SPREAD**2
        if gain > -rng.standard_exponential():
            log_amplitude, squares = log_amplitude + step, squares * math.exp(-2 * step)
    return log_amplitude


class Series:
    """`count` outputs, each an offset plus the `units` largest terms of the limit's series.

    A term's output weight is Gaussian. Its variance is its own, which follows from its arrival,
    plus an equal share of the variance of the terms that are left out. The hidden weights of one
    input share a scale. The log scales are normal, with a centre and a spread that are learned.
    `size` is the outputs' likely size, and the last of the `inputs` is the constant 1. The log
    scales start `sharpness` above their prior's centre.
    """

    def __init__(
        self,
        alpha: float,
        count: int,
        units: int,
        inputs: int,
        size: float,
        rng: np.random.Generator,
        sharpness: float = 0.0,
    ) -> None:
        self.prior, self.rng = weight_prior(alpha), rng
        self.common_centre = -math.log(max(inputs - 1, 1)) / max(alpha, 1)
        self.amplitude_centre = math.log(size) - math.log(units) / alpha
        self.common, self.spread = self.common_centre + sharpness, 1.0
        self.log_amplitude = self.amplitude_centre
        self.log_scales = np.append(np.full(inputs - 1, self.common), 0.0)
        draws = stable.rvs(alpha, size=(count * units, inputs), rng=rng)
        self.weights = np.clip(draws, -10, 10) * np.exp(self.log_scales)
        self.arrivals = rng.uniform(0.1, 1, count * units)
        self.outputs = 0.1 * rng.standard_normal(count * units) * np.sqrt(self.variances())
        self.offsets = np.zeros(count)
        self.log_step = math.log(0.05)

    def variance_parts(self) -> tuple[float, float]:
        """An output weight's variance is the first × arrival^(−2/α) + the second."""
        variance, share = math.exp(2 * self.log_amplitude), self.prior.alpha / 2
        return variance * (1 - share), variance * share

    def variances(self) -> Floats:
        own, shared = self.variance_parts()
        return own * self.arrivals ** (-2 / self.prior.alpha) + shared

    def snapshot(self) -> tuple[Singles, Floats, Floats]:
        """Copies of the hidden weights, of the output weights by output, and of the offsets."""
        outputs = self.outputs.reshape(len(self.offsets), -1)
        return self.weights.astype(np.float32), outputs.copy(), self.offsets.copy()

    def _scale_priors(self) -> tuple[Floats, Floats]:
        centres, spreads = np.full((2, len(self.log_scales)), [[self.common], [self.spread]])
        centres[-1], spreads[-1] = 0.0, 1.0
        return centres, spreads

    def update_scales(self) -> None:
        """Move the arrivals, the amplitude and the inputs' scales, given all weights."""
        rng = self.rng
        self.log_amplitude = _update_sizes(
            self.outputs,
            self.arrivals,
            self.log_amplitude,
            self.amplitude_centre,
            self.prior.alpha,
            rng,
        )
        _update_scales(self.weights, self.log_scales, *self._scale_priors(), self.prior.table, rng)
        logs = self.log_scales[:-1]
        precision = len(logs) / self.spread**2 + _COMMON_SPREAD**-2
        mean = (logs.sum() / self.spread**2 + self.common_centre / _COMMON_SPREAD**2) / precision
        self.common = mean + rng.standard_normal() / math.sqrt(precision)
        # The squared spread's prior is an inverse gamma, as from three earlier inputs of spread 1.
        self.spread = math.sqrt(
            (3 + ((logs - self.common) ** 2).sum()) / rng.chisquare(3 + len(logs))
        )

    def glide(
        self, blocks: Singles, likelihood: Likelihood, leaps: int, adaptation: float
    ) -> Floats:
        """One Hamiltonian move, which returns the outputs at the rows.

        The step size moves by `adaptation` towards an acceptance rate of 70%.
        """
        rng, (units, inputs), count = self.rng, self.weights.shape, len(self.offsets)
        deviations = np.sqrt(self.variances())
        sizes = deviations / math.exp(self.log_amplitude)
        centres, spreads = self._scale_priors()
        priors = Priors(
            self.prior.table,
            sizes,
            np.concatenate([np.zeros(count), centres, [self.amplitude_centre]]),
            np.concatenate([np.full(count, OFFSET_SPREAD), spreads, [_AMPLITUDE_SPREAD]]),
        )
        hidden = np.arcsinh(self.weights / np.exp(self.log_scales)).ravel()
        position = np.concatenate(
            [hidden, self.outputs / deviations, self.offsets, self.log_scales, [self.log_amplitude]]
        )
        # Large units are held tightly by the data, and so is whatever moves all units at once.
        unit_steps = 1 / np.sqrt(1 + (sizes / 3) ** 2)
        steps = np.concatenate(
            [
                np.repeat(unit_steps, inputs),
                unit_steps,
                np.full(count, 0.4),
                np.full(inputs + 1, 0.2),
            ]
        )
        steps *= math.exp(self.log_step + 0.4 * rng.standard_normal())
        gradient, momentum = np.empty_like(position), rng.standard_normal(len(position))
        fitted, new_fitted = np.empty((2, *likelihood.targets.shape))
        start = log_posterior(position, blocks, likelihood, priors, gradient, fitted)
        start -= 0.5 * momentum @ momentum
        at_once = max(1, WORK_PER_CALL // (units * blocks.size))
        for done in range(0, leaps, at_once):
            end = leapfrog(
                position,
                momentum,
                gradient,
                steps,
                min(at_once, leaps - done),
                blocks,
                likelihood,
                priors,
                new_fitted,
            )
        with np.errstate(over="ignore", invalid="ignore"):
            gain = end - 0.5 * momentum @ momentum - start
        chance = math.exp(min(gain, 0)) if math.isfinite(gain) else 0.0
        self.log_step += adaptation * (chance - 0.7)
        if rng.random() >= chance:
            return fitted
        hidden, standard, self.offsets, self.log_scales, (self.log_amplitude,) = np.split(
            position, np.cumsum([units * inputs, units, count, inputs])
        )
        self.weights = np.sinh(hidden).reshape(units, inputs) * np.exp(self.log_scales)
        self.outputs = standard * sizes * math.exp(self.log_amplitude)
        return new_fitted

"""The baseline: the same network at α = 2 with erf, which is a Gaussian process in closed form.

Its scales, one for each feature, and its noise maximise the marginal likelihood.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import norm

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.threads import one_blas_thread
from stablenets.prediction.scaling import Features, Standardiser

# Its cost is cubic in the rows, so it takes a random subset of a larger table.
TUNING_ROWS = 1_000
FITTING_ROWS = 4_000


def _directions(inputs: Floats, log_scales: Floats) -> Floats:
    scaled = inputs * np.exp(log_scales)
    return scaled / np.sqrt(0.5 + (scaled**2).sum(axis=1, keepdims=True))


def erf_kernel(first: Floats, second: Floats, log_scales: Floats) -> Floats:
    """E erf(w·x) erf(w·x′), for normal weights with standard deviations exp(`log_scales`)."""
    cosines = _directions(first, log_scales) @ _directions(second, log_scales).T
    return 2 / math.pi * np.arcsin(cosines.clip(-1, 1))


def _factor(kernel: Floats, signal: float, noise: float) -> Floats:
    return cholesky(signal * kernel + 1 + noise * np.eye(len(kernel)), lower=True)


def _inverse(factor: Floats) -> Floats:
    lower = dpotri(factor, lower=True)[0]
    return lower + np.tril(lower, -1).T


def loss(logs: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """Minus the log evidence and its gradient, in the log scales, signal and noise variance."""
    (signal, noise), outputs = np.exp(logs[-2:]), targets.shape[1]
    kernel, directions = erf_kernel(inputs, inputs, logs[:-2]), _directions(inputs, logs[:-2])
    factor = _factor(kernel, signal, noise)
    weights = cho_solve((factor, True), targets)
    by_covariance = 0.5 * (outputs * _inverse(factor) - weights @ weights.T)
    slopes = 2 / math.pi * signal / np.cos(math.pi / 2 * kernel)
    pulls = 2 * (by_covariance * slopes) @ directions * directions
    by_scale = pulls.sum(axis=0) - pulls.sum(axis=1) @ directions**2
    gradient = [*by_scale, signal * (by_covariance * kernel).sum(), noise * np.trace(by_covariance)]
    return 0.5 * (targets * weights).sum() + outputs * np.log(np.diag(factor)).sum(), np.array(
        gradient
    )


class _Process:
    """The regression of standardised `targets`, rows × outputs, with one kernel for all outputs."""

    @one_blas_thread()
    def __init__(self, x: Floats, targets: Floats, rng: np.random.Generator) -> None:
        self.features, self.rows = Features(x), rng.permutation(len(x))[:FITTING_ROWS]
        self.inputs, targets = self.features(x[self.rows]), targets[self.rows]
        count = self.inputs.shape[1]
        logs = minimize(
            loss,
            np.array([-0.5 * math.log(count)] * count + [0.0, -2.0]),
            (self.inputs[:TUNING_ROWS], targets[:TUNING_ROWS]),
            "L-BFGS-B",
            jac=True,
            bounds=[(-8, 4)] * count + [(-6, 7), (-13, 1)],
            options={"maxiter": 60, "ftol": 1e-6},
        ).x
        self.log_scales, (self.signal, self.noise) = logs[:-2], np.exp(logs[-2:])
        self.factor = _factor(
            erf_kernel(self.inputs, self.inputs, self.log_scales), self.signal, self.noise
        )
        self.weights = cho_solve((self.factor, True), targets)

    @one_blas_thread()
    def moments(self, x: Floats) -> tuple[Floats, Floats]:
        """The means, as rows × outputs, and each row's standard deviation with the noise."""
        means, variances = [], []
        for rows in batches(len(x), 1_000):
            inputs = self.features(x[rows])
            cross = self.signal * erf_kernel(self.inputs, inputs, self.log_scales) + 1
            own = self.signal * np.diag(erf_kernel(inputs, inputs, self.log_scales)) + 1
            means.append(cross.T @ self.weights)
            variances.append(own - (solve_triangular(self.factor, cross, lower=True) ** 2).sum(0))
        return np.concatenate(means), np.sqrt(np.concatenate(variances).clip(0) + self.noise)


class GaussianLimitRegressor:
    """It has the methods of `StableRegressor` that scores need."""

    def __init__(self, x: Floats, y: Floats, rng: np.random.Generator) -> None:
        self.target = Standardiser.of(y)
        self.process = _Process(x, self.target(y)[:, None], rng)

    def _law(self, x: Floats) -> tuple[Floats, Floats]:
        means, deviations = self.process.moments(x)
        return self.target.centre + self.target.scale * means[:, 0], self.target.scale * deviations

    def predict(self, x: Floats) -> Floats:
        return self._law(x)[0]

    def log_density(self, x: Floats, y: ArrayLike) -> Floats:
        return norm.logpdf(y, *self._law(x))

    def cdf(self, x: Floats, y: ArrayLike) -> Floats:
        return norm.cdf(y, *self._law(x))


class GaussianLimitClassifier:
    """Regression on the classes' indicators, then a softmax whose sharpness is cross-validated."""

    @one_blas_thread()
    def __init__(self, x: Floats, codes: Floats, rng: np.random.Generator) -> None:
        one_hot = codes[:, None] == np.unique(codes)
        self.process = process = _Process(x, one_hot - 1 / one_hot.shape[1], rng)
        one_hot = one_hot[process.rows]
        left_out = one_hot - process.weights / np.diag(_inverse(process.factor))[:, None]
        self.sharpness = minimize_scalar(
            lambda sharpness: -log_softmax(sharpness * left_out, axis=1)[one_hot].sum(),
            bounds=(0, 20),
        ).x

    def predict_proba(self, x: Floats) -> Floats:
        return softmax(self.sharpness * self.process.moments(x)[0], axis=1)

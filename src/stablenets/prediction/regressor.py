"""Regression with the stable limit as the prior."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import validate_data

from stablenets.numerics.arguments import Floats, finite_array, whole_number
from stablenets.prediction.estimator import SeriesDraws, StableEstimator, by_row
from stablenets.prediction.noise import Predictive
from stablenets.prediction.sampling.estimator_chains import MANY_INPUTS, RegressionChain
from stablenets.prediction.sampling.hamiltonian import Rows
from stablenets.prediction.target_scale import best_scale

MAX_SAMPLES = 10**8
_SHARPEST = 1.8  # the last chain starts with the logarithms of its scales this much higher
_LARGEST_LOG_SCALE = 5.0  # of the noise, in standard deviations of the target


class StableRegressor(RegressorMixin, StableEstimator):
    """Bayesian regression whose prior is the wide limit of a tanh network with stable weights.

    It needs no tuning. It standardises the data, and learns its scales, each feature's relevance
    and the noise, which may vary with the input and may have outliers. A skewed target is learned
    on a logarithmic scale if it fits better there.

    Args:
        stability: The index α, from 0.5 to 2. A smaller one favours jumps and few features.
        n_units: How many terms of the limit's series are kept.
        n_chains: The number of Markov chains.
        n_sweeps: The length of each chain, with its warm-up.
        threads: By default all cores, or NUMBA_NUM_THREADS. The result does not depend on it.
        progress: Whether to show a bar. By default a long fit shows one on a terminal.
        random_state: A seed or a NumPy Generator.

    Attributes:
        r_hat_, effective_sample_size_: The medians of `convergence` over training rows.
        feature_importances_: Each feature's share of the variation of the hidden units.

    >>> x = np.linspace(-1, 1, 60)[:, None]
    >>> y = np.sign(x[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 60)
    >>> model = StableRegressor(n_sweeps=60, random_state=0).fit(x, y)
    >>> model.predict([[-0.2], [0.2]]).round(1)
    array([-1.,  1.])
    >>> lower, upper = model.predict_quantiles([[0.5]], [0.05, 0.95])[0]
    >>> print(0.8 < lower < 1 < upper < 1.2)
    True
    """

    def __init__(
        self,
        stability: float = 1.0,
        *,
        n_units: int = 63,
        n_chains: int = 6,
        n_sweeps: int = 500,
        threads: int | None = None,
        progress: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.stability = stability
        self.n_units = n_units
        self.n_chains = n_chains
        self.n_sweeps = n_sweeps
        self.threads = threads
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "StableRegressor":
        """Sample the posterior given the rows `X` and their targets `y`.

        Returns:
            The model.
        """
        self._forget()
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        draws = self._sample(x, finite_array("y", y), 1, self.n_units)
        self._function, self._log_scale = SeriesDraws(*draws[:3]), SeriesDraws(*draws[3:6])
        self._least_variances, self._outlier_shares = draws[6].ravel(), draws[7].ravel()
        self._summarise(x, self._function)
        return self

    def _start(
        self, inputs: Floats, y: Floats, alpha: float, units: int, rngs: list[np.random.Generator]
    ) -> list[RegressionChain]:
        """With few inputs their scales mix slowly, so the chains start from different ones."""
        self._target = best_scale(inputs, y, alpha, units, rngs[0])
        rows, targets = Rows(inputs), self._target.for_fitting(y)
        starts = np.linspace(0, _SHARPEST if inputs.shape[1] <= MANY_INPUTS else 0, len(rngs))
        return [
            RegressionChain(rows, targets, alpha, units, rng, sharpness)
            for rng, sharpness in zip(rngs, starts, strict=True)
        ]

    def _draws(self, inputs: Floats) -> Floats:
        return self._function(inputs)

    def _predictive(self, inputs: Floats) -> Predictive:
        logs = np.minimum(by_row(self._log_scale(inputs)), _LARGEST_LOG_SCALE)
        scales = np.sqrt(np.exp(2 * logs) + self._least_variances)
        return Predictive(by_row(self._function(inputs)), scales, self._outlier_shares)

    def predict(self, X: ArrayLike) -> Floats:
        """The mean of a new observation at the rows `X`, if it is no outlier.

        A stable posterior may have no mean, so the draws are clipped to their central 98% first.

        Returns:
            One value for each row.
        """

        def mean(inputs: Floats, _: slice) -> Floats:
            if self._target.bend == 0:
                draws = self._target.back(by_row(self._function(inputs)))
            else:
                draws = self._predictive(inputs).means(self._target.back)
            return draws.clip(*np.quantile(draws, [0.01, 0.99], axis=1, keepdims=True)).mean(axis=1)

        return self._in_blocks(self._checked(X), mean)

    def predict_quantiles(self, X: ArrayLike, quantiles: ArrayLike) -> Floats:
        """The `quantiles` of a new observation at the rows `X`, noise included.

        Returns:
            Rows × quantiles.
        """
        x, levels = self._checked(X), finite_array("quantiles", quantiles)
        if levels.ndim > 1 or levels.size == 0 or not (np.abs(levels - 0.5) < 0.5).all():
            raise ValueError(
                f"quantiles must be a list of numbers between 0 and 1, not {quantiles!r}"
            )

        def solve(inputs: Floats, _: slice) -> Floats:
            law = self._predictive(inputs)
            return np.column_stack([law.quantile(level) for level in levels.flat])

        return self._target.back(self._in_blocks(x, solve)).reshape(len(x), *levels.shape)

    def _at_targets(self, X: ArrayLike, y: ArrayLike, function: Any) -> tuple[Floats, Floats]:
        """`function` of the predictive law and the targets, and the log slopes of their scale."""
        x, values = self._checked(X), finite_array("y", y)
        if values.shape not in {(len(x),), (len(x), 1)}:
            raise ValueError(
                f"y must hold one value for each of {len(x):,} rows, not the shape {values.shape}"
            )
        standard, log_slopes = self._target.forward(values.ravel())
        results = self._in_blocks(
            x, lambda inputs, rows: function(self._predictive(inputs), standard[rows])
        )
        return results, log_slopes

    def log_density(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """The log of the predictive density of each target in `y`, at its row of `X`.

        Returns:
            One value for each row.
        """
        return np.add(*self._at_targets(X, y, Predictive.log_density))

    def cdf(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """The probability that a new observation at each row of `X` is at most its value in `y`.

        Returns:
            One value for each row.
        """
        return self._at_targets(X, y, Predictive.cdf)[0]

    def sample_y(self, X: ArrayLike, n_samples: int = 1, random_state: Any = 0) -> Floats:
        """New observations at the rows `X`, noise included, drawn with the seed `random_state`.

        Returns:
            Rows × `n_samples`. Each column comes from one posterior draw of the function.
        """
        x, rng = self._checked(X), self._generator(random_state)
        size = whole_number("n_samples", n_samples, 1, MAX_SAMPLES // len(x))
        draws, key = (
            np.resize(rng.permutation(len(self._outlier_shares)), size),
            rng.integers(2**63),
        )

        def sample(inputs: Floats, rows: slice) -> Floats:
            return self._predictive(inputs).sample(draws, np.random.default_rng([key, rows.start]))

        return self._target.back(self._in_blocks(x, sample))

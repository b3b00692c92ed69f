"""What the regressor and the classifier share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from stablenets.numerics.arguments import Floats, generator, real_number, whole_number
from stablenets.numerics.batches import batches
from stablenets.numerics.threads import map_in_threads, one_blas_thread
from stablenets.prediction.sampling.chains import (
    Chain,
    Convergence,
    convergence,
    draws_that_fit,
    run_chains,
)
from stablenets.prediction.sampling.row_loops import Singles
from stablenets.prediction.scaling import Features
from stablenets.prediction.sizes import MAX_CELLS, MAX_ROWS, MAX_UNITS

_DRAWS, _ALL_DRAWS = 100, 600  # kept from each chain, and more if there are few chains
_BLOCK = 256  # rows predicted at once
_PROBES = 200  # training rows on which a fit is summarised


@dataclass(frozen=True)
class SeriesDraws:
    """Posterior draws of some outputs. The arrays start with the axes chains × draws."""

    weights: Singles  # then units × inputs
    outputs: Floats  # then outputs × their units
    offsets: Floats  # then outputs

    def __call__(self, inputs: Floats) -> Floats:
        """The outputs, as chains × draws × outputs × rows."""
        values = np.empty((*self.offsets.shape, len(inputs)))
        at_once = max(1, 2**17 // (self.weights.shape[2] * max(inputs.shape)))
        for chain in range(len(values)):
            for draws in batches(values.shape[1], at_once):
                part = chain, draws
                sums = self.weights[part].reshape(-1, inputs.shape[1]).astype(float) @ inputs.T
                hidden = np.tanh(sums, out=sums).reshape(*self.outputs[part].shape, -1)
                values[part] = (self.outputs[part][..., None, :] @ hidden)[..., 0, :]
        return values + self.offsets[..., None]


def by_row(values: Floats) -> Floats:
    """Chains × draws × rows as rows × all draws."""
    return np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T)


class StableEstimator(BaseEstimator):
    stability: float  # scikit-learn keeps the name `alpha` for a penalty
    n_chains: int
    n_sweeps: int
    threads: int | None
    progress: bool | None
    random_state: Any

    def _forget(self) -> None:
        """A refit that fails must not leave a mixture of two fits."""
        if hasattr(self, "r_hat_"):
            del self.r_hat_

    def _start(
        self, inputs: Floats, y: Floats, alpha: float, units: int, rngs: list[np.random.Generator]
    ) -> Sequence[Chain]:
        """A chain for each generator."""
        raise NotImplementedError

    @one_blas_thread()
    def _sample(self, x: Floats, y: Floats, count: int, n_units: int) -> list[Any]:
        """Check the settings, and run chains with `count` outputs."""
        alpha = real_number("stability", self.stability, 0.5, 2)
        units = whole_number("n_units", n_units, 1, MAX_UNITS)
        chains = whole_number("n_chains", self.n_chains, 1, 1_000)
        sweeps = whole_number("n_sweeps", self.n_sweeps, 10, 10**8)
        if len(x) > MAX_ROWS or x.size > MAX_CELLS:
            raise ValueError(
                f"X may have {MAX_ROWS:,} rows and {MAX_CELLS:,} cells, not the shape {x.shape}"
            )
        weights = chains * count * units * x.shape[1]
        wanted = max(_DRAWS, _ALL_DRAWS // chains)
        draws = draws_that_fit(wanted, weights, "n_chains × n_units × features × classes")
        rng = self._generator(self.random_state)
        self._features = Features(x)
        seeds = np.random.SeedSequence(rng.integers(2**63, size=2)).spawn(chains)
        started = self._start(self._features(x), y, alpha, units, list(map(generator, seeds)))
        kept = run_chains(started, sweeps, draws, self.threads, self.progress)
        return [np.array(part) for part in zip(*kept, strict=True)]

    @staticmethod
    def _generator(random_state: Any) -> np.random.Generator:
        try:
            return generator(random_state)
        except ValueError as error:
            raise ValueError(str(error).replace("rng", "random_state", 1)) from None

    def _draws(self, inputs: Floats) -> Floats:
        """Draws of what is predicted, as chains × draws × outputs × rows."""
        raise NotImplementedError

    @one_blas_thread()
    def _summarise(self, x: Floats, series: SeriesDraws) -> None:
        """Set the attributes that describe a fit."""
        inputs = self._features(x[np.linspace(0, len(x) - 1, min(len(x), _PROBES)).astype(int)])
        r_hat, effective_size = convergence(self._draws(inputs))
        self.r_hat_ = float(np.median(r_hat))
        self.effective_sample_size_ = float(np.median(effective_size))
        # A unit's effect is how much it varies over the rows. Its inputs share it by weight.
        effects = np.zeros(inputs.shape[1] - 1)
        for weights, outputs in zip(series.weights[:, -1], series.outputs[:, -1], strict=True):
            variances = outputs.ravel() ** 2 * np.tanh(weights @ inputs.T).var(axis=1)
            squares = weights[:, :-1].astype(float) ** 2
            effects += variances @ (squares / squares.sum(axis=1, keepdims=True))
        sources = np.array(self._features.sources, int)
        self.feature_importances_ = np.bincount(sources, effects, x.shape[1]) / max(
            effects.sum(), 1e-300
        )

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "r_hat_")
        return validate_data(self, X, reset=False, dtype=np.float64)

    @one_blas_thread()
    def _in_blocks(self, x: Floats, work: Callable[[Floats, slice], Floats]) -> Floats:
        """`work(inputs, rows)` on blocks of the rows, joined along the first axis."""
        blocks = list(batches(len(x), _BLOCK))
        return np.concatenate(
            map_in_threads(lambda rows: work(self._features(x[rows]), rows), blocks, self.threads)
        )

    def convergence(self, X: ArrayLike) -> Convergence:
        """How well the chains agree on the predictions at the rows of `X`.

        The error that sampling adds to a prediction is about the posterior's standard deviation
        there, over the square root of the effective size.

        Returns:
            `r_hat` and `effective_size`, with a value for each row, or for each row and class.
        """
        both = self._in_blocks(
            self._checked(X), lambda inputs, _: np.transpose(convergence(self._draws(inputs)))
        )
        return Convergence(*np.moveaxis(both[:, 0] if both.shape[1] == 1 else both, -1, 0))

"""Classification with the stable limit as the prior."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from stablenets.numerics.arguments import Floats, real_number
from stablenets.prediction.estimator import SeriesDraws, StableEstimator
from stablenets.prediction.sampling.estimator_chains import ClassificationChain
from stablenets.prediction.sampling.hamiltonian import Rows
from stablenets.prediction.sizes import MAX_CLASSES


class StableClassifier(ClassifierMixin, StableEstimator):
    """Bayesian classification whose prior is the wide limit of a tanh network with stable weights.

    Each class has an output of its own, and their softmax gives the probabilities. It needs no
    tuning: it standardises the data, and learns its scales and each feature's relevance.

    Args:
        stability: The index α, from 0.5 to 2. A smaller one favours jumps and few features.
        n_units: How many terms of the limit's series are kept for each class. By default the
            classes share 48, with at least 8 each.
        spread: Before their probabilities are averaged, the draws' logits are drawn towards their
            median by this factor. At 1 the average is the posterior's, which is too timid where
            the classes are well apart.
        n_chains: The number of Markov chains.
        n_sweeps: The length of each chain, with its warm-up.
        threads: By default all cores, or NUMBA_NUM_THREADS. The result does not depend on it.
        progress: Whether to show a bar. By default a long fit shows one on a terminal.
        random_state: A seed or a NumPy Generator.

    Attributes:
        classes_: The labels, in the order of the columns of `predict_proba`.
        r_hat_, effective_sample_size_: The medians of `convergence` over training rows.
        feature_importances_: Each feature's share of the variation of the hidden units.

    >>> x = np.linspace(-1, 1, 60)[:, None]
    >>> labels = np.where(abs(x[:, 0]) < 0.5, "in", "out")
    >>> model = StableClassifier(n_sweeps=60, random_state=0).fit(x, labels)
    >>> model.predict([[0.0], [0.9]]).tolist()
    ['in', 'out']
    >>> model.predict_proba([[0.0]]).round(1)
    array([[1., 0.]])
    """

    def __init__(
        self,
        stability: float = 1.5,
        *,
        n_units: int | None = None,
        spread: float = 0.8,
        n_chains: int = 6,
        n_sweeps: int = 200,
        threads: int | None = None,
        progress: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.stability = stability
        self.n_units = n_units
        self.spread = spread
        self.n_chains = n_chains
        self.n_sweeps = n_sweeps
        self.threads = threads
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "StableClassifier":
        """Sample the posterior given the rows `X` and their labels `y`.

        Returns:
            The model.
        """
        self._forget()
        x, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        count = len(self.classes_)
        if not 2 <= count <= MAX_CLASSES:
            raise ValueError(f"y must hold 2 to {MAX_CLASSES} classes, but has {count:,} class(es)")
        one_hot = (codes == np.arange(count)[:, None]).astype(float)
        real_number("spread", self.spread, 0, 1)
        units = max(8, 48 // count) if self.n_units is None else self.n_units
        self._logits = SeriesDraws(*self._sample(x, one_hot, count, units))
        self._summarise(x, self._logits)
        return self

    def _start(
        self, inputs: Floats, y: Floats, alpha: float, units: int, rngs: list[np.random.Generator]
    ) -> list[ClassificationChain]:
        rows = Rows(inputs)
        return [ClassificationChain(rows, y, alpha, units, rng) for rng in rngs]

    def _draws(self, inputs: Floats) -> Floats:
        logits = self._logits(inputs)
        logits -= np.median(logits, axis=2, keepdims=True)
        centres = np.median(logits, axis=(0, 1))
        return softmax(
            centres + real_number("spread", self.spread, 0, 1) * (logits - centres), axis=2
        )

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posterior probability of each class at the rows `X`.

        Returns:
            Rows × classes.
        """
        return self._in_blocks(
            self._checked(X), lambda inputs, _: self._draws(inputs).mean(axis=(0, 1)).T
        )

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class at the rows `X`.

        Returns:
            One label for each row.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

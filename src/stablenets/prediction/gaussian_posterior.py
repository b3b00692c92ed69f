"""The posterior at α = 2, where the limit of any network is a Gaussian process."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.linalg.lapack import dpstrf

from stablenets.networks.architecture import MAX_INPUTS, Architecture
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats, whole_number
from stablenets.numerics.threads import one_blas_thread
from stablenets.prediction.posterior_base import Posterior

MAX_ROWS = 8_000  # which leaves room among the limit's inputs for new ones


class GaussianPosterior(Posterior):
    """See `Network.posterior`. It is exact, and also has `moments`."""

    @one_blas_thread()
    def __init__(
        self, architecture: Architecture, x: ArrayLike, y: ArrayLike, noise: float
    ) -> None:
        super().__init__(architecture, x, y, noise, MAX_ROWS)
        whole_number("the number of values in y", self.y.size, 1, MAX_ROWS)
        covariance = self._kernel(self.x)
        covariance[np.diag_indices(len(self.y))] += self.noise**2
        try:
            self._factor = cholesky(covariance.T, lower=True, overwrite_a=True)
        except LinAlgError:
            raise ValueError(
                f"noise = {noise:g} is lost in the rounding of the prior's variance; raise it"
            ) from None

    def _kernel(self, inputs: Floats) -> Floats:
        return limit_layers(self.architecture, inputs, "kernel")[-1].covariance()

    @one_blas_thread()
    def moments(self, x: ArrayLike) -> tuple[Floats, Floats]:
        """The posterior mean and covariance of the function at the k inputs `x`.

        Returns:
            A vector of k values, and a k × k matrix. Positions, if any, are flattened.
        """
        inputs, known = self._new_inputs(x), len(self.y)
        if len(inputs) + len(self.x) > MAX_INPUTS:
            raise ValueError(
                f"x may hold {MAX_INPUTS - len(self.x):,} inputs at once, beside the data's"
            )
        joint = self._kernel(np.concatenate([self.x, inputs]))
        cross = solve_triangular(self._factor, joint[:known, known:], lower=True)
        mean = solve_triangular(self._factor, self.y, lower=True) @ cross
        return mean, joint[known:, known:] - cross.T @ cross

    def _sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        mean, covariance = self.moments(inputs)
        # With pivots, the factor exists also where inputs repeat or lie close.
        upper, pivots, rank, _ = dpstrf(covariance)
        factor = np.triu(upper[:rank])[:, np.argsort(pivots)]
        return mean + rng.standard_normal((count, rank)) @ factor

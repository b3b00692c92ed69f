"""The limit of a network, given noisy values of it."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Seed, generator, whole_number
from stablenets.prediction.gaussian_posterior import GaussianPosterior
from stablenets.prediction.stable_posterior import StablePosterior

_TERMS, _DEEP_TERMS = 64, 32
_PROBES, _RESIDUALS, _DRAWS = 16, 256, 25  # rows and draws on which a result is checked
_MOST_R_HAT = 1.1


def posterior(
    architecture: Architecture,
    x: ArrayLike,
    y: ArrayLike,
    noise: float,
    rng: Seed = None,
    *,
    sweeps: int = 1_000,
    chains: int = 4,
    terms: int | None = None,
    branches: int = 8,
    points: int = 256,
    threads: int | None = None,
    progress: bool | None = None,
) -> GaussianPosterior | StablePosterior:
    """See `Network.posterior`."""
    if terms is None:
        terms = _TERMS if architecture.depth == 2 else _DEEP_TERMS
    sizes = {
        "sweeps": whole_number("sweeps", sweeps, 10, 10**8),
        "chains": whole_number("chains", chains, 1, 1_000),
        "terms": whole_number("terms", terms, 1, 1_024),
        "branches": whole_number("branches", branches, 1, 64),
        "points": whole_number("points", points, 1, 8_192),
    }
    rng = generator(rng)
    if architecture.alpha == 2:
        return GaussianPosterior(architecture, x, y, noise)
    law = StablePosterior(
        architecture, x, y, noise, rng, **sizes, threads=threads, progress=progress
    )
    if doubt := _doubt(law):
        warnings.warn(doubt, RuntimeWarning, stacklevel=3)
    return law


def _doubt(law: StablePosterior) -> str | None:
    """Why the draws may not be the posterior's."""
    some = np.linspace(0, len(law.x) - 1, min(len(law.x), _RESIDUALS)).astype(int)
    squares = ((law.sample(law.x[some], _DRAWS, rng=0) - law.y[some]) / law.noise) ** 2
    misfit = np.median(squares.mean(axis=1))
    if misfit > 1 + chdtri(len(some), 1e-6) / len(some):  # an error as large as the noise passes
        return (
            f"the draws miss the data by {np.sqrt(misfit):.2g} times the noise: either the noise "
            "is larger than you gave, or the chains need more sweeps or terms"
        )
    # The chains are compared between the data, where they are free to differ.
    rows = law.x[np.linspace(0, len(law.x) - 1, min(len(law.x), _PROBES)).astype(int)]
    r_hat = np.median(law.convergence((2 * rows + np.roll(rows, 1, axis=0)) / 3).r_hat)
    if r_hat > _MOST_R_HAT:
        return (
            f"the chains disagree, with a median R-hat of {r_hat:.2f}: the draws fit the data in "
            "several ways, but not in the posterior's proportions. Raise sweeps"
        )
    return None

"""The limit of a network, given noisy values of it."""

from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Seed, generator, whole_number
from stablenets.prediction.gaussian_posterior import GaussianPosterior
from stablenets.prediction.stable_posterior import StablePosterior


def posterior(
    architecture: Architecture,
    x: ArrayLike,
    y: ArrayLike,
    noise: float,
    rng: Seed = None,
    *,
    sweeps: int = 1_000,
    chains: int = 4,
    terms: int = 64,
    points: int = 512,
    threads: int | None = None,
    progress: bool | None = None,
) -> GaussianPosterior | StablePosterior:
    """See `Network.posterior`."""
    sweeps, chains = (
        whole_number("sweeps", sweeps, 10, 10**8),
        whole_number("chains", chains, 1, 1_000),
    )
    terms, points = whole_number("terms", terms, 1, 1_024), whole_number("points", points, 1, 8_192)
    rng = generator(rng)
    if architecture.alpha == 2:
        return GaussianPosterior(architecture, x, y, noise)
    return StablePosterior(
        architecture,
        x,
        y,
        noise,
        rng,
        sweeps=sweeps,
        chains=chains,
        terms=terms,
        points=points,
        threads=threads,
        progress=progress,
    )

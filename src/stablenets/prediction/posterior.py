"""The limit of a network, given noisy values of it."""

import numpy as np
from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Seed, generator, whole_number
from stablenets.prediction.gaussian_posterior import GaussianPosterior
from stablenets.prediction.stable_posterior import StablePosterior

_POINTS = 512
_PROBES = 64
_MOST_R_HAT = 1.05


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
    points: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> GaussianPosterior | StablePosterior:
    """See `Network.posterior`."""
    sweeps, chains = (
        whole_number("sweeps", sweeps, 10, 10**8),
        whole_number("chains", chains, 1, 1_000),
    )
    terms = whole_number("terms", terms, 1, 1_024)
    count = whole_number("points", _POINTS if points is None else points, 1, 8_192)
    rng = generator(rng)
    if architecture.alpha == 2:
        return GaussianPosterior(architecture, x, y, noise)
    law = StablePosterior(
        architecture,
        x,
        y,
        noise,
        rng,
        sweeps=sweeps,
        chains=chains,
        terms=terms,
        points=count,
        threads=threads,
        progress=progress,
    )
    if architecture.depth > 2 and points is None:
        _require_agreement(law, architecture.depth)
    return law


def _require_agreement(law: StablePosterior, depth: int) -> None:
    """Each chain has lower layers of its own, so the chains differ where the data need others."""
    rows = law.x[np.linspace(0, len(law.x) - 1, min(len(law.x), _PROBES)).astype(int)]
    between = (rows + np.roll(rows, 1, axis=0)) / 2
    r_hat = np.quantile(law.convergence(np.concatenate([rows, between])).r_hat, 0.9)
    if r_hat > _MOST_R_HAT:
        raise ValueError(
            f"depth {depth} cannot be sampled accurately on these data: the chains disagree, with "
            f"an R-hat of {r_hat:.2f} where {_MOST_R_HAT} is allowed. Use depth 2, raise sweeps, "
            "or give points to accept an approximation"
        )

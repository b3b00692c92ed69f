"""Running chains side by side, and what their draws say about convergence."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
import scipy.linalg  # noqa: F401  compiled code uses SciPy's BLAS, which must load before its limit
from scipy.special import ndtri
from scipy.stats import rankdata
from tqdm.auto import tqdm

from stablenets.numerics.arguments import Floats, whole_number
from stablenets.numerics.threads import map_in_threads, one_blas_thread

WARM_UP = 0.45  # the share of the sweeps from which nothing is kept
_ROUND = 0.25  # seconds that a chain runs before it looks up
_KEPT_WEIGHTS = 10**8


class Chain(Protocol):
    def sweep(self, warmth: float) -> None:
        """One sweep. `warmth` rises from 0 to 1 over the warm-up, and then stays at 1."""

    def snapshot(self) -> tuple[Any, ...]:
        """Copies of the arrays that make up a draw."""


def draws_that_fit(wanted: int, weights: int, name: str) -> int:
    """How many draws to keep from each chain, if one from every chain holds `weights` numbers."""
    return min(wanted, _KEPT_WEIGHTS // whole_number(name, weights, 1, _KEPT_WEIGHTS // 10))


def _advance(chain: Chain, done: int, draws: list[Any], sweeps: int, kept: set[int]) -> int:
    end = time.monotonic() + _ROUND
    while done < sweeps and time.monotonic() < end:
        chain.sweep(min(done / (WARM_UP * sweeps), 1.0))
        if done in kept:
            draws.append(chain.snapshot())
        done += 1
    return done


@one_blas_thread()
def run_chains(
    chains: Sequence[Chain], sweeps: int, draws: int, threads: int | None, progress: bool | None
) -> list[Any]:
    """For each chain, each array of its snapshots, as draws × its shape.

    At most `draws` are kept from each chain, evenly spaced. If `progress` is None, a bar appears
    on a terminal or in a notebook, once the run has taken two seconds.
    """
    after = sweeps - int(np.ceil(WARM_UP * sweeps))
    kept = set(range(sweeps - 1, sweeps - 1 - after, -max(1, -(-after // draws))))
    snapshots: list[list[Any]] = [[] for _ in chains]
    done = [0] * len(chains)
    advance = partial(_advance, sweeps=sweeps, kept=kept)
    hidden = None if progress is None else not progress
    with tqdm(
        total=sweeps * len(chains),
        desc="Sampling",
        unit=" sweeps",
        disable=hidden,
        delay=0 if progress else 2,
    ) as bar:
        while min(done) < sweeps:
            jobs = list(zip(chains, done, snapshots, strict=True))
            done = map_in_threads(lambda job: advance(*job), jobs, threads)
            bar.update(sum(done) - bar.n)
    return [[np.array(part) for part in zip(*snapshots.pop(0), strict=True)] for _ in chains]


class Convergence(NamedTuple):
    """For each quantity, R-hat (near 1 if the chains agree) and the effective sample size."""

    r_hat: Floats
    effective_size: Floats


def convergence(values: Floats) -> Convergence:
    """The rank-normalised split R-hat and bulk effective size of chains × draws × quantities."""
    length = values.shape[1] // 2
    halves = np.concatenate([values[:, :length], values[:, -length:]])
    total = len(halves) * length
    ranks = rankdata(halves.reshape(total, -1), axis=0)
    scores = ndtri((ranks - 3 / 8) / (total + 1 / 4)).reshape(len(halves), length, -1)
    means = scores.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(scores - means, 2 * length, axis=1)) ** 2
    covariances = np.fft.irfft(power.mean(axis=0), axis=0)[:length] / length
    # The tiny term makes a constant quantity count as converged.
    within = covariances[0] * length / (length - 1) + 1e-300
    pooled = covariances[0] + means.var(axis=0, ddof=1)[0] + 1e-300
    correlations = 1 - (within - covariances) / pooled
    correlations[0] = 1
    pairs = correlations[: length - length % 2].reshape(length // 2, 2, -1).sum(axis=1)
    delay = 2 * np.minimum.accumulate(np.maximum(pairs, 0)).sum(axis=0) - 1  # Geyer's estimate
    shape = values.shape[2:]
    return Convergence(
        np.sqrt(pooled / within).reshape(shape), (total / np.maximum(delay, 1)).reshape(shape)
    )

"""The limit: its draws, its default at many inputs and its Gaussian kernel, beside plain NumPy."""

import numpy as np
from plain_network import chambers_mallows_stuck
from scipy import stats
from timing import Row, best_time

from stablenets import Network, SpectralMeasure, stable

ALPHA = 1.5


def plain_draws(terms, size, rng):
    """One Chambers–Mallows–Stuck draw per atom, in blocks that fit in the cache."""
    step = max(100_000 // len(terms), 1)
    shapes = [(min(step, size - start), len(terms)) for start in range(0, size, step)]
    return np.vstack([chambers_mallows_stuck(ALPHA, shape, rng) @ terms for shape in shapes])


def plain_limit(x, depth, points):
    """The paper's recursion for tanh and unit scales."""
    rng, bias = np.random.default_rng(0), np.ones(len(x))
    terms = np.vstack([bias, x])
    for _ in range(depth - 1):
        terms = np.vstack([bias, np.tanh(plain_draws(terms, points, rng)) * points ** (-1 / ALPHA)])
    return SpectralMeasure(ALPHA, terms)


def plain_erf_kernel(x, depth):
    kernel = 2 + 2 / x.shape[1] * (x @ x.T)
    for _ in range(depth - 1):
        gains = np.sqrt(2 / (1 + 2 * kernel.diagonal()))
        kernel = 2 + 4 / np.pi * np.arcsin(kernel * np.outer(gains, gains))
    return kernel


def sampling_row(size=100_000):
    rng, t = np.random.default_rng(0), np.array([1, -1])
    measure = Network(ALPHA, 10).limit([-0.5, 1], "mc", 1000, rng)
    terms = measure.atoms * measure.masses[:, None] ** (1 / ALPHA)
    ours, our_draws = best_time(lambda seed: measure.sample(size, seed, threads=1))
    theirs, their_draws = best_time(lambda _: plain_draws(terms, size, rng), repeats=1)
    distances = (
        stats.ks_1samp(draws @ t / measure.scale(t), lambda x: stable.cdf(x, ALPHA)).statistic
        for draws in (our_draws, their_draws)
    )
    accuracy = "KS distance {:.4f}; {:.4f}".format(*distances)
    work = f"{size:,} draws from a limit with M = 1000"
    return Row(work, "NumPy, one draw per atom", ours, theirs, accuracy=accuracy)


def joint_row(k=10, depth=10, points=4000):
    net, x, t = Network(ALPHA, depth), np.linspace(-1, 1, k), np.diff(np.eye(k), axis=0)
    truth = np.array([net.limit(x[at : at + 2]).scale([1, -1]) for at in range(k - 1)])
    net.limit(x, "importance", 100, rng=0)

    def joint(_):
        limit = net.limit(x, rng=0)
        return SpectralMeasure(ALPHA, limit.atoms, limit.masses)

    ours, own = best_time(joint, repeats=1)
    theirs, other = best_time(lambda _: plain_limit(x, depth, points), repeats=1)
    errors = (np.abs(measure.scale(t) / truth - 1).max() for measure in (own, other))
    accuracy = "worst difference of neighbours {:.1%}; {:.1%}".format(*errors)
    work = f"the checked joint limit of {k} inputs at depth {depth}"
    return Row(work, f"NumPy Monte Carlo, M = {points:,}", ours, theirs, accuracy=accuracy)


def kernel_row(k=2000, depth=3):
    net = Network(2, depth, activation="erf", fan_in=True)
    x = np.random.default_rng(0).normal(size=(k, 64))
    ours, own = best_time(lambda _: net.limit(x).covariance(), repeats=5)
    theirs, other = best_time(lambda _: plain_erf_kernel(x, depth), repeats=5)
    accuracy = f"they differ by {np.abs(own / other - 1).max():.0e}"
    work = f"the α = 2 covariance of {k:,} inputs, erf, depth {depth}"
    return Row(work, "the closed form in NumPy", ours, theirs, accuracy=accuracy)


def rows():
    yield sampling_row()
    yield joint_row()
    yield kernel_row()

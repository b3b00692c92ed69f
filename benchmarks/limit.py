"""The limit: drawing from it, its recursion and its density, each beside plain NumPy or SciPy."""

import numpy as np
from limit_references import MELLIN_SCALES, PAPER_INPUTS
from plain_network import chambers_mallows_stuck
from scipy import stats
from timing import Row, best_time

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import cdf, pdf

ALPHA = 1.5


def plain_draws(alpha, terms, size, rng):
    """One Chambers–Mallows–Stuck draw per atom, in blocks that fit in the cache."""
    step = max(100_000 // len(terms), 1)
    shapes = [(min(step, size - start), len(terms)) for start in range(0, size, step)]
    return np.vstack([chambers_mallows_stuck(alpha, shape, rng) @ terms for shape in shapes])


def plain_limit(x, depth, points, seed):
    """The paper's recursion for tanh and unit scales."""
    rng, bias = np.random.default_rng(seed), np.ones(len(x))
    terms = np.vstack([bias, x])
    for _ in range(depth - 1):
        hidden = np.tanh(plain_draws(ALPHA, terms, points, rng))
        terms = np.vstack([bias, hidden * points ** (-1 / ALPHA)])
    return SpectralMeasure(ALPHA, terms)


def sampling_row(size=100_000):
    rng, t = np.random.default_rng(0), np.array([1, -1])
    measure = limit_layers(Architecture(ALPHA, 10), PAPER_INPUTS, "mc", 1000, rng)[-1]
    terms = measure.atoms * measure.masses[:, None] ** (1 / ALPHA)
    measure.sample(1, rng)
    ours, our_draws = best_time(lambda seed: measure.sample(size, seed, threads=1))
    theirs, their_draws = best_time(lambda _: plain_draws(ALPHA, terms, size, rng), repeats=1)
    distances = (
        stats.ks_1samp(draws @ t / measure.scale(t), lambda x: cdf(x, ALPHA)).statistic
        for draws in (our_draws, their_draws)
    )
    accuracy = "KS distance {:.4f}; {:.4f}".format(*distances)
    work = f"{size:,} draws from a limit with M = 1000"
    return Row(work, "NumPy, one draw per atom", ours, theirs, 50, accuracy)


def recursion_row(method, x, depth, points=None, plain_points=1000, repeats=3):
    """The error is the RMS over the repeats, on the first input's scale."""
    net, t = Architecture(ALPHA, depth), np.eye(len(x))[0]
    truth = MELLIN_SCALES[ALPHA][0 if depth == 2 else 2]
    limit_layers(Architecture(ALPHA, 3), x, method, 16, 0)

    def measured(recursion):
        runs = []
        seconds, _ = best_time(lambda seed: runs.append(recursion(seed)), repeats)
        return seconds, np.sqrt(np.mean([(run.scale(t) / truth - 1) ** 2 for run in runs]))

    ours, our_error = measured(lambda seed: limit_layers(net, x, method, points, seed)[-1])
    theirs, their_error = measured(lambda seed: plain_limit(x, depth, plain_points, seed))
    work = f"limit by {method}, k = {len(x)}, depth {depth}" + f", M = {points or 0:,}" * bool(
        points
    )
    beside = f"NumPy Monte Carlo, M = {plain_points:,}"
    return Row(work, beside, ours, theirs, None, f"scale {our_error:.0e}; {their_error:.0e}")


def plain_density(atoms, points, nodes=256):
    """The inversion integral on a grid of frequencies."""
    t = (np.arange(nodes) + 0.5 - nodes / 2) * 24 / nodes
    frequencies = np.stack(np.meshgrid(t, t, indexing="ij"), axis=-1)
    cf = np.exp(-(np.abs(frequencies @ atoms.T) ** ALPHA).sum(axis=-1))
    first, second = (np.exp(1j * np.outer(column, t)) for column in points.T)
    return ((first @ cf) * second).sum(axis=1).real * ((t[1] - t[0]) / (2 * np.pi)) ** 2


def density_row(side):
    atoms, line = np.array([[1, 1], PAPER_INPUTS]), np.linspace(-6, 6, side)
    points = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    exact = pdf(points @ np.linalg.inv(atoms), ALPHA).prod(axis=1) / abs(np.linalg.det(atoms))
    SpectralMeasure(ALPHA, atoms).pdf(points[0])
    ours, our_values = best_time(lambda _: SpectralMeasure(ALPHA, atoms).pdf(points))
    theirs, their_values = best_time(lambda _: plain_density(atoms, points))
    errors = (np.abs(values / exact - 1).max() for values in (our_values, their_values))
    accuracy = "{:.0e}; {:.0e}".format(*errors)
    work = f"pdf of a new limit on a {side} × {side} grid"
    return Row(work, "NumPy, inversion on a frequency grid", ours, theirs, None, accuracy)


def rows():
    many = np.linspace(PAPER_INPUTS[0], 2, 200)
    yield sampling_row()
    yield recursion_row("mc", PAPER_INPUTS, 10, 1000)
    yield recursion_row("mc", many, 10, 1000)
    yield recursion_row("qmc", PAPER_INPUTS, 10, 1024)
    yield recursion_row("qmc", PAPER_INPUTS, 10, 100_000, plain_points=4000, repeats=2)
    yield recursion_row("qmc", many, 10, 4096, plain_points=4096, repeats=2)
    yield recursion_row("quadrature", PAPER_INPUTS[:1], 10)
    yield recursion_row("quadrature", PAPER_INPUTS, 10, plain_points=4000, repeats=2)
    yield density_row(5)
    yield density_row(200)

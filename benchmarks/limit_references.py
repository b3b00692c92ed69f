"""Values of the limit computed without its recursion, for the tests and the accuracy table."""

import math
from functools import lru_cache

import mpmath
import numpy as np
from scipy.special import loggamma

from stablenets.stable.law import pdf
from stablenets.sums.weighted_sum import stable_sums

PAPER_INPUTS = [-0.5, 1.0]
EXACT_DENSITIES = {
    1.0: lambda s: 1 / (mpmath.pi * (1 + s * s)),
    2.0: lambda s: mpmath.exp(-s * s / 4) / mpmath.sqrt(4 * mpmath.pi),
}


def mellin_scales(alpha):
    """For tanh and unit scales: depth 2 at both of the paper's inputs, then depth 10 at the first.

    By Parseval's formula, E g(σ|S|) is an integral of the Mellin transform of g = tanh^α times
    σ^s E|S|^s = σ^s Γ(1 − s/α) / (Γ(1 − s) cos(πs/2)), along Re s = α/3. No density is needed.
    """
    step, turn = 0.1, alpha / 20
    logs, s = np.arange(-50 / alpha, 3.5, step), alpha / 3 + 1j * np.arange(turn / 2, 20, turn)
    x = np.exp(logs)
    slopes = alpha * np.tanh(x) ** (alpha - 1) / np.cosh(x) ** 2 * x
    transform = np.exp(-np.outer(s, logs)) @ slopes * step / s
    terms = transform * np.exp(loggamma(1 - s / alpha) - loggamma(1 - s)) / np.cos(np.pi * s / 2)

    def scale(x, depth):
        exponent = 1 + abs(x) ** alpha
        for _ in range(depth - 1):
            exponent = 1 + (terms * exponent ** (s / alpha)).real.sum() * turn / np.pi
        return exponent ** (1 / alpha)

    return scale(PAPER_INPUTS[0], 2), scale(PAPER_INPUTS[1], 2), scale(PAPER_INPUTS[0], 10)


MELLIN_SCALES = {alpha: mellin_scales(alpha) for alpha in (0.5, 1.0, 1.5, 2.0)}


def mpmath_scale(net, x, function, kinks=()):
    """The scale recursion of one input, at α = 1 or 2, where the density is elementary."""
    alpha, density = net.alpha, EXACT_DENSITIES[net.alpha]
    with mpmath.workdps(20):
        bias, weight = mpmath.mpf(net.sigma_b) ** alpha, mpmath.mpf(net.sigma_w) ** alpha
        scale = (bias + weight * abs(mpmath.mpf(x)) ** alpha) ** (1 / alpha)
        for _ in range(net.depth - 1):

            def term(log_s, scale=scale):
                s = mpmath.exp(log_s)
                both = abs(function(scale * s)) ** alpha + abs(function(-scale * s)) ** alpha
                return both * density(s) * s

            last = 3 if alpha == 2 else 90
            cuts = [-60, -20, -5, 0, 2, 8, 30, *(mpmath.log(kink / scale) for kink in (1, *kinks))]
            mean = mpmath.quad(term, sorted({min(cut, last) for cut in [*cuts, last]}))
            scale = (bias + weight * mean) ** (1 / alpha)
        return float(scale)


@lru_cache(maxsize=2)
def stable_lattice(alpha, order, reach):
    """Nodes and weights for two independent St(α, 1), from a stretched Fibonacci lattice.

    Its axes are the logarithms of their ratio and of their geometric mean, so that a saturated
    activation has its steps along one axis.
    """
    step, count = 1, 1
    for _ in range(order - 2):
        step, count = count, step + count
    width, end = 1.5 / alpha, math.asinh((reach + 10 * alpha) / 1.5)
    even = end * (
        (2 * np.array([np.arange(count), np.arange(count) * step % count]) + 1) / count - 1
    )
    ratios, means = width * np.sinh(even)
    sizes = np.exp([means + ratios / 2, means - ratios / 2])
    weights = (pdf(sizes, alpha) * sizes * 2 * end * width * np.cosh(even)).prod(axis=0) / count
    return np.kron([1, 1, -1, -1], sizes[0]), np.kron([1, -1, 1, -1], sizes[1]), np.tile(weights, 4)


def hidden_sizes(net, x, directions, order, reach):
    """|σ_w t·φ(f)|^α on the lattice for each t, with its weights. f is the first layer, I = 1."""
    bias, weight, masses = stable_lattice(net.alpha, order, reach)
    hidden = net.activation.function(net.sigma_b * bias + net.sigma_w * np.outer(x, weight))
    for t in directions:
        yield np.abs(net.sigma_w * sum(map(np.multiply, t, hidden))) ** net.alpha, masses


def with_bias(net, directions, exponents):
    biases = np.abs(net.sigma_b * np.sum(directions, axis=1)) ** net.alpha
    return (biases + exponents) ** (1 / net.alpha)


def lattice_scales(net, x, directions, order=25, reach=18):
    """The scales at depth 2, by direct integration over the bias and the weight."""
    terms = hidden_sizes(net, x, directions, order, reach)
    return with_bias(net, directions, [(sizes * masses).sum() for sizes, masses in terms])


def log_scaled_scales(net, x, directions, order=25):
    """The n log n limit at depth 2, from the characteristic function of the finite network.

    With Y = |σ_w t·φ(f)|^α and y = n log n, minus its logarithm is n E(1 − exp(−Y / y)) to first
    order, that is y E(1 − exp(−Y / y)) / log n. The limit is the slope of the numerator in log y.
    """
    slopes = []
    for sizes, masses in hidden_sizes(net, x, directions, order, 36):
        low, high = (-y * (np.expm1(-sizes / y) * masses).sum() for y in (1e7, 1e10))
        slopes.append((high - low) / math.log(1e3))
    return with_bias(net, directions, slopes)


def brute_force_scales(net, x, draws, rng):
    """The scales at the last layer along (1, 0), (0, 1) and (1, −1), by plain Monte Carlo.

    It works with the mean and half the difference of the outputs, and pools atoms whose ratios of
    the two agree within a fifth, keeping the exponent of both.
    """
    alpha, halves = net.alpha, np.array([[0.5, 0.5], [0.5, -0.5]])
    hidden, block = np.reshape(x, (2, -1)).T @ halves, min(draws, 500_000)
    for _ in range(net.depth - 1):
        atoms = np.vstack([[net.sigma_b, 0], net.sigma_w * hidden])
        pools, marginals = np.zeros((2, 1024)), np.zeros(2)
        for _ in range(draws // block):
            mean, half = stable_sums(alpha, atoms, np.ones(len(atoms)), block, rng, threads=1).T
            outputs = net.activation.function(np.stack([mean + half, mean - half]))
            marginals += (np.abs(outputs) ** alpha).sum(axis=1) / draws
            parts = np.stack([outputs[0] + outputs[1], outputs[0] - outputs[1]]) / 2
            sizes = np.abs(parts) + 1e-300
            places = (np.log(sizes[1] / sizes[0]) * 5).clip(-150, 50) + 256
            places = places.astype(int) + 512 * (parts[0] * parts[1] < 0)
            pools += [np.bincount(places, size**alpha, 1024) / draws for size in sizes]
        hidden = pools.T ** (1 / alpha)
        hidden[512:, 1] *= -1
        hidden = hidden[pools.any(axis=0)]
    exponents = net.sigma_w**alpha * np.append(marginals, 2**alpha * pools[1].sum())
    return with_bias(net, [[1, 0], [0, 1], [1, -1]], exponents)


def gaussian_process_scales(net, x, directions):
    """The scales at α = 2 from the arcsine kernel of erf or the arc-cosine kernel of ReLU."""
    x = np.reshape(x, (len(x), -1))
    moments = x @ x.T
    for _ in range(net.depth - 1):
        covariance = 2 * (net.sigma_b**2 + net.sigma_w**2 * moments)
        variances = np.diag(covariance)
        if net.activation.name == "erf":
            spreads = np.sqrt(np.outer(1 + 2 * variances, 1 + 2 * variances))
            moments = 2 / np.pi * np.arcsin(2 * covariance / spreads)
        else:
            spreads = np.sqrt(np.outer(variances, variances))
            angles = np.arccos((covariance / spreads).clip(-1, 1))
            moments = spreads * (np.sin(angles) + (np.pi - angles) * np.cos(angles)) / (2 * np.pi)
    exponents = net.sigma_w**2 * np.einsum("ti,ij,tj->t", directions, moments, directions)
    return with_bias(net, directions, exponents)


def fan_of_directions(count):
    """The axes and diagonals, then `count` other directions."""
    angles = (np.arange(count) + 0.37) * np.pi / count
    return np.vstack([[[1, 0], [0, 1], [1, -1], [1, 1]], np.c_[np.cos(angles), np.sin(angles)]])

"""Does an ordered phase exist for α < 2? Run this file to print the evidence, in two minutes."""

from itertools import islice, takewhile

import numpy as np

from stablenets import Network
from stablenets.experiments.studies.depths import MERGED, ending
from stablenets.experiments.studies.separation import StableSeparations, gaussian_separations
from stablenets.layers import Dense
from stablenets.layers.activations import as_activation
from stablenets.networks.limits.recursion import limit_layers

TANH = as_activation("tanh")


def separations(alpha, sigma_w, sigma_b=1.0, seed=0, least=MERGED):
    if alpha == 2:
        return gaussian_separations(TANH, sigma_w, sigma_b)
    rng = np.random.default_rng(seed)
    return StableSeparations(alpha, least, rng).follow(TANH, sigma_w, sigma_b, rng)


def by_quadrature(alpha, sigma_w, depth, x):
    layers = [Dense(1, 0), *["tanh", Dense(sigma_w)] * (depth - 1)]
    limits = limit_layers(Network(alpha, layers=layers), x)
    scales = np.array([limit.scale([[1, 0], [0, 1], [1, -1]]) for limit in limits])
    return scales[:, 2] / scales[:, :2].sum(axis=1)


def critical_scale(alpha, sigma_b, seed):
    """The largest weight scale at which the outputs merge, by bisection between 0.25 and 64."""
    low, high = 0.25, 64.0
    for _ in range(12 if alpha == 2 else 8):
        middle = (low * high) ** 0.5
        merges = ending(separations(alpha, middle, sigma_b, seed), alpha)["phase"] == "merge"
        low, high = (middle, high) if merges else (low, middle)
    return (low * high) ** 0.5


def main():
    np.set_printoptions(precision=3)
    print("The factor of layers 2 to 5, 10 and 30, from a separation δ (α = 1, σ_w = 0.5)")
    for delta in 1e-2, 1e-4, 1e-6, 1e-8:
        found = by_quadrature(1, 0.5, 30 if delta > 1e-5 else 10, [[1, delta], [1, -delta]])
        factors = found[1:] / found[:-1]
        print(f"  δ = {delta:g}:", factors[:4], factors[8], factors[28:])

    print("The factor of a layer while δ^α falls past 1e-10, 1e-20, 1e-40 and 1e-60 (σ_w = 0.5)")
    for alpha in 0.5, 1, 1.5, 1.9:
        masses = (one**alpha for one in separations(alpha, 0.5, least=1e-60))
        logs = np.log10(list(takewhile(lambda mass: mass > 1e-60, islice(masses, 5000))))
        bands = [logs[(logs < -high) & (logs > -high - 10)] for high in (0, 10, 30, 50)]
        print(f"  α = {alpha}:", np.array([10 ** (np.diff(b).mean() / alpha) for b in bands]))

    print("The separation at layer 30: general quadrature, and three runs of the deep recursion")
    for alpha, sigma_w in (0.5, 4), (1, 0.7), (1, 2), (1.5, 0.7), (1.5, 2):
        runs = [next(islice(separations(alpha, sigma_w, seed=seed), 29, None)) for seed in range(3)]
        general = by_quadrature(alpha, sigma_w, 30, np.eye(2))[-1]
        print(f"  α = {alpha}, σ_w = {sigma_w}: {general:.3g}", np.array(runs))

    print("The critical weight scale, for σ_b = 1 with two seeds, and for σ_b = 0")
    for alpha in 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2:
        found = [critical_scale(alpha, *case) for case in ((1, 0), (1, 1), (0, 0))]
        print(f"  α = {alpha}:", np.array(found), flush=True)


if __name__ == "__main__":
    main()

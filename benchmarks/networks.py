"""Finite networks beside plain NumPy, and `stable.rvs` beside SciPy."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict
from itertools import product

import numpy as np
from plain_network import plain_networks
from scipy import special, stats
from timing import Row, best_time

from stablenets import Network, stable
from stablenets.networks.finite import FiniteNetworks

X = [[-0.5], [1.0]]
PLAIN = {"tanh": np.tanh, "erf": special.erf, "relu": lambda s: np.maximum(s, 0)}
AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def plain(alpha, x, width, depth, size, phi=np.tanh, divisor=None):
    """Seconds a network, and the draws. Batches of 100,000 weights a layer are its quickest."""
    rng, batch = np.random.default_rng(0), max(100_000 // width**2, 1)
    start = time.process_time()
    draws = [
        plain_networks(alpha, x, width, depth, batch, rng, phi, divisor=divisor)[:, 0]
        for _ in range(-(-size // batch))
    ]
    return (time.process_time() - start) / (len(draws) * batch), np.vstack(draws)


def same_law(p_values):
    return f"same law: least KS p-value {min(p_values):.2f} of {len(p_values)}"


def figure1(label="", size=100_000, baseline_size=200):
    Network(1.5, 3).sample(X, 10, 10)
    ours, by_panel, theirs, p_values = 0.0, 0.0, 0.0, []
    for alpha in 0.5, 1, 1.5, 2:
        start = time.process_time()
        networks = FiniteNetworks(Network(alpha, 10), X, 300, rng=0)
        draws = networks.outputs(range(size), [2, 10], threads=1)[:, :, 0]
        middle = time.process_time()
        Network(alpha, 2).sample(X, 300, size, rng=0, threads=1)
        ours += middle - start
        by_panel += time.process_time() - start
        for depth, own in zip((2, 10), draws, strict=True):
            seconds, other = plain(alpha, X, 300, depth, baseline_size)
            theirs += seconds * size
            p_values += [stats.ks_2samp(own @ t, other @ t).pvalue for t in ([1, 0], [1, -1])]
    for work, seconds in ("one pass, as in the pipeline", ours), ("panel by panel", by_panel):
        name = f"Figure 1's networks, {work}{label}"
        scale = 100_000 / size
        yield Row(
            name,
            "plain NumPy",
            seconds * scale,
            theirs * scale,
            None if label else 150,
            same_law(p_values),
        )


def sample_row(name, cases, target):
    """The case with the worst ratio, at depth 10."""
    results, p_values = [], []
    for alpha, k, width, activation in cases:
        x, net = np.linspace(-0.5, 1, k)[:, None], Network(alpha, 10, activation=activation)
        size = max(int(3e7 / width**2 / (1 + k / 8)), 3)
        ours, own = best_time(lambda seed, n=net, a=(x, width, size): n.sample(*a, seed, threads=1))
        divisor = width * np.log(width) if net.needs_log_scaling else width
        phi = PLAIN.get(activation, activation)
        theirs, other = plain(alpha, x, width, 10, max(size // 40, 1), phi, divisor)
        results.append((theirs * size / ours, ours, theirs * size, alpha, activation))
        if len(other) >= 30:
            p_values.append(stats.ks_2samp(own[:, 0], other[:, 0]).pvalue)
    _, ours, theirs, alpha, activation = min(results, key=lambda result: result[0])
    worst = f" (worst: α = {alpha}, {getattr(activation, '__name__', activation)})"
    accuracy = same_law(p_values) if p_values else "too few baseline draws to compare"
    return Row(f"`Network.sample`, {name}{worst}", "plain NumPy", ours, theirs, target, accuracy)


def rvs_rows():
    stable.rvs(1.5, size=10)
    for size, alpha, beta in (10**6, 1.5, 0), (10**6, 0.7, 0.8), (10**6, 1, 0.5), (10, 1.5, 0.5):
        ours, own = best_time(lambda seed, a=(alpha, beta, 0, 1, size): stable.rvs(*a, seed), 7)
        theirs, other = best_time(
            lambda seed, a=(alpha, beta), n=size: stats.levy_stable.rvs(
                *a, size=n, random_state=seed
            )
        )
        gaps = [stats.kstest(one, stable.cdf, (alpha, beta)).statistic for one in (own, other)]
        name = f"`stable.rvs`, {size:,} draws, α = {alpha}, β = {beta}"
        accuracy = f"KS distance {gaps[0]:.1g}; {gaps[1]:.1g}"
        yield Row(name, "`levy_stable.rvs`", ours, theirs, 8 if size > 10 else None, accuracy)


def two_threads():
    (one, first), (two, second) = (
        best_time(
            lambda _, threads=threads: Network(1.5, 10).sample(X, 300, 10_000, 0, threads=threads),
            clock=time.perf_counter,
        )
        for threads in (1, 2)
    )
    accuracy = "identical draws" if (first == second).all() else "THE DRAWS DIFFER"
    return Row("`Network.sample` on two cores", "one core", two, one, 1.8, accuracy)


def rows():
    yield from figure1()
    child = subprocess.check_output([sys.executable, __file__], env=os.environ | AVX2_ONLY)
    yield from (Row(**row) for row in json.loads(child))
    for k, width in product((2, 3, 16), (50, 300, 2000)):
        cases = product((0.7, 1.3, 1.9), [k], [width], ("erf", "relu"))
        yield sample_row(f"k = {k}, width {width:,}", cases, 50)
    for width in 50, 300:
        yield sample_row(
            f"k = 200, width {width}", product((0.7, 1.9), [200], [width], ["tanh"]), 5
        )
        yield sample_row(f"own callable, width {width}", [(1.3, 2, width, np.arctan)], 5)
    yield sample_row("k = 2, width 300, small α", [(0.25, 2, 300, "tanh")], None)
    yield two_threads()
    yield from rvs_rows()


if __name__ == "__main__":
    print(json.dumps([asdict(next(figure1(", AVX2 only on both sides", size=20_000)))]))

"""Finite networks beside plain NumPy, which draws every weight matrix in full."""

import time

import numpy as np
from plain_layers import plain_layers
from plain_network import plain_networks
from scipy import stats
from timing import Row, best_time

from stablenets import Network
from stablenets.layers import Conv, Dense, Flatten, Residual
from stablenets.networks.finite import FiniteNetworks

X = [[-0.5], [1.0]]
WIDTH = 300


def one_at_a_time(network, size):
    """Seconds a network, and the draws. At these widths NumPy is quickest without batches."""
    rng, start = np.random.default_rng(0), time.process_time()
    draws = np.vstack([network(rng) for _ in range(size)])
    return (time.process_time() - start) / size, draws


def same_law(pairs):
    p_values = [stats.ks_2samp(a @ t, b @ t).pvalue for a, b in pairs for t in ([1, 0], [1, -1])]
    return f"same law: least KS p-value {min(p_values):.2f} of {len(p_values)}"


def figure1(size=100_000, baseline_size=200):
    ours, theirs, pairs = 0.0, 0.0, []
    for alpha in 0.5, 1, 1.5, 2:
        networks = FiniteNetworks(Network(alpha, 10), X, WIDTH, rng=0)
        networks.outputs(range(1), [2, 10])
        seconds, draws = best_time(
            lambda _, n=networks: n.outputs(range(size), [2, 10], threads=1), 1
        )
        ours += seconds
        for depth, own in zip((2, 10), draws[:, :, 0], strict=True):
            seconds, other = one_at_a_time(
                lambda rng, a=alpha, d=depth: plain_networks(a, X, WIDTH, d, 1, rng)[:, 0],
                baseline_size,
            )
            theirs += seconds * size
            pairs.append((own, other))
    return Row("Figure 1's networks", "plain NumPy", ours, theirs, accuracy=same_law(pairs))


def layers_row(name, net, x, width, size, baseline_size=100):
    x = np.asarray(x, dtype=float)
    ours, own = best_time(lambda seed: net.sample(x, width, size, seed, threads=1))
    widths = net.widths(width)
    theirs, other = one_at_a_time(
        lambda rng: plain_layers(net.alpha, net.layers, x, widths, 1, rng)[..., 0], baseline_size
    )
    accuracy = same_law([(own[:, :2], other[:, :2])])
    return Row(f"{size:,} {name}", "plain NumPy", ours, theirs * size, accuracy=accuracy)


def rows():
    yield figure1()
    residual = Network(1.5, layers=[Dense(), *[Residual(["tanh", Dense()])] * 8, "tanh", Dense()])
    yield layers_row("residual networks, depth 10, width 300", residual, X, WIDTH, 3000)
    student = Network(1.5, 10, weights="student")
    yield layers_row("networks with Student weights, depth 10, width 300", student, X, WIDTH, 3000)
    cnn = Network(
        1.5, layers=[Conv(3, fan_in=True), *["tanh", Conv(3)] * 2, "tanh", Flatten(), Dense()]
    )
    images = np.random.default_rng(0).random((10, 1, 8, 8))
    yield layers_row("CNNs with 64 channels, at ten 8 × 8 images", cnn, images, 64, 300)

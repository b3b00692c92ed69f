"""A list of layers in plain NumPy: the baseline, and the tests' independent reference.

It reads the settings of the product's layers and none of their code. Units are
networks × k × channels × positions….
"""

import itertools
import math

import numpy as np
from plain_network import chambers_mallows_stuck
from scipy import special, stats

PLAIN = {
    "tanh": np.tanh,
    "erf": special.erf,
    "sigmoid": special.expit,
    "relu": lambda s: np.maximum(s, 0),
    "leaky_relu": lambda s: np.where(s > 0, s, s / 100),
    "gelu": lambda s: s * special.erfc(-s / 2**0.5) / 2,
    "silu": lambda s: s * special.expit(s),
    "identity": lambda s: s,
}
BOUNDED = {"tanh", "erf", "sigmoid"}


def plain_weights(alpha, law, shape, rng):
    """Weights with the tail of St(α, 1)."""
    if law == "stable":
        return chambers_mallows_stuck(alpha, shape, rng)
    tail = 2 * math.gamma(alpha) * math.sin(math.pi * alpha / 2) / math.pi
    if law == "pareto":
        return rng.choice([-1.0, 1.0], shape) * (tail / (1 - rng.random(shape))) ** (1 / alpha)
    own = 2 * stats.t.sf(1e8, alpha) * 1e8**alpha
    return rng.standard_t(alpha, shape) * (tail / own) ** (1 / alpha)


def patches(units, layer):
    """networks × k × (channels × taps) × positions…, for one kernel size and stride."""
    size, stride, dimensions = np.max(layer.kernel_size), layer.stride, units.ndim - 3
    zeros = {"same": ((size - 1) // 2, size // 2), "valid": (0, 0)}.get(layer.padding)
    padded = np.pad(units, [(0, 0)] * 3 + [zeros or (layer.padding,) * 2] * dimensions)
    ends = [length - size + 1 for length in padded.shape[3:]]
    shifted = [
        padded[(..., *(slice(at, at + end, stride) for at, end in zip(tap, ends, strict=True)))]
        for tap in itertools.product(range(size), repeat=dimensions)
    ]
    return np.concatenate(shifted, axis=2)


def plain_layers(alpha, layers, x, widths, size, rng, log_scaling=True):
    """size × k × units × positions…, for `x` of k × channels × positions… and each sum's width."""
    widths, state = iter(widths), {"first": True, "bounded": False, "channels": np.shape(x)[1]}

    def weighted(units, layer):
        terms = patches(units, layer) if hasattr(layer, "kernel_size") else units
        n, count, made = state["channels"], terms.shape[2], next(widths)
        divisor = count if layer.fan_in else 1 if state["first"] else n
        if log_scaling and alpha < 2 and n > 1 and not (state["first"] or state["bounded"]):
            divisor *= math.log(n)
        state.update(first=False, bounded=False, channels=made)
        weights = plain_weights(alpha, layer.weights, (size, made, count), rng)
        biases = layer.sigma_b * chambers_mallows_stuck(alpha, (size, made, 1), rng)
        flat = np.moveaxis(terms, 2, 1).reshape(len(terms), count, -1)
        sums = layer.sigma_w * divisor ** (-1 / alpha) * (weights @ flat) + biases
        return np.moveaxis(sums.reshape(size, made, len(x), *terms.shape[3:]), 1, 2)

    def through(layers, units):
        for layer in layers:
            kind = type(layer).__name__
            if kind in ("str", "Activation"):
                name = getattr(layer, "name", layer)
                units, state["bounded"] = PLAIN[name](units), state["bounded"] or name in BOUNDED
            elif kind == "Flatten":
                units = units.reshape(*units.shape[:2], -1)
            elif kind == "GlobalAvgPool":
                units = units.reshape(*units.shape[:3], -1).mean(axis=3)
            elif kind == "Residual":
                units = units + through(layer.layers, units)
            else:
                units = weighted(units, layer)
        return units

    return through(layers, np.asarray(x, dtype=float)[None])

"""The baseline, and the tests' independent reference: a network in plain NumPy and float64."""

import numpy as np


def chambers_mallows_stuck(alpha, shape, rng):
    """Standard symmetric stable draws."""
    angle = rng.uniform(-np.pi / 2, np.pi / 2, shape)
    exponential = rng.exponential(size=shape)
    return (
        np.sin(alpha * angle)
        / np.cos(angle) ** (1 / alpha)
        * (np.cos((1 - alpha) * angle) / exponential) ** ((1 - alpha) / alpha)
    )


def plain_networks(alpha, x, width, depth, size, rng, phi=np.tanh, sigmas=(1, 1), divisor=None):
    """size × width × k outputs. Every weight matrix is drawn in full, and all are held at once."""
    layer, factor = np.asarray(x, dtype=float).T, 1.0
    for number in range(depth):
        inputs = phi(layer) if number else layer
        weights = sigmas[0] * chambers_mallows_stuck(alpha, (size, width, inputs.shape[-2]), rng)
        biases = sigmas[1] * chambers_mallows_stuck(alpha, (size, width, 1), rng)
        layer = factor * (weights @ inputs) + biases
        factor = (divisor or width) ** (-1 / alpha)
    return layer

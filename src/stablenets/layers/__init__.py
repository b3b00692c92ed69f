"""The layers of a network. To add one, subclass `Layer`, or `Weighted` if it has weights."""

from stablenets.layers.activations import Activation
from stablenets.layers.layer import Layer
from stablenets.layers.pooling import Flatten, GlobalAvgPool
from stablenets.layers.residual import Residual
from stablenets.layers.weighted import Conv, Dense, Weighted

__all__ = [
    "Activation",
    "Conv",
    "Dense",
    "Flatten",
    "GlobalAvgPool",
    "Layer",
    "Residual",
    "Weighted",
]

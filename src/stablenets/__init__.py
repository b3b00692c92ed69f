"""Neural networks with α-stable weights, their wide limits, and the stable law."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stablenets import stable
    from stablenets.layers.activations import Activation
    from stablenets.network import Network
    from stablenets.spectral.measure import SpectralMeasure

__all__ = ["Activation", "Network", "SpectralMeasure", "stable"]

_HOMES = {
    "Activation": "layers.activations",
    "Network": "network",
    "SpectralMeasure": "spectral.measure",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command and the Snakefile start without Numba."""
    if name == "stable":
        return import_module("stablenets.stable")
    if name in _HOMES:
        return getattr(import_module(f"stablenets.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'stablenets' has no attribute {name!r}")

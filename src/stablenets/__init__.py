"""Neural networks with α-stable weights, their wide limits, and the stable law."""

from typing import TYPE_CHECKING

from stablenets.numerics.lazy import lazy_names

if TYPE_CHECKING:
    from stablenets import layers, stable
    from stablenets.checkpoints.fits import fit_model
    from stablenets.layers.activations import Activation
    from stablenets.network import Network
    from stablenets.prediction.classifier import StableClassifier
    from stablenets.prediction.regressor import StableRegressor
    from stablenets.spectral.measure import SpectralMeasure

__version__ = "0.2.0"
__all__ = [
    "Activation",
    "Network",
    "SpectralMeasure",
    "StableClassifier",
    "StableRegressor",
    "fit_model",
    "layers",
    "stable",
]
__getattr__, __dir__ = lazy_names(globals())

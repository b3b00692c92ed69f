"""How far one panel's network sample, limit sample and accurate limit lie from each other."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stablenets.experiments.comparison.distances import ks_between, ks_noise, ks_to_stable
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import ppf


def projections(k: int) -> dict[str, Floats]:
    """The directions along which one or two outputs are compared."""
    if k == 1:
        return {"first": np.ones(1)}
    directions = np.array([[1.0, 0], [0, 1], [1, 1], [1, -1]])
    return dict(zip(("first", "second", "sum", "difference"), directions, strict=True))


def agreement_rows(
    network: Floats, limit: Floats, accurate: SpectralMeasure
) -> Iterator[dict[str, Any]]:
    """One row per projection, for two samples of the same size and of one or two columns."""
    for name, t in projections(accurate.dimension).items():
        of_network, of_limit = (network * t).sum(axis=1), (limit * t).sum(axis=1)
        scale = float(accurate.scale(t))
        yield {
            "projection": name,
            "samples": len(network),
            "ks_network_limit": ks_between(of_network, of_limit),
            "ks_two_sample_noise": ks_noise(len(network), len(limit)),
            "ks_network_accurate": ks_to_stable(of_network, accurate.alpha, scale),
            "ks_limit_accurate": ks_to_stable(of_limit, accurate.alpha, scale),
            "ks_one_sample_noise": ks_noise(len(network)),
            "median_network": np.median(np.abs(of_network)),
            "median_limit": np.median(np.abs(of_limit)),
            "median_accurate": scale * ppf(0.75, accurate.alpha),
            "scale_accurate": scale,
        }


def enclosure_rows(
    probabilities: Sequence[float], shares: Floats, samples: int
) -> Iterator[dict[str, Any]]:
    """The shares of a sample inside a law's contours. `noise` is two standard errors."""
    for probability, share in zip(probabilities, shares, strict=True):
        noise = 2 * np.sqrt(probability * (1 - probability) / samples)
        yield {"probability": probability, "share_of_network": share, "noise": noise}

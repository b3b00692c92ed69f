"""How far one panel's network sample, limit sample and accurate limit lie from each other."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stablenets.experiments.comparison.distances import ks_between, ks_noise, ks_to_stable
from stablenets.experiments.projections import PROJECTIONS, ROUNDING, is_resolved
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import ppf


def _draws_resolve(accurate: SpectralMeasure, t: Floats, samples: int) -> bool:
    """Whether too few draws lose their projection to rounding for a distance to notice.

    Heavy tails make this stricter than `is_resolved`, since some outputs are far above their scale.
    """
    scale, outputs = float(accurate.scale(t)), accurate.scale(np.eye(len(t)))
    if not is_resolved(scale, outputs, t):
        return False
    if np.count_nonzero(t) == 1 or not scale:
        return True
    lost_share = (np.finfo(float).eps * outputs.max() / scale) ** min(accurate.alpha, 1)
    return bool(lost_share < ks_noise(samples))


def agreement_rows(
    network: Floats, limit: Floats, accurate: SpectralMeasure
) -> Iterator[dict[str, Any]]:
    """One row per projection, for two samples of the same size and of one or two columns.

    What rounding would decide is NaN.
    """
    k = accurate.dimension
    for name, projection in PROJECTIONS.items():
        if projection.inputs > k:
            continue
        t = projection.direction(k)
        of_network, of_limit = (network * t).sum(axis=1), (limit * t).sum(axis=1)
        scale, resolved = float(accurate.scale(t)), _draws_resolve(accurate, t, len(network))
        row = {
            "projection": name,
            "samples": len(network),
            "ks_network_limit": ks_between(of_network, of_limit),
            "ks_two_sample_noise": ks_noise(len(network), len(limit)),
            "ks_network_accurate": ks_to_stable(of_network, accurate.alpha, scale),
            "ks_limit_accurate": ks_to_stable(of_limit, accurate.alpha, scale),
            "ks_one_sample_noise": ks_noise(len(network)),
            "median_network": _median_size(of_network, network, t),
            "median_limit": _median_size(of_limit, limit, t),
            "median_accurate": scale * ppf(0.75, accurate.alpha),
            "scale_accurate": scale,
        }
        if not resolved:
            measured = [key for key in row if key.endswith(("network", "limit", "accurate"))]
            row |= dict.fromkeys(measured, np.nan)
        yield row | {"resolved": resolved}


def _median_size(projected: Floats, sample: Floats, t: Floats) -> float:
    median = float(np.median(np.abs(projected)))
    rounding = ROUNDING * np.median(np.abs(sample[:, 0])) if np.count_nonzero(t) > 1 else 0
    return median if median >= rounding else np.nan

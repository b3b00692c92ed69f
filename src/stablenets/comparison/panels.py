"""Everything that one panel of Figure 1 draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stablenets.arguments import Floats
from stablenets.comparison.contours import exact_outline, sample_outline
from stablenets.spectral.measure import SpectralMeasure

_MEAN_AND_DIFFERENCE = np.array([[0.5, 1.0], [0.5, -1.0]])


def _distribution_gap(network: Floats, limit: Floats) -> Floats:
    """The graph of the network's distribution function less the limit's."""
    at = np.quantile(network, np.linspace(0.001, 0.999, 500))
    shares = [np.searchsorted(np.sort(one), at, "right") / len(one) for one in (network, limit)]
    return np.column_stack([at, shares[0] - shares[1]])


def panel(
    network: Floats, limit: Floats | SpectralMeasure, probabilities: Sequence[float]
) -> dict[str, Any]:
    """Outlines of a network sample and of a limit (a sample or a measure), and their windows.

    `window` is the half-width that holds the largest probability of each of the network's
    outputs. The `rotated_` entries are the same in mean and difference; `rotated_unit` is the
    lower quartile of their sizes. For one input, `gap` compares distribution functions.
    """
    if isinstance(limit, SpectralMeasure):
        limit_outline, flat_limit = exact_outline(limit, probabilities)
    else:
        limit_outline, flat_limit = sample_outline(limit, probabilities)
    network_outline, flat_network = sample_outline(network, probabilities)
    parts = {
        "network": network_outline,
        "limit": limit_outline,
        "flat": flat_network or flat_limit,
        "inputs": network.shape[1],
        "window": np.quantile(np.abs(network), max(probabilities), axis=0),
    }
    if network.shape[1] == 2:
        rotated = np.einsum("nk,ka->na", network, _MEAN_AND_DIFFERENCE)
        parts["rotated_unit"] = np.quantile(np.abs(rotated), 0.25, axis=0)
        for name in "network", "limit":
            parts[f"rotated_{name}"] = np.einsum("nk,ka->na", parts[name], _MEAN_AND_DIFFERENCE)
    elif not isinstance(limit, SpectralMeasure):
        parts["gap"] = _distribution_gap(network[:, 0], limit[:, 0])
    return parts

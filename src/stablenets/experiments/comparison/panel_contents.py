"""Everything that one panel of Figure 1 draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stablenets.experiments.comparison.contours import exact_outline, sample_outline
from stablenets.experiments.comparison.warping import core_size
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import cdf

_MEAN_AND_DIFFERENCE = np.array([[0.5, 1.0], [0.5, -1.0]])


def _distribution(law: Floats | SpectralMeasure, at: Floats) -> Floats:
    if not isinstance(law, SpectralMeasure):
        return np.searchsorted(np.sort(law, axis=None), at, "right") / len(law)
    scale = float(law.scale([1]))
    return cdf(at, law.alpha, scale=scale) if scale else np.heaviside(at, 1)


def panel(
    network: Floats, limit: Floats | SpectralMeasure, probabilities: Sequence[float]
) -> dict[str, Any]:
    """Outlines of a network sample and of a limit (a sample or a measure), and their windows.

    `window` is a half-width that holds the outer contour, unless that would hide the inner ones.
    The `rotated_` outlines are in mean and difference, whose tails begin at `rotated_unit`.
    `inside` is the share of the network's draws within each of the limit's contours.
    For one input, `gap` compares the two distribution functions.
    """
    own = sample_outline(network, probabilities)
    if isinstance(limit, SpectralMeasure):
        other = exact_outline(limit, probabilities)
    else:
        other = sample_outline(limit, probabilities)
    inside = other.shares_inside(network)
    median, outer = np.quantile(np.abs(network), [0.5, max(probabilities)], axis=0).max(axis=1)
    parts: dict[str, Any] = {
        "network": own.points,
        "limit": other.points,
        "inside": np.full(len(probabilities), np.nan) if inside is None else inside,
        "flat": own.density is None or other.density is None,
        "inputs": network.shape[1],
        "window": min(1.5 * outer, 16 * median or np.inf) or 1.0,
    }
    if network.shape[1] == 2:
        rotated = np.einsum("nk,ka->na", network, _MEAN_AND_DIFFERENCE)
        parts["rotated_unit"] = [core_size(column) for column in rotated.T]
        for name in "network", "limit":
            parts[f"rotated_{name}"] = np.einsum("nk,ka->na", parts[name], _MEAN_AND_DIFFERENCE)
    else:
        at = np.quantile(network, np.linspace(0.001, 0.999, 500))
        parts["gap"] = np.column_stack([at, _distribution(network, at) - _distribution(limit, at)])
    return parts

"""E φ(f) φ(f′) for a Gaussian pair: in closed form where there is one, or by a Hermite series."""

import math

import numpy as np

from stablenets.layers import Activation
from stablenets.networks.limits.kernel.hermite import HermiteSeries
from stablenets.networks.limits.kernel.moments import Moments
from stablenets.numerics.arguments import Floats

_TWO_SLOPES = ("relu", "leaky_relu", "identity")


class Products:
    """It keeps the series of the activations that it has met."""

    def __init__(self) -> None:
        self._series: dict[tuple[int, ...], HermiteSeries] = {}

    def after(self, activations: tuple[Activation, ...], moments: Moments) -> Moments:
        """The moments of a Gaussian vector after the activations."""
        roots = np.sqrt(moments.squares())
        inverses = np.divide(1, roots, out=np.zeros_like(roots), where=roots > 0)
        correlations = moments.values * moments.outer(inverses)
        np.clip(correlations, -1, 1, out=correlations)
        spreads = moments.sizes[:, None] * roots
        name = activations[0].name if len(activations) == 1 and activations[0].builtin else ""
        # Each gives the root mean square of φ, and the products divided by two of those.
        if not activations:
            sizes, products = spreads, correlations
        elif name in _TWO_SLOPES:
            sizes, products = _two_slopes(*activations[0].slopes, spreads, correlations)
        elif name == "erf":
            sizes, products = _erf(moments, spreads, correlations)
        else:
            series = self._series.setdefault(
                tuple(map(id, activations)), HermiteSeries(activations)
            )
            sizes, products = series.products(moments, spreads, correlations)
        largest = sizes.max(axis=1)
        if sizes.shape[1] > 1:
            products *= moments.outer(sizes / np.where(largest > 0, largest, 1)[:, None])
        return Moments(largest, products, moments.rows)


def _two_slopes(left: float, right: float, spreads: Floats, rho: Floats) -> tuple[Floats, Floats]:
    """The arc-cosine kernel."""
    square = (left**2 + right**2) / 2
    bend = (right - left) ** 2 / (2 * math.pi * square)
    straight = left * right / square + bend * math.pi / 2
    products = rho * (straight + bend * np.arcsin(rho)) + bend * np.sqrt(1 - rho * rho)
    return spreads * math.sqrt(square), products


def _erf(moments: Moments, spreads: Floats, rho: Floats) -> tuple[Floats, Floats]:
    """The arcsine kernel."""
    gains = spreads / np.hypot(spreads, math.sqrt(0.5))
    safe = np.maximum(gains, 1e-100)  # its square must not underflow
    roots = np.sqrt(np.arcsin(safe**2))
    products = np.arcsin(rho * moments.outer(safe)) * moments.outer(1 / roots)
    return gains * (roots / safe) * math.sqrt(2 / math.pi), products

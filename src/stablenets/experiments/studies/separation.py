"""The limit at two inputs, followed through hundreds of layers.

The general quadrature is too slow for that, and cannot hold two outputs that agree to 16 digits.
Deep in a network the two outputs are exchangeable, which allows a small recursion of its own. It
follows their mean m and half their difference d. An atom is then described by the part p of its
mass that lies in d, as (m, d) = ((1 − p)^(1/α), ±p^(1/α)), and a measure by masses on a grid of p.
"""

from collections.abc import Iterator

import numpy as np

from stablenets.layers.activations import Activation
from stablenets.numerics.arguments import Floats
from stablenets.stable.draws import rvs
from stablenets.stable.law import logpdf, ppf

_NEAR_AXIS = np.array([0.02, 0.1, 0.3, 0.6, 1, 1.5, 2, 3, 4])  # a jump there flips one output
_POINTS = 4_096
_STEPS = np.array([1 / _POINTS, (5**0.5 - 1) / 2, 2**0.5 - 1, 0.5])  # of a lattice
_LEAST_STEP = 1e-6  # a smaller difference is linear in d, and would be lost to rounding
_LARGEST = 1e100


def _activated(activation: Activation, m: Floats, d: Floats, scale: float) -> tuple[Floats, Floats]:
    """The sizes of the mean and of half the difference of φ(m + d) and φ(m − d)."""
    step = np.maximum(np.abs(d), _LEAST_STEP * scale / (1 + scale))
    first, second = activation.function(m + step), activation.function(m - step)
    return np.abs(first + second) / 2, np.abs((first - second) * (d / step)) / 2


def gaussian_separations(activation: Activation, sigma_w: float, sigma_b: float) -> Iterator[float]:
    """At α = 2, m and d are independent, and the trapezoidal rule serves for both."""
    stretched = np.linspace(-3, 3, 96)
    nodes = np.sinh(stretched)
    weights = np.cosh(stretched) * np.exp(-(nodes**2) / 4)
    weights /= weights.sum()
    mean = difference = 1.0
    while 1 / _LARGEST < (scale := float(np.hypot(mean, difference))) < _LARGEST:
        yield difference / scale
        grid = np.broadcast_arrays(mean * nodes[:, None], difference * nodes[48:])
        m, d = _activated(activation, grid[0], grid[1], scale)
        mean = np.hypot(sigma_b, sigma_w * np.sqrt(2 * weights @ m**2 @ weights[48:]))
        difference = sigma_w * np.sqrt(2 * weights @ d**2 @ weights[48:])
    if not scale:
        yield 0.0


def _spread_over_decades(uniform: Floats, reach: Floats, width: float) -> tuple[Floats, Floats]:
    """Logarithms and their density: half are logistic around 0, and half even up to `reach`."""
    folded = (2 * uniform % 1).clip(1e-6, 1 - 1e-6)
    logs = np.where(uniform < 0.5, width * np.log(folded / (1 - folded)), folded * reach)
    logistic = 1 / (4 * width * np.cosh(logs / width / 2) ** 2)
    return logs, (logistic + ((logs >= 0) & (logs <= reach)) / reach) / 2


class StableSeparations:
    """The recursion at one α < 2, for an activation that grows slower than linearly.

    Rare large terms of d decide the next layer. So each point of the rule belongs to one atom,
    whose term is spread evenly over all decades, and counts by that term's share of the sum of
    all squared terms. The shares add up to 1, so the rule has no bias. Each layer has new points,
    so their errors, of about 4%, average out. `least_mass` is the least separation^α to resolve.
    """

    def __init__(self, alpha: float, least_mass: float, rng: np.random.Generator) -> None:
        self.alpha = alpha
        far = np.arange(np.floor(np.log(least_mass)) - 3, -_NEAR_AXIS[-1])
        logits = np.concatenate([[-np.inf], far, -_NEAR_AXIS[::-1], [0], _NEAR_AXIS, [np.inf]])
        self._parts = 1 / (1 + np.exp(-logits))
        self._m, self._d = (1 - self._parts) ** (1 / alpha), self._parts ** (1 / alpha)
        sides = np.abs([self._m + self._d, self._m - self._d])
        self._marginals = (sides**alpha).mean(axis=0)

        self._quantiles = ppf((np.arange(_POINTS) + 0.5) / _POINTS, alpha)
        self._pool = rvs(alpha, size=(8 * _POINTS, 2, len(logits) - 1), rng=rng)

        self._logs = np.linspace(-12 / alpha, (60 - np.log(least_mass)) / alpha, 4000)
        # The density of log |S|. Past 1e100 it is a power law to every digit.
        held = np.minimum(self._logs, np.log(_LARGEST))
        self._log_density = np.log(2) + held + logpdf(np.exp(held), alpha)
        self._log_density -= alpha * (self._logs - held)

    def follow(
        self, activation: Activation, sigma_w: float, sigma_b: float, rng: np.random.Generator
    ) -> Iterator[float]:
        """The separation at each layer, from two outputs that are independent."""
        alpha, masses, scale = self.alpha, 2.0 * (self._parts == 0.5), 1.0
        masses /= masses @ self._marginals
        weights = np.exp(self._log_density) * (self._logs[1] - self._logs[0]) / 2
        sizes = np.exp(np.minimum(self._logs, np.log(_LARGEST)))
        while scale > 1 / _LARGEST:
            yield float((masses @ self._parts) ** (1 / alpha) / scale)
            masses = sigma_w**alpha * self._image(activation, masses, scale, rng)
            # One output's scale has a recursion of its own, and the diagonal makes up the rest.
            values = np.abs(activation.function(scale * np.stack([sizes, -sizes])))
            exponent = sigma_b**alpha + sigma_w**alpha * (values**alpha @ weights).sum()
            off_diagonal = masses[1:] @ self._marginals[1:]
            masses *= min(1, exponent / (off_diagonal or 1))
            masses[0], scale = max(exponent - off_diagonal, 0), exponent ** (1 / alpha)
        if not scale:
            yield 0.0

    def _image(
        self, activation: Activation, masses: Floats, scale: float, rng: np.random.Generator
    ) -> Floats:
        """The masses of φ(f), where f has these masses and each output has this scale."""
        alpha, spread = self.alpha, (masses @ self._parts) ** (1 / self.alpha)
        # Atom 0, the diagonal, has no term in d. The others have two signs, of half the mass each.
        sizes = (masses[1:] / 2) ** (1 / alpha)
        m, d = sizes * self._m[1:], sizes * self._d[1:]
        # A term stops mattering when it saturates φ, this many e-folds above the scale of d.
        reach = np.log(np.maximum(self._d[1:] * max(scale, 1) / spread, 1)) + 2 / alpha
        chances = (d / spread) ** alpha * reach
        chances /= chances.sum()

        lattice = (np.arange(_POINTS) * _STEPS[:, None] + rng.random((4, 1))) % 1
        owners = np.searchsorted(np.cumsum(chances)[:-1], lattice[0])
        logs, density = _spread_over_decades(lattice[1], reach[owners], 1 / alpha)
        terms = spread * np.exp(logs) * np.sign(lattice[3] - 0.5)
        draws = terms / d[owners]
        start = rng.integers(len(self._pool) - _POINTS)
        others = self._pool[start : start + _POINTS].copy()
        others[np.arange(_POINTS), 0, owners] = 0
        others = others.reshape(_POINTS, -1)

        weights = np.exp(np.interp(np.log(np.abs(draws)), self._logs, self._log_density))
        shares = 1 / (1 + others**2 @ np.tile(d / spread, 2) ** 2 * np.exp(-2 * logs))
        weights *= shares / density / chances[owners]
        weights /= weights.sum()
        diagonal = masses[0] ** (1 / alpha) * self._quantiles[(lattice[2] * _POINTS).astype(int)]
        means = diagonal + others @ np.tile(m, 2) + draws * m[owners]
        new_m, new_d = _activated(activation, means, others @ np.append(d, -d) + terms, scale)
        totals = new_m**alpha + (in_d := new_d**alpha)
        # Sharing an atom between its neighbours on the grid keeps the scales of m and d exact.
        grid = np.arange(len(masses))
        places = np.interp(in_d / np.maximum(totals, 1e-300), self._parts, grid)
        below, totals = np.minimum(places.astype(int), grid[-2]), (weights * totals)
        upper = totals * (places - below)
        image = np.zeros(len(grid))
        np.add.at(image, below, totals - upper)
        np.add.at(image, below + 1, upper)
        return image

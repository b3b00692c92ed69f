"""Mehler's formula: E φ(s z) φ(s′ z′) = Σ_n c_n(s) c_n(s′) ρⁿ, for normals with correlation ρ.

The Hermite coefficients c_n are tabulated on a lattice of log s, as far as it is visited. A pair
whose series is still unsettled at its end, with a sharp φ and ρ near ±1, is integrated directly.
"""

import math
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from stablenets.layers import Activation
from stablenets.layers.layer import Indices
from stablenets.networks.limits.kernel.moments import Moments
from stablenets.networks.limits.quadrature.moment import ray_offsets
from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.numerics.lanes import lane, load, multiply_add, repeated

_TERMS = 2048  # the last two stand for all later even and all later odd ones
_LANES = 16
_ORDER = 8
_STEP = 1 / 128  # of the lattice
_STENCIL = np.arange(-2, 4)
_CHUNK = 16  # lattice points computed together
# Panels crowd towards 0, where a large spread makes φ sharp.
_RIGHT_EDGES = 0.1 * np.concatenate([2.0 ** np.arange(-24, 0), np.arange(1, 101)])
_EDGES = np.concatenate([-_RIGHT_EDGES[::-1], [0], _RIGHT_EDGES])
_HALVES = np.diff(_EDGES)[:, None] / 2
_NEGLIGIBLE = 1e-16
_UNSETTLED = 1e-7  # the series errs by about half of this at most


class HermiteSeries:
    """The series of some activations, applied one after another."""

    def __init__(self, activations: tuple[Activation, ...]) -> None:
        self._activations = activations
        self._growth = math.prod(one.growth for one in activations)
        # The builtin activations have no kink away from 0. Others may, which needs finer grids.
        self._smooth = all(one.builtin for one in activations)
        self._chunks: dict[int, tuple[Floats, Floats]] = {}

    def products(self, moments: Moments, spreads: Floats, rho: Floats) -> tuple[Floats, Floats]:
        """The root mean square of φ at each spread, and each product divided by two of those."""
        distinct, places = np.unique(spreads, return_inverse=True)
        places, ones = places.reshape(spreads.shape), np.ones(spreads.shape, np.intp)
        first, second = moments.outer(places, ones).ravel(), moments.outer(ones, places).ravel()
        sizes, coefficients = self._at(distinct)
        energies = (coefficients**2).reshape(len(distinct), -1, _LANES).sum(axis=2)
        tails = np.sqrt(np.cumsum(energies[:, ::-1], axis=1))[:, ::-1].copy()
        flat, products = rho.ravel(), np.empty(rho.size)
        _sum_series(coefficients, tails, first, second, flat, products)
        if coefficients.shape[1] == _TERMS:
            rests = np.hypot(*coefficients[:, -2:].T)
            close = np.flatnonzero(np.abs(flat) > _UNSETTLED ** (1 / _TERMS))
            a, b, near = first[close], second[close], flat[close]
            doubt = np.abs(near) ** _TERMS * rests[a] * rests[b]
            unsettled = close[(doubt > _UNSETTLED) & ((a != b) | (near < 1 - 1e-15))]
            for fineness in (1,) if self._smooth else (1, 3, 9):
                before = products[unsettled]
                for rows in batches(len(unsettled), max(8 // fineness**2, 1)):
                    part = unsettled[rows]
                    ends = np.stack([first[part], second[part]])
                    products[part] = self._directly(
                        distinct[ends], sizes[ends], flat[part], fineness
                    )
                unsettled = unsettled[np.abs(products[unsettled] - before) > _UNSETTLED]
        return sizes[places], products.reshape(rho.shape)

    def _function(self, values: Floats, unit: float = 1.0) -> Floats:
        for activation in self._activations:
            values, unit = activation.extended(values, unit), unit**activation.growth
        return values

    def _at(self, spreads: Floats) -> tuple[Floats, Floats]:
        """The root mean squares, and the coefficients divided by them."""
        below, fractions = np.divmod(np.log(spreads.clip(min=1e-300)) / _STEP, 1)
        chunks, within = np.divmod(below.astype(np.intp)[:, None] + _STENCIL, _CHUNK)
        needed, owners = np.unique(chunks, return_inverse=True)
        rows = owners.reshape(chunks.shape) * _CHUNK + within
        parts = [self._chunk(int(number)) for number in needed]
        table = np.zeros((len(parts) * _CHUNK, max(part[1].shape[1] for part in parts)))
        for at, (_, part) in enumerate(parts):
            table[at * _CHUNK : (at + 1) * _CHUNK, : part.shape[1]] = part
        logs = np.concatenate([part[0] for part in parts])[rows]
        largest = logs.max(axis=1)
        weights = np.vander(fractions, len(_STENCIL)) @ np.linalg.inv(np.vander(_STENCIL))
        weights *= np.exp(logs - largest[:, None])
        totals = weights.sum(axis=1).clip(min=1e-3)
        weights /= totals[:, None]
        coefficients = sum(
            table[at] * by[:, None] for at, by in zip(rows.T, weights.T, strict=True)
        )
        sizes = np.where(largest > -690, totals * np.exp(largest), 0)
        return sizes, np.asarray(coefficients)

    def _chunk(self, number: int) -> tuple[Floats, Floats]:
        """The log root mean squares and the normalised coefficients, without negligible ones."""
        if number not in self._chunks:
            nodes, weights, projection = _fine_panels(2 if self._smooth else 48)
            spreads = np.exp((number * _CHUNK + np.arange(_CHUNK)) * _STEP)
            unit = max(spreads[0], 1.0)
            values = self._function(np.outer(spreads / unit, nodes), unit)
            largest = np.abs(values).max(axis=1, keepdims=True) + 1e-305
            roots = np.sqrt((values / largest) ** 2 @ weights)[:, None] * largest + 1e-305
            panels = (values / roots).reshape(_CHUNK, -1, len(projection)) @ projection
            coefficients = panels.reshape(_CHUNK, -1) @ _basis()
            even = ((values + values[:, ::-1]) / 2 / roots) ** 2 @ weights
            odd = ((values - values[:, ::-1]) / 2 / roots) ** 2 @ weights
            for parity, whole in enumerate((even, odd)):
                rest = whole - (coefficients[:, parity:-2:2] ** 2).sum(axis=1)
                coefficients[:, parity - 2] = np.sqrt(rest * (rest > 1e-13))
            left = np.cumsum((coefficients**2).max(axis=0)[::-1])[::-1]
            count = max(int((left > _NEGLIGIBLE).sum()), 1)
            logs = np.log(roots[:, 0]) + self._growth * math.log(unit)
            self._chunks[number] = logs, coefficients[:, : count + -count % _LANES].copy()
        return self._chunks[number]

    def _directly(self, spreads: Floats, sizes: Floats, rho: Floats, fineness: int) -> Floats:
        """In polar coordinates, with the angle cut where either argument changes sign.

        It integrates the square of the small gap between the two values, not their product.
        """
        fractions, spans, radii, radial = _polar_grid(fineness)
        cut, sign = np.arccos(rho)[:, None], np.sign(rho)
        angles = np.hstack([cut * fractions, cut + (np.pi - cut) * fractions])
        shares = np.hstack([cut * spans, (np.pi - cut) * spans]) / (2 * np.pi)
        rays = np.sin([angles, angles - cut]) * spreads.clip(max=1e290)[..., None]
        sizes = sizes * np.minimum(1e290 / spreads, 1) ** self._growth
        values = self._function(rays[..., None] * radii)
        gaps = values[0] - values[1] * (sign * sizes[0] / sizes[1])[:, None, None]
        squares = np.einsum("par,ar->pa", (gaps / sizes[0][:, None, None]) ** 2, radial)
        return sign * (1 - (squares * shares).sum(axis=1) / 2)


@cache
def _polar_grid(fineness: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Fractions of an arc with their weights, and signed radii with theirs for two arcs' rays."""
    turn, step = 0.6 / fineness, 0.5 / fineness
    logits = np.arange(-36 * fineness, 36 * fineness + 1) * turn
    x = np.arange(-7, 7, step) + step * ray_offsets(2 * len(logits))[:, None]
    radii = np.logaddexp(0, x)
    radial = step * radii * np.exp(-(radii**2) / 2) / (1 + np.exp(-x))
    fractions, spans = 1 / (1 + np.exp(-logits)), turn / (2 + 2 * np.cosh(logits))
    return fractions, spans, np.hstack([radii, -radii]), np.tile(radial, 2)


@cache
def _fine_panels(parts: int) -> tuple[Floats, Floats, Floats]:
    """Nodes in `parts` of each panel, their normal weights, and their projection onto `_basis`.

    φ is sampled finely and projected onto each panel's polynomials, so that a kink costs little.
    """
    coarse, weights = legendre.leggauss(_ORDER)
    fine = ((2 * np.arange(parts)[:, None] + 1 + coarse) / parts - 1).ravel()
    weights = np.tile(weights, parts) / parts
    at_fine, at_coarse = (legendre.legvander(unit, _ORDER - 1) for unit in (fine, coarse))
    nodes = _EDGES[:-1, None] + _HALVES * (1 + fine)
    normal = _HALVES * weights * np.exp(-(nodes**2) / 2) / math.sqrt(2 * math.pi)
    return nodes.ravel(), normal.ravel(), at_fine @ np.linalg.inv(at_coarse) * weights[:, None]


@cache
def _basis() -> Floats:
    """The orthonormal Hermite polynomials times the normal density, as panels' nodes × terms."""
    z = _EDGES[:-1, None] + _HALVES * (1 + legendre.leggauss(_ORDER)[0])
    basis = np.zeros((_TERMS, z.size))
    basis[0] = (_HALVES * np.exp(-(z**2) / 2)).ravel() / math.sqrt(2 * math.pi)
    for n in range(_TERMS - 1):
        basis[n + 1] = (z.ravel() * basis[n] - math.sqrt(n) * basis[n - 1]) / math.sqrt(n + 1)
    return basis.T


@compiled
def _sum_series(
    coefficients: Floats, tails: Floats, first: Indices, second: Indices, rho: Floats, out: Floats
) -> None:
    """`tails` bounds what is left of each row of coefficients, before each group of lanes."""
    powers, width = np.empty(_LANES), coefficients.shape[1]
    for pair in range(len(out)):
        a, b, stride = first[pair], second[pair], 1.0
        for place in range(_LANES):
            powers[place] = stride
            stride *= rho[pair]
        total, reached = repeated(0.0, _LANES), 1.0
        for group in range(tails.shape[1]):
            if reached * tails[a, group] * tails[b, group] < _NEGLIGIBLE:
                break
            own = load(coefficients, a * width + group * _LANES, _LANES)
            other = load(coefficients, b * width + group * _LANES, _LANES)
            total = multiply_add(own * other, reached, total)
            reached *= stride
        result = 0.0
        for place in range(_LANES):
            result += lane(total, place) * powers[place]
        out[pair] = result

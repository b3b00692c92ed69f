"""The limit steps at α = 2, and the covariance that they give."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stablenets.layers import Activation, Weighted
from stablenets.layers.layer import Indices, Shape, limit_through
from stablenets.layers.weighted import tapped
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.kernel.moments import Moments
from stablenets.networks.limits.kernel.products import Products
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads, one_blas_thread

MAX_DIMENSION = 16_000  # inputs × positions: a covariance of 2 GB
MAX_MOMENTS = 10**11  # over all pairs and layers: about an hour
_BLOCK = 1 << 16  # moments held at a time


class NeedsAllPositions(Exception):
    """A layer mixes positions, so the moments between equal positions are not enough."""


class NoKernel(Exception):
    """An activation is applied to something that is not Gaussian, such as a pooled activation."""


@dataclass(frozen=True)
class GaussianLaw:
    """A unit is `activations` applied to a vector with these moments."""

    moments: Moments
    shape: Shape
    products: Products
    input_channels: int | None = None  # until the first weighted layer
    activations: tuple[Activation, ...] = ()
    gaussian: bool = True

    def activated(self, activation: Activation) -> Self:
        if not self.gaussian:
            raise NoKernel
        return replace(self, activations=(*self.activations, activation))

    def mixed(self, matrix: Floats) -> Self:
        if not self.moments.all_positions:
            raise NeedsAllPositions
        moments, flat = self._activated(), matrix.reshape(len(matrix), -1)
        moments = replace(moments, values=flat.T @ moments.values @ flat)
        gaussian = self.gaussian and not self.activations
        return type(self)(moments, matrix.shape[1:], self.products, gaussian=gaussian)

    def weighted_sum(self, layer: Weighted, taps: Indices) -> Self:
        moments = self._activated()
        values = moments.values
        if values.shape[1] > 1 or taps.size > 1:
            shifted = (
                tapped(tapped(values, tap, 2) if moments.all_positions else values, tap, 1)
                for tap in taps.reshape(len(taps), -1)
            )
            values = np.asarray(sum(shifted))
        # St(2, σ) has the variance 2σ².
        spread = layer.sigma_w * math.sqrt(2 / layer.divisor(len(taps), self.input_channels))
        with np.errstate(over="ignore"):
            summed = Moments(spread * moments.sizes, values, moments.rows)
        return type(self)(summed.added(math.sqrt(2) * layer.sigma_b), taps.shape[1:], self.products)

    def plus(self, branch: Self) -> Self:
        return replace(
            self, moments=self.moments.added(branch.moments.sizes, branch.moments.values)
        )

    def _activated(self) -> Moments:
        if self.input_channels or not self.gaussian:
            return self.moments
        return self.products.after(self.activations, self.moments)


class Kernel:
    """The covariance of one depth at some inputs. Making it raises NoKernel if there is none."""

    def __init__(self, net: Architecture, inputs: Floats, depth: int) -> None:
        self._layers = [layer for block in net.blocks[:depth] for layer in block.layers]
        arranged = net.arranged(inputs)
        self._shape, self._products = arranged.shape[1:-1], Products()
        flat = arranged.reshape(len(inputs), -1, arranged.shape[-1])
        self._sizes = np.abs(flat).max(axis=(1, 2))
        self._inputs = flat / np.where(self._sizes > 0, self._sizes, 1)[:, None, None]
        self._positions = math.prod(net.output_shapes(inputs.shape[1:])[depth - 1])
        self._all_positions = self._positions > 1
        try:
            self._between(slice(1), slice(0))
        except NeedsAllPositions:
            self._all_positions = True
            self._between(slice(1), slice(0))

    @one_blas_thread()
    def matrix(self) -> tuple[Floats, Floats]:
        """Sizes s and values V, with the covariance s[i] s[j] V[i, j] over inputs × positions."""
        k, positions = len(self._inputs), self._positions
        for_pair = self._inputs.shape[1] ** (1 + self._all_positions)
        if k * positions > MAX_DIMENSION or k * k // 2 * for_pair * len(self._layers) > MAX_MOMENTS:
            raise ValueError(
                f"the kernel of {k:,} inputs is too large, with {for_pair:,} moments for each pair "
                "in each layer; ask about fewer inputs at a time"
            )
        step = max(math.isqrt(_BLOCK // for_pair), 8 if for_pair < _BLOCK else 1)
        blocks = [slice(start, start + step) for start in range(0, k, step)]
        sizes, values = np.empty(k), np.empty((k, positions, k, positions))
        own = np.empty((k, positions, positions))

        def fill(pair: tuple[slice, slice]) -> None:
            rows, columns = pair
            moments = self._between(rows, columns)
            count, pairs = len(moments.sizes), moments.values.reshape(-1, positions, positions)
            block = pairs[count:].reshape(moments.rows, -1, positions, positions)
            values[rows, :, columns] = block.transpose(0, 2, 1, 3)
            values[columns, :, rows] = block.transpose(1, 3, 0, 2)
            if rows == columns:
                sizes[rows], own[rows] = moments.sizes[: moments.rows], pairs[: moments.rows]

        map_in_threads(fill, [(a, b) for at, a in enumerate(blocks) for b in blocks[at:]])
        # Deep layers may amplify the rounding of an input's correlation with its copy.
        values[np.arange(k), :, np.arange(k)] = own
        return np.repeat(sizes, positions), values.reshape(k * positions, -1)

    def _between(self, rows: slice, columns: slice) -> Moments:
        first, second = self._inputs[rows], self._inputs[columns]
        both, (_, positions, channels) = np.concatenate([first, second]), first.shape
        if self._all_positions:
            own = both @ both.swapaxes(1, 2)
            block = first.reshape(-1, channels) @ second.reshape(-1, channels).T
            block = block.reshape(len(first), positions, len(second), positions).swapaxes(1, 2)
        else:
            own = np.einsum("apc,apc->ap", both, both)
            block = (first.swapaxes(0, 1) @ second.transpose(1, 2, 0)).transpose(1, 2, 0)
        values = np.concatenate([own, block.reshape(-1, *own.shape[1:])])
        moments = Moments(np.append(self._sizes[rows], self._sizes[columns]), values, len(first))
        law = GaussianLaw(moments, self._shape, self._products, channels)
        return limit_through(self._layers, law).moments

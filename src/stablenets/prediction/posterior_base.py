"""What the posteriors at α = 2 and at α < 2 have in common."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.numerics.arguments import (
    Floats,
    Seed,
    finite_array,
    generator,
    real_number,
    size_shape,
)
from stablenets.numerics.threads import one_blas_thread

MAX_VALUES = 200_000_000


class Posterior(ABC):
    """The limit's law given `y`, its values at the inputs `x` plus Gaussian `noise`."""

    def __init__(
        self, architecture: Architecture, x: ArrayLike, y: ArrayLike, noise: float, most_rows: int
    ) -> None:
        self.architecture, self.x = architecture, checked_inputs(x, most=None).copy()
        if len(self.x) > most_rows:
            raise ValueError(f"x may hold {most_rows:,} inputs at this alpha, not {len(self.x):,}")
        self._positions = architecture.output_shapes(self.x.shape[1:])[-1]
        y, shape = finite_array("y", y), (len(self.x), *self._positions)
        if np.atleast_1d(y).shape not in (shape, (*shape, 1)):
            raise ValueError(f"y must have the shape {shape} of the outputs at x, not {y.shape}")
        self.y, self.noise = y.flatten(), real_number("noise", noise)
        if self.noise <= 0:
            raise ValueError(f"noise must be positive, not {noise!r}")

    def _new_inputs(self, x: ArrayLike) -> Floats:
        inputs = checked_inputs(x, most=None)
        if inputs.shape[1:] != self.x.shape[1:]:
            raise ValueError(
                f"x must hold inputs of shape {self.x.shape[1:]}, not {inputs.shape[1:]}"
            )
        return inputs

    @abstractmethod
    def _sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats: ...

    @one_blas_thread()
    def sample(
        self, x: ArrayLike, size: int | tuple[int, ...] | None = None, rng: Seed = None
    ) -> Floats:
        """Draws of the function, without noise, at any inputs.

        Args:
            x: k inputs, of the same shape as in the data.
            size: The number of draws, or a shape. At α < 2 they repeat after `draw_count`.
            rng: A seed or a NumPy Generator.

        Returns:
            size × k. If the last layer has positions, they come last.
        """
        inputs = self._new_inputs(x)
        shape = size_shape(size, MAX_VALUES // (len(inputs) * math.prod(self._positions)))
        draws = self._sample(inputs, math.prod(shape), generator(rng))
        return draws.reshape(*shape, len(inputs), *self._positions)

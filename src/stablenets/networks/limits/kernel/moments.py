"""The second moments of a unit, between two blocks of inputs."""

from dataclasses import dataclass

import numpy as np

from stablenets.networks.limits.atoms import OVERFLOW
from stablenets.numerics.arguments import Floats


@dataclass(frozen=True)
class Moments:
    """E f[a, p] f[b, q] = sizes[a] · sizes[b] · values[pair, p, q], for a list of pairs (a, b).

    The sizes keep the values near 1. Without its last axis, `values` holds only p = q. The list
    has each input with itself, and then each of the first `rows` inputs with each of the others.
    """

    sizes: Floats
    values: Floats
    rows: int

    @property
    def all_positions(self) -> bool:
        return self.values.ndim == 3

    def outer(self, first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
        """first[a, p] · second[b, q] in the order of `values`. By default the two are the same."""
        count = len(self.sizes)
        first, second = (
            first.reshape(count, -1),
            (first if second is None else second).reshape(count, -1),
        )
        if self.all_positions:
            first, second = first[:, :, None], second[:, None]
        own = first * second
        out = np.empty((len(self.values), *own.shape[1:]), own.dtype)
        out[:count] = own
        block = out[count:].reshape(self.rows, count - self.rows, *own.shape[1:])
        np.multiply(first[: self.rows, None], second[None, self.rows :], out=block)
        return out

    def squares(self) -> Floats:
        """The value of each input and position with itself."""
        own = self.values[: len(self.sizes)]
        return (np.diagonal(own, axis1=1, axis2=2) if self.all_positions else own).clip(min=0)

    def added(self, sizes: Floats | float, values: Floats | None = None) -> "Moments":
        """After adding an independent vector with these moments; without `values`, a bias."""
        with np.errstate(over="ignore"):
            total = np.hypot(self.sizes, sizes)
        if not np.isfinite(total).all():
            raise ValueError(OVERFLOW)
        divisor = np.where(total > 0, total, 1)
        result, rest = self.values * self.outer(self.sizes / divisor), self.outer(sizes / divisor)
        result += rest if values is None else rest * values
        return Moments(total, result, self.rows)

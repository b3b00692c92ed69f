"""The directions along which the outputs at one or two inputs are compared."""

from typing import NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats

# Outputs that agree more closely than this, relative to their size, differ by rounding.
ROUNDING = 1e-13


class Projection(NamedTuple):
    label: str
    weights: tuple[float, float]  # of the two outputs

    def direction(self, k: int = 2) -> Floats:
        return np.array(self.weights[:k], dtype=float)

    @property
    def inputs(self) -> int:
        """How many of the inputs it needs."""
        return 2 if self.weights[1] else 1


PROJECTIONS = {
    "first": Projection("f(x)", (1, 0)),
    "second": Projection("f(x′)", (0, 1)),
    "sum": Projection("f(x) + f(x′)", (1, 1)),
    "difference": Projection("f(x) − f(x′)", (1, -1)),
}
STUDIED = ("first", "difference")  # the other two behave like the first


def is_resolved(scale: float, output_scales: Floats, t: Floats) -> bool:
    """Whether the scale along t is more than the rounding of the outputs that t combines."""
    return np.count_nonzero(t) == 1 or bool(scale >= ROUNDING * np.abs(t) @ output_scales)

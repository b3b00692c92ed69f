"""The step of modified Gram–Schmidt, without BLAS, whose sums depend on the number of threads."""

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled


@compiled(fastmath={"reassoc", "contract"})
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for j in range(len(first)):
        total += first[j] * second[j]
    return total


@compiled(fastmath={"contract"})
def remove_along(vector: Floats, axis: Floats, square: float) -> float:
    """Subtract the vector's multiple of an axis with this squared length, and return it."""
    multiple = dot(axis, vector) / square if square > 0 else 0.0
    for j in range(len(vector)):
        vector[j] -= multiple * axis[j]
    return multiple

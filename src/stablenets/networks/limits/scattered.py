"""Interpolation between scattered points, and the choice of those points."""

import numpy as np

from stablenets.layers.layer import Indices
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import one_blas_thread


class FarthestFirst:
    """Points in an order in which each is the farthest from all before it."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        self._distances = 1e9 + np.linalg.norm(points - points.mean(axis=0), axis=1)

    def take(self, count: int) -> Indices:
        """The next `count`, or fewer if the others coincide with points already taken."""
        chosen: list[int] = []
        while len(chosen) < count and self._distances.max() > 1e-6:
            chosen.append(int(self._distances.argmax()))
            gaps = np.linalg.norm(self._points - self._points[chosen[-1]], axis=1)
            np.minimum(self._distances, gaps, out=self._distances)
        return np.array(chosen, np.intp)


def interpolate(points: Floats, values: Floats, wanted: Floats) -> Floats:
    """Cubic radial interpolation with a linear trend. The points may lie in a plane or a line."""
    from scipy.spatial.distance import cdist

    def basis(at: Floats) -> Floats:
        return np.column_stack([cdist(at, points) ** 3, np.ones(len(at)), at - points.mean(axis=0)])

    with one_blas_thread():
        top = basis(points)
        trend = top[:, len(points) :].T
        system = np.vstack([top, np.hstack([trend, np.zeros((len(trend), len(trend)))])])
        padded = np.concatenate([values, np.zeros((len(trend), *values.shape[1:]))])
        coefficients = np.linalg.lstsq(system, padded, rcond=1e-12)[0]
        parts = np.array_split(wanted, 1 + len(wanted) // 4096)
        return np.concatenate([basis(part) @ coefficients for part in parts])

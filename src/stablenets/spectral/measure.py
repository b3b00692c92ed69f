"""A symmetric stable vector, given by the atoms of its spectral measure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from stablenets.numerics.arguments import (
    Floats,
    Seed,
    finite_array,
    stability_index,
    whole_number,
)
from stablenets.numerics.threads import one_blas_thread
from stablenets.spectral.inversion.density import density_function
from stablenets.spectral.scales import log_scales
from stablenets.sums.weighted_sum import stable_sums

MAX_SAMPLED = 10**9  # numbers in one sample

ErrorEstimate = Callable[[Floats], Floats]
Size = int | tuple[int, ...]


def sample_shape(size: Size, most: int) -> tuple[int, ...]:
    """The leading axes of a sample, which may hold `most` draws."""
    lengths = size if isinstance(size, tuple | list) else (size,)
    shape = tuple(whole_number("size", length, 0, most) for length in lengths)
    whole_number("size", math.prod(shape), 0, most)
    return shape


@dataclass(init=False, eq=False, repr=False)
class SpectralMeasure:
    """The law on R^k with characteristic function exp(−ψ(t)), ψ(t) = Σ masses_j |t·atoms_j|^α.

    `atoms` has one row per atom; they need neither normalising nor mirroring. `masses` default
    to 1. A measure that approximates another law names its `method`, and has an `error`: the
    function behind `scale_error`. Directions `t` have shape (k,) or (..., k).
    """

    alpha: float
    atoms: Floats
    masses: Floats
    method: str
    error: ErrorEstimate | None

    def __init__(
        self,
        alpha: float,
        atoms: ArrayLike,
        masses: ArrayLike | None = None,
        method: str = "exact",
        error: ErrorEstimate | None = None,
    ) -> None:
        self.alpha = stability_index(alpha[()] if isinstance(alpha, np.ndarray) else alpha)
        self.atoms = np.array(finite_array("atoms", atoms), order="C")
        if self.atoms.ndim != 2 or self.atoms.size == 0:
            raise ValueError(f"atoms must have one row per atom, not shape {self.atoms.shape}")
        count = len(self.atoms)
        self.masses = np.ones(count) if masses is None else finite_array("masses", masses).copy()
        if self.masses.shape != (count,) or (self.masses < 0).any():
            raise ValueError(f"masses must be {count} numbers ≥ 0, one for each atom")
        self.method = method
        self.error = error

    def __repr__(self) -> str:
        return (
            f"SpectralMeasure(alpha={self.alpha:g}, {len(self.atoms)} atoms "
            f"in dimension {self.dimension}, method={self.method!r})"
        )

    @property
    def dimension(self) -> int:
        return self.atoms.shape[1]

    def sample(self, size: Size, rng: Seed = None, threads: int | None = None) -> Floats:
        """Exact draws, of shape (size, k)."""
        shape = sample_shape(size, MAX_SAMPLED // self.dimension)
        draws = stable_sums(self.alpha, self.atoms, self.masses, math.prod(shape), rng, threads)
        return draws.reshape(*shape, self.dimension)

    def covariance(self) -> Floats:
        """The k × k covariance, which exists only at α = 2."""
        if self.alpha < 2:
            raise ValueError(f"a stable law has no covariance at alpha = {self.alpha:g}, only at 2")
        with one_blas_thread():
            terms = self.atoms * np.sqrt(2 * self.masses)[:, None]
            return terms.T @ terms

    def scale(self, t: ArrayLike) -> Floats:
        """ψ(t)^(1/α): t·f has the law St(α, scale(t))."""
        with np.errstate(over="ignore"):
            return np.exp(self._log_scale(t))

    def exponent(self, t: ArrayLike) -> Floats:
        """ψ(t)."""
        with np.errstate(over="ignore"):
            return np.exp(self.alpha * self._log_scale(t))

    def cf(self, t: ArrayLike) -> Floats:
        """The characteristic function, which is real."""
        return np.exp(-self.exponent(t))

    def scale_error(self, t: ArrayLike) -> Floats:
        """An estimate of the absolute error of `scale(t)`, computed only when it is asked for.

        For "mc" and "qmc" it is one standard error: the spread over independent reruns of the
        whole recursion. For "quadrature" it is meant as a bound: twice the largest change under
        three coarser rules. For "exact" it is zero.
        """
        directions = self._vectors("t", t)
        if self.error is None:
            return np.zeros(directions.shape[:-1])[()]
        return self.error(directions)

    def pdf(self, y: ArrayLike) -> Floats:
        """The density at points of shape (..., k), for k ≤ 2. For k = 1 that axis may be left out.

        A degenerate law, such as that of two equal inputs, has none: that is a ValueError.
        """
        density = self._density
        points = finite_array("y", y)
        if self.dimension == 1 and (points.ndim < 2 or points.shape[-1] != 1):
            points = points[..., None]
        points = self._vectors("y", points)
        return density(points.reshape(-1, self.dimension)).reshape(points.shape[:-1])[()]

    def project(self, matrix: ArrayLike) -> "SpectralMeasure":
        """The law of `matrix @ f`, for a matrix of shape (m, k), or a vector for m = 1."""
        rows = np.atleast_2d(self._vectors("matrix", matrix))
        if rows.ndim != 2 or rows.size == 0:
            raise ValueError(f"matrix must have shape (m, {self.dimension}), not {rows.shape}")
        error = None if self.error is None else _ProjectedError(self.error, rows.copy())
        atoms = np.einsum("jk,mk->jm", self.atoms, rows)
        return SpectralMeasure(self.alpha, atoms, self.masses, self.method, error)

    @cached_property
    def _density(self) -> Callable[[Floats], Floats]:
        return density_function(self.alpha, self.atoms, self.masses)

    def _log_scale(self, t: ArrayLike) -> Floats:
        directions = self._vectors("t", t)
        flat = directions.reshape(-1, self.dimension)
        logs = log_scales(self.alpha, self.atoms, self.masses, flat)
        return logs.reshape(directions.shape[:-1])

    def _vectors(self, name: str, value: ArrayLike) -> Floats:
        vectors = np.atleast_1d(finite_array(name, value))
        if vectors.shape[-1] != self.dimension:
            raise ValueError(
                f"{name} must have a last axis of length {self.dimension}, "
                f"not shape {vectors.shape}"
            )
        return vectors


@dataclass(frozen=True)
class _ProjectedError:
    error: ErrorEstimate
    matrix: Floats

    def __call__(self, t: Floats) -> Floats:
        return self.error(np.einsum("...m,mk->...k", t, self.matrix))

"""A symmetric stable vector, given by the atoms of its spectral measure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stablenets.numerics.arguments import Floats, Seed, finite_array, size_shape, stability_index
from stablenets.numerics.threads import one_blas_thread
from stablenets.spectral.inversion.density import density_function
from stablenets.spectral.scales import log_scales
from stablenets.sums.weighted_sum import stable_sums

MAX_SAMPLED = 10**9  # numbers in one sample

ErrorEstimate = Callable[[Floats], Floats]
Size = int | tuple[int, ...] | None


class SpectralMeasure:
    """The law on R^k with characteristic function exp(−ψ(t)), ψ(t) = Σ masses_j |t·atoms_j|^α.

    Args:
        alpha: The stability index, in (0, 2].
        atoms: One row for each atom. They need neither normalising nor mirroring.
        masses: One for each atom; by default 1.
        method: How the measure was computed, if it approximates another law.
        error: The function of directions behind `scale_error`.

    >>> law = SpectralMeasure(alpha=1, atoms=[[1, 1], [0, 2]])
    >>> law.scale([[1, 0], [1, 1]]).round(6)
    array([1., 4.])
    >>> law.project([1, -1]).sample((3, 2), rng=0).shape
    (3, 2, 1)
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
        self.alpha = stability_index(alpha)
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
        atoms = f"{len(self.atoms)} atoms " if "atoms" in vars(self) else ""  # some are made late
        return (
            f"SpectralMeasure(alpha={self.alpha:g}, {atoms}in dimension {self.dimension}, "
            f"method={self.method!r})"
        )

    @property
    def dimension(self) -> int:
        """The number of coordinates, k."""
        return self.atoms.shape[1]

    def sample(self, size: Size, rng: Seed = None, threads: int | None = None) -> Floats:
        """Exact draws from the atoms.

        Args:
            size: The number of draws, or a shape.
            rng: A seed or a NumPy Generator.
            threads: By default all cores, or NUMBA_NUM_THREADS. The draws do not depend on it.

        Returns:
            An array of size × k.
        """
        shape = size_shape(size, MAX_SAMPLED // self.dimension)
        draws = stable_sums(self.alpha, self.atoms, self.masses, math.prod(shape), rng, threads)
        return draws.reshape(*shape, self.dimension)

    def scale(self, t: ArrayLike) -> Floats:
        """The scale along directions `t`, of shape (k,) or (..., k).

        Returns:
            ψ(t)^(1/α) for each, so that t·f has the law St(α, scale(t)).
        """
        with np.errstate(over="ignore"):
            return np.exp(self._log_scale(t))

    def exponent(self, t: ArrayLike) -> Floats:
        """The characteristic exponent along directions `t`, of shape (k,) or (..., k).

        Returns:
            ψ(t) for each.
        """
        with np.errstate(over="ignore"):
            return np.exp(self.alpha * self._log_scale(t))

    def cf(self, t: ArrayLike) -> Floats:
        """The characteristic function at `t`, of shape (k,) or (..., k).

        Returns:
            exp(−ψ(t)) for each, which is real.
        """
        return np.exp(-self.exponent(t))

    def covariance(self) -> Floats:
        """The covariance, which exists only at α = 2.

        Returns:
            A k × k matrix. Its diagonal is twice the squared scales.
        """
        if self.alpha < 2:
            raise ValueError(f"a stable law has no covariance at alpha = {self.alpha:g}, only at 2")
        with np.errstate(over="ignore", invalid="ignore"), one_blas_thread():
            result = self._covariance()
        if not np.isfinite(result).all():
            raise ValueError("the covariance overflows, although the scales do not")
        return result

    def scale_error(self, t: ArrayLike) -> Floats:
        """An estimate of the absolute error of `scale(t)`, computed only when it is asked for.

        For "mc" and "qmc" it is one standard error: the spread over independent reruns of the
        whole recursion. For "quadrature" it is meant as a bound: twice the largest change under
        three coarser quadratures. For "exact" it is zero.

        Returns:
            One error for each direction. It is at least the scale where `resolves` is False.
        """
        directions = self._vectors("t", t)
        if self.error is None:
            return np.zeros(directions.shape[:-1])[()]
        rounding = self._rounding(directions)
        return np.maximum(self.error(directions), rounding * (self.scale(directions) < rounding))

    def resolves(self, t: ArrayLike) -> NDArray[np.bool_]:
        """Whether the scale along `t` is more than the rounding of the terms that cancel in t·f.

        Returns:
            False for each direction whose scale is zero, or too small for float64 to tell.
        """
        directions = self._vectors("t", t)
        return self.scale(directions) > self._rounding(directions)

    def pdf(self, y: ArrayLike) -> Floats:
        """The density, for k ≤ 2. A degenerate law, such as that of two equal inputs, has none.

        Args:
            y: Points of shape (..., k). For k = 1 that axis may be left out.

        Returns:
            The density at each.
        """
        density = self._density
        points = finite_array("y", y)
        if self.dimension == 1 and (points.ndim < 2 or points.shape[-1] != 1):
            points = points[..., None]
        points = self._vectors("y", points)
        return density(points.reshape(-1, self.dimension)).reshape(points.shape[:-1])[()]

    def project(self, matrix: ArrayLike) -> "SpectralMeasure":
        """The law of some coordinates, or of other linear functions of them.

        Args:
            matrix: Of shape (m, k), or a vector for m = 1.

        Returns:
            The law of `matrix @ f`.
        """
        return Projection(self, self._matrix(matrix))

    @cached_property
    def _density(self) -> Callable[[Floats], Floats]:
        if self.dimension > 2:  # before any atoms are made
            raise ValueError(f"pdf needs k ≤ 2, not {self.dimension}; project the measure first")
        return density_function(self.alpha, self.atoms, self.masses)

    def _covariance(self) -> Floats:
        terms = self.atoms * np.sqrt(2 * self.masses)[:, None]
        return terms.T @ terms

    def _log_scale(self, t: ArrayLike) -> Floats:
        directions = self._vectors("t", t)
        return self._log_scales(directions.reshape(-1, self.dimension)).reshape(
            directions.shape[:-1]
        )

    def _log_scales(self, t: Floats) -> Floats:
        """For checked directions, n × k."""
        return log_scales(self.alpha, self.atoms, self.masses, t)

    def _rounding(self, t: Floats) -> Floats:
        """The least scale that is resolved, judged by each direction's largest coefficient."""
        largest = np.abs(t).argmax(axis=-1, keepdims=True) == np.arange(self.dimension)
        return resolution(self.alpha) * self.scale(t * largest)

    def _matrix(self, matrix: ArrayLike) -> Floats:
        rows = np.atleast_2d(self._vectors("matrix", matrix))
        if rows.ndim != 2 or rows.size == 0:
            raise ValueError(f"matrix must have shape (m, {self.dimension}), not {rows.shape}")
        return rows.copy()

    def _vectors(self, name: str, value: ArrayLike) -> Floats:
        vectors = np.atleast_1d(finite_array(name, value))
        if vectors.shape[-1] != self.dimension:
            raise ValueError(
                f"{name} must have a last axis of length {self.dimension}, "
                f"not shape {vectors.shape}"
            )
        return vectors


class Projection(SpectralMeasure):
    """The law of `matrix @ f`. Each question is passed on to the law of f."""

    def __init__(self, whole: SpectralMeasure, matrix: Floats) -> None:
        self.alpha, self.method, self._whole, self._rows = whole.alpha, whole.method, whole, matrix
        self.error = None if whole.error is None else self._whole_error

    @property
    def dimension(self) -> int:
        return len(self._rows)

    @cached_property
    def atoms(self) -> Floats:  # type: ignore[override]
        with one_blas_thread():
            return self._whole.atoms @ self._rows.T

    @property
    def masses(self) -> Floats:  # type: ignore[override]
        return self._whole.masses

    def project(self, matrix: ArrayLike) -> SpectralMeasure:
        return self._whole.project(self._lifted(self._matrix(matrix)))

    def _covariance(self) -> Floats:
        if self._whole.method == "kernel":  # exact, and quicker than its atoms
            return self._rows @ self._whole._covariance() @ self._rows.T
        return super()._covariance()

    def _log_scales(self, t: Floats) -> Floats:
        return self._whole._log_scales(self._lifted(t))

    def _rounding(self, t: Floats) -> Floats:
        return self._whole._rounding(self._lifted(t))

    def _whole_error(self, t: Floats) -> Floats:
        return self._whole.scale_error(self._lifted(t))

    def _lifted(self, t: Floats) -> Floats:
        with one_blas_thread():
            return t @ self._rows


@dataclass(frozen=True)
class RelativeError:
    """An error estimate that is the same part of the scale in every direction."""

    part: float
    measure: SpectralMeasure

    def __call__(self, t: Floats) -> Floats:
        return self.part * self.measure.scale(t)


def resolution(alpha: float) -> float:
    """The least relative scale of a difference that the rounding of atoms changes by under 3%."""
    return min(max(2e-16 * (0.03 * alpha) ** (-1 / max(alpha, 0.2)), 1e-14), 1e-5)

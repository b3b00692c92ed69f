"""A stable vector as a LePage series with Gaussian factors.

    f = Σ_i G_i (c / Γ_i)^(1/α) s_i

Γ_i are the arrival times of a Poisson process, G_i standard normal and s_i atoms picked at random.
The first terms are kept, and the many small ones after them become one Gaussian vector with their
covariance. Given Γ and s the sum is Gaussian, so a rotation of the G_i lets a few quasi-random
numbers decide its main coordinates.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.spectral.leverage import lewis_shares, whitened
from stablenets.stable.tails import tail_constant
from stablenets.sums.orthogonal import dot, remove_along

_TICKETS_PER_ATOM = 16
_ANGLES = 1 << 14
_LOG_LARGEST = 680.0
# What each Sobol coordinate decides, the most telling first.
_MAIN = (0, 3, 8, 11)
_ARRIVALS = (1, 4, 6, 9, 12, 14)
_PICKS = (2, 5, 7, 10, 13, 15)
DIMENSIONS = 16


class Series:
    """The series of a measure with α < 2 whose atoms and masses are not zero."""

    def __init__(self, alpha: float, atoms: Floats, masses: Floats) -> None:
        self._alpha = alpha
        self.terms = min(40 + 4 * atoms.shape[1], 1024)
        lengths = np.abs(atoms).max(axis=1)
        self._directions = atoms / lengths[:, None]
        log_masses = np.log(masses) + alpha * np.log(lengths)
        shares = lewis_shares(alpha, self._directions, np.exp(log_masses - log_masses.max()))
        # Whole tickets, so that rounding on another processor does not change the picks.
        tickets = np.maximum(np.rint(shares * max(_TICKETS_PER_ATOM * len(atoms), 4096)), 1)
        log_chances = np.log(tickets / tickets.sum())
        self._log_sizes = (log_masses - log_chances + math.log(_series_constant(alpha))) / alpha

        log_variances = log_chances + 2 * self._log_sizes
        self._log_rest = log_variances.max() / 2 - math.log(2 / alpha - 1) / 2
        coordinates, self._root = whitened(
            self._directions, np.exp(log_variances - log_variances.max())
        )
        self._main = np.ascontiguousarray(coordinates[:, : len(_MAIN)].T)
        # In order of angle, close uniforms pick close atoms. It is coarse, for the same reason.
        angles = np.arctan2(self._main[:2][-1], self._main[0]) / np.pi
        order = np.argsort(np.rint(angles * _ANGLES) % _ANGLES, kind="stable")
        self._owners = np.repeat(order.astype(np.int32), tickets[order].astype(np.intp))

    def points(self, uniforms: Floats, rng: np.random.Generator) -> Floats:
        """One point for each row of `uniforms`; `rng` supplies the numbers that matter least."""
        count, (rank, k) = len(uniforms), self._root.shape
        gaps = rng.standard_exponential((count, self.terms))
        gaps[:, : len(_ARRIVALS)] = -np.log1p(-uniforms[:, _ARRIVALS])
        chances = rng.random((count, self.terms))
        chances[:, : len(_PICKS)] = uniforms[:, _PICKS]
        normals = rng.standard_normal((count, self.terms + k))[:, : self.terms + rank].copy()

        picks = self._owners[(chances * len(self._owners)).astype(np.intp)]
        log_arrivals = np.log(np.cumsum(gaps, axis=1))
        log_sizes = np.empty((count, self.terms + 1))
        log_sizes[:, :-1] = self._log_sizes[picks] - log_arrivals / self._alpha
        log_sizes[:, -1] = self._log_rest + (0.5 - 1 / self._alpha) * log_arrivals[:, -1]
        largest = log_sizes.max(axis=1, keepdims=True)
        sizes = np.exp(log_sizes - largest)

        main = ndtri(np.ascontiguousarray(uniforms[:, _MAIN]))
        _steer(normals, main, sizes, picks, self._main)
        sums = np.zeros((count, k))
        _add_terms(sums, normals, sizes, picks, self._directions, self._root)
        return sums * np.exp(np.minimum(largest, _LOG_LARGEST))


def _series_constant(alpha: float) -> float:
    normal_moment = 2 ** (alpha / 2) * math.gamma((alpha + 1) / 2) / math.sqrt(math.pi)
    return tail_constant(alpha) / normal_moment


@compiled(fastmath={"reassoc", "contract"})
def _steer(
    normals: Floats, main: Floats, sizes: Floats, picks: NDArray[np.int32], coordinates: Floats
) -> None:
    """Set the components of `normals` that the main coordinates see. They stay iid normal."""
    terms, width = picks.shape[1], normals.shape[1]
    axes = np.empty((len(coordinates), width))
    for point in range(len(normals)):
        axes[:] = 0
        for c in range(len(axes)):
            axis = axes[c]
            for i in range(terms):
                axis[i] = sizes[point, i] * coordinates[c, picks[point, i]]
            axis[terms + c] = sizes[point, terms]
            before = dot(axis, axis)
            for earlier in range(c):
                remove_along(axis, axes[earlier], 1.0)
            after = dot(axis, axis)
            # An axis that is mostly rounding is left alone.
            factor = 1 / math.sqrt(after) if after > max(1e-12 * before, 1e-280) else 0.0
            change = main[point, c] - factor * dot(axis, normals[point])
            for i in range(width):
                axis[i] *= factor
                normals[point, i] += change * axis[i]


@compiled(fastmath={"contract"})
def _add_terms(
    sums: Floats,
    normals: Floats,
    sizes: Floats,
    picks: NDArray[np.int32],
    directions: Floats,
    root: Floats,
) -> None:
    terms = picks.shape[1]
    for point in range(len(sums)):
        total = sums[point]
        for i in range(normals.shape[1]):
            row = directions[picks[point, i]] if i < terms else root[i - terms]
            factor = normals[point, i] * sizes[point, min(i, terms)]
            for c in range(len(total)):
                total[c] += factor * row[c]

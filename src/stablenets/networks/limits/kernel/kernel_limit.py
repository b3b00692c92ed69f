"""The Gaussian limit as a measure."""

from functools import cached_property

import numpy as np

from stablenets.layers.layer import Indices
from stablenets.networks.limits.kernel.covariance import Kernel
from stablenets.networks.limits.on_demand import FEW, ImportanceLimit, LazyLimit
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import one_blas_thread
from stablenets.spectral.measure import SpectralMeasure

_ERROR = 1e-6  # relative
# A covariance resolves a difference only to the square root of its own precision. These are the
# relative sizes below which a few differences, and any number of them, are computed otherwise.
_CLOSE, _UNRESOLVED = 1e-3, 1e-6


class KernelLimit(LazyLimit):
    """Scales come from the covariance, and atoms from its Cholesky factor."""

    method = "kernel"

    def _covariance(self) -> Floats:
        sizes, values = self._matrix_of_moments
        if len(self._columns) > len(self._subsets.inputs):
            places = (self._columns[:, None] * self._positions + np.arange(self._positions)).ravel()
            sizes, values = sizes[places], values[np.ix_(places, places)]
        return values * np.outer(sizes, sizes)

    @cached_property
    def _matrix_of_moments(self) -> tuple[Floats, Floats]:
        return Kernel(self._subsets.net, self._subsets.inputs, self._depth).matrix()

    def _alone(self, rows: tuple[int, ...]) -> SpectralMeasure | None:
        return super()._alone(rows) if self._subsets.by_quadrature else None

    def _answers(self, t: Floats, errors: bool) -> Floats:
        used = np.flatnonzero(t.any(axis=(0, 2)))
        if 0 < 2 * len(used) < t.shape[1] and "_matrix_of_moments" not in vars(self):
            return self._restricted(used)._answers(t[:, used], errors)
        sizes, values = self._matrix_of_moments
        with np.errstate(over="ignore"), one_blas_thread():
            terms = t.reshape(len(t), -1) * (sizes / (sizes.max() or 1))
            units = np.abs(terms).max(axis=1, initial=1e-305)
            terms /= units[:, None]
            relative = np.sqrt(np.einsum("tk,tk->t", terms @ values, terms).clip(min=0))
        with np.errstate(divide="ignore"):
            logs = np.log(relative) + np.log(units) + np.log(sizes.max() / np.sqrt(2))
        answers = _ERROR * np.exp(logs) if errors else logs
        pairs = t.any(axis=2).sum(axis=1) == 2
        close = pairs & (relative < _CLOSE)
        if close.sum() > FEW or not self._subsets.by_quadrature:
            close &= relative < _UNRESOLVED
        if close.any():
            answers[close] = self._from_subsets(t[close], errors)
        return answers

    @cached_property
    def _joint_atoms(self) -> tuple[Floats, Floats]:
        from scipy.linalg.lapack import dpstrf

        sizes, values = self._matrix_of_moments
        with one_blas_thread():
            factor, order, rank, _ = dpstrf(values, tol=1e-14)
        atoms = np.zeros((max(rank, 1), len(sizes)))
        atoms[:rank, order - 1] = np.triu(factor[:rank])
        atoms *= sizes / np.sqrt(2)
        members, leaders = self._unresolved()
        if not len(members):
            return atoms, np.ones(len(atoms))
        # Outputs that the covariance cannot tell apart get their tiny gaps from sampled atoms.
        close = self._restricted(members, ImportanceLimit)
        sampled = close.atoms.reshape(len(close.atoms), len(members), -1)
        by_input = atoms.reshape(len(atoms), -1, self._positions)
        by_input[:, members] = by_input[:, members[leaders]]
        gaps = np.zeros((len(sampled), *by_input.shape[1:]))
        gaps[:, members] = sampled - sampled[:, leaders]
        return np.vstack([atoms, gaps.reshape(len(gaps), -1)]), np.append(
            np.ones(len(atoms)), close.masses
        )

    def _unresolved(self) -> tuple[Indices, Indices]:
        """The inputs that are too close to another, and the first of each one's cluster."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        sizes, values = self._matrix_of_moments
        k, sizes = len(self._subsets.inputs), sizes[:: self._positions]
        summed = np.einsum("apbp->ab", values.reshape(k, self._positions, k, -1))
        own = summed.diagonal()
        a, b = np.nonzero(summed > (1 - _UNRESOLVED**2) * np.sqrt(np.outer(own, own)))
        spreads = sizes * np.sqrt(own)
        alike = np.abs(spreads[a] - spreads[b]) <= _UNRESOLVED * spreads[a]
        graph = csr_array((np.ones(alike.sum()), (a[alike], b[alike])), shape=(k, k))
        labels = connected_components(graph, directed=False)[1]
        members = np.flatnonzero(np.bincount(labels)[labels] > 1)
        _, firsts, clusters = np.unique(labels[members], return_index=True, return_inverse=True)
        return members, firsts[clusters]

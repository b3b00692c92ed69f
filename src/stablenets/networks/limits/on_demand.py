"""The default limit at many inputs. It computes only what each question needs."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from stablenets.layers.layer import Indices
from stablenets.networks.limits.importance.checked import Joint, checked_joint
from stablenets.networks.limits.subsets import BULK_ERROR, Subsets
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads
from stablenets.spectral.measure import Projection, RelativeError, SpectralMeasure

FEW = 16  # subsets in one question that each get all the accuracy that they have alone


class LazyLimit(SpectralMeasure, ABC):
    """A limit whose atoms are made when first needed.

    Its private methods take directions as n × distinct inputs × positions.
    """

    def __init__(self, subsets: Subsets, columns: Indices, depth: int, positions: int) -> None:
        self.alpha, self.error = subsets.net.alpha, self._any_errors
        self._subsets, self._columns, self._depth = subsets, columns, depth
        self._positions = positions

    @property
    def dimension(self) -> int:
        return len(self._columns) * self._positions

    @cached_property
    def atoms(self) -> Floats:  # type: ignore[override]
        atoms = self._joint_atoms[0]
        by_input = atoms.reshape(len(atoms), -1, self._positions)
        return by_input.take(self._columns, axis=1).reshape(len(atoms), -1)

    @property
    def masses(self) -> Floats:  # type: ignore[override]
        return self._joint_atoms[1]

    def project(self, matrix: ArrayLike) -> SpectralMeasure:
        rows = self._matrix(matrix)
        folded = self._folded(rows)
        used = np.flatnonzero(folded.any(axis=(0, 2))).tolist() or [0]
        own = folded[:, used].reshape(len(rows), -1)
        if len(used) <= 2 and (alone := self._alone(tuple(used))) is not None:
            return alone.project(own)
        if len(used) == folded.shape[1]:
            return Projection(self, rows)
        return Projection(self._restricted(np.array(used)), own)

    def _restricted(self, rows: Indices, kind: type["LazyLimit"] | None = None) -> "LazyLimit":
        """The limit at some of the distinct inputs."""
        fewer = Subsets(self._subsets.net, self._subsets.inputs[rows], self._subsets.seed)
        return (kind or type(self))(fewer, np.arange(len(rows)), self._depth, self._positions)

    def _log_scales(self, t: Floats) -> Floats:
        return self._answers(self._folded(t), errors=False)

    def _any_errors(self, t: Floats) -> Floats:
        flat = self._folded(t.reshape(-1, self.dimension))
        return self._answers(flat, errors=True).reshape(t.shape[:-1])[()]

    def _folded(self, t: Floats) -> Floats:
        """Directions over the user's inputs as directions over the distinct ones."""
        t = t.reshape(len(t), len(self._columns), self._positions)
        if len(self._columns) == len(self._subsets.inputs):
            return t
        order = np.argsort(self._columns, kind="stable")
        starts = np.flatnonzero(np.diff(self._columns[order], prepend=-1))
        return np.add.reduceat(t[:, order], starts, axis=1)

    def _from_subsets(self, t: Floats, errors: bool) -> Floats:
        """Log scales, or errors of scales, for directions that each use one or two inputs."""
        used = np.asarray(t.any(axis=2))
        ends = np.column_stack(
            [used.argmax(axis=1), used.shape[1] - 1 - used[:, ::-1].argmax(axis=1)]
        )
        distinct, owners = np.unique(ends, axis=0, return_inverse=True)
        owners = owners.ravel()
        answers, left = np.empty(len(t)), np.ones(len(t), bool)
        if len(distinct) > FEW and self._positions == 1:
            first, second = np.take_along_axis(t[..., 0], ends, axis=1).T
            ratios = np.where(ends[:, 0] == ends[:, 1], 0, second / first)
            kinds, counts = np.unique(ratios, return_counts=True)
            for ratio in kinds[counts > FEW].tolist():
                alike, direction = ratios == ratio, (1.0, ratio) if ratio else (1.0,)
                rows, places = np.unique(ends[alike, : len(direction)], axis=0, return_inverse=True)
                logs = self._subsets.log_scales(rows, direction, self._depth)[places.ravel()]
                logs += np.log(np.abs(first[alike]))
                answers[alike] = BULK_ERROR * np.exp(logs) if errors else logs
                left[alike] = False

        def answer(owner: int) -> None:
            rows, asked = sorted(set(distinct[owner].tolist())), left & (owners == owner)
            measure = self._subsets.measure(tuple(rows), self._depth)
            own = t[asked][:, rows].reshape(asked.sum(), -1)
            answers[asked] = measure.scale_error(own) if errors else measure._log_scales(own)

        map_in_threads(answer, np.unique(owners[left]).tolist())
        return answers

    @property
    @abstractmethod
    def _joint_atoms(self) -> tuple[Floats, Floats]:
        """Atoms over the distinct inputs, and their masses."""

    @abstractmethod
    def _answers(self, t: Floats, errors: bool) -> Floats:
        """Log scales, or errors of scales."""

    def _alone(self, rows: tuple[int, ...]) -> SpectralMeasure | None:
        """The limit at one or two inputs, if that has a better method than this."""
        return self._subsets.measure(rows, self._depth)


class ImportanceLimit(LazyLimit):
    """For α < 2: one or two inputs by themselves, and more by the checked joint limit."""

    method = "importance"

    @cached_property
    def _joint(self) -> Joint | ValueError:
        """A refusal is remembered, since it takes long to reach."""
        try:
            return checked_joint(self._subsets, self._depth)
        except ValueError as refusal:
            return refusal

    @cached_property
    def _joint_measure(self) -> SpectralMeasure:
        if len(self._subsets.inputs) <= 2:
            return self._subsets.measure(tuple(range(len(self._subsets.inputs))), self._depth)
        if isinstance(self._joint, ValueError):
            raise self._joint
        measure = self._joint.law.stable()
        measure.error = RelativeError(self._joint.error, copy(measure))
        return measure

    @property
    def _joint_atoms(self) -> tuple[Floats, Floats]:
        return self._joint_measure.atoms, self._joint_measure.masses

    def _answers(self, t: Floats, errors: bool) -> Floats:
        counts = t.any(axis=2).sum(axis=1)
        alone = (counts > 0) & (counts <= 2)
        answers = np.full(len(t), 0.0 if errors else -np.inf)
        if alone.any():
            answers[alone] = self._from_subsets(t[alone], errors)
        if (joint := ~alone & (counts > 0)).any():
            flat, measure = t[joint].reshape(joint.sum(), -1), self._joint_measure
            answers[joint] = measure.scale_error(flat) if errors else measure._log_scales(flat)
        return answers

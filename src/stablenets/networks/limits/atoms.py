"""The law of a unit as the atoms of a stable vector, and what has been done to it since."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stablenets.layers import Activation, Weighted
from stablenets.layers.layer import Indices, Shape
from stablenets.layers.weighted import tapped
from stablenets.networks.limits.linear_growth import tail_atoms
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure

MAX_ATOM_VALUES = 250_000_000  # in one layer: 2 GB
OVERFLOW = "x, sigma_w and depth give a limit whose scale overflows"
_ROOMY = 1e250  # larger atoms are scaled down to this, to leave room for their multiples

Atoms = tuple[Floats, Floats]  # and their masses
# A method: Σ masses_j |t·atoms_j|^α ≈ E |t·law.applied(f)|^α, for f ~ law.stable().
# It is also told how many taps will read each atom.
Average = Callable[["AtomLaw", int], Atoms]


@dataclass(frozen=True)
class AtomLaw:
    """A unit is `maps` applied to the stable vector with these atoms, m × k × flat positions."""

    alpha: float
    atoms: Floats
    masses: Floats
    shape: Shape  # of the positions, after the maps
    average: Average
    sums: int = 0  # weighted layers so far. Before the first, the atoms are the inputs' channels
    maps: tuple[Activation | Floats, ...] = ()
    exact: bool = True
    unit: float = 1.0  # of the atoms

    @classmethod
    def of_inputs(cls, alpha: float, inputs: Floats, average: Average) -> Self:
        """For inputs arranged as k × positions… × channels."""
        channels = np.moveaxis(inputs, -1, 0).reshape(inputs.shape[-1], len(inputs), -1)
        return cls(alpha, channels, np.ones(len(channels)), inputs.shape[1:-1], average)

    def activated(self, activation: Activation) -> Self:
        return replace(self, maps=(*self.maps, activation))

    def mixed(self, matrix: Floats) -> Self:
        flat = matrix.reshape(len(matrix), -1)
        return replace(self, maps=(*self.maps, flat), shape=matrix.shape[1:])

    def weighted_sum(self, layer: Weighted, taps: Indices) -> Self:
        exact, k, channels = self.exact, self.atoms.shape[1], None
        if self.sums == 0:
            values, masses, channels = self.atoms, self.masses, len(self.atoms)
        elif self.growth == 1 and self.alpha < 2:
            values, masses = tail_atoms(self.stable(), self._asymptote)
        else:
            (values, masses), exact = self._averaged(len(taps)), False
        if len(values) * k * taps.size > MAX_ATOM_VALUES:
            raise ValueError(
                f"the limit needs {len(values) * len(taps):,} atoms of dimension "
                f"{k * taps[0].size:,} in one layer, and {MAX_ATOM_VALUES:,} numbers is the most; "
                "use fewer inputs, or method='importance' with fewer points"
            )
        terms = tapped(
            values.reshape(len(values), k, math.prod(self.shape)),
            taps.reshape(len(taps), -1),
            axis=2,
        )
        atoms = np.full((1 + len(values) * len(taps), k, terms.shape[-1]), layer.sigma_b)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = atoms[1:].reshape(len(values), len(taps), *atoms.shape[1:])
            np.multiply(layer.sigma_w, terms.swapaxes(1, 2), out=scaled)
        masses = np.append(1.0, np.repeat(masses / layer.divisor(len(taps), channels), len(taps)))
        if not (np.isfinite(atoms).all() and np.isfinite(masses).all()):
            raise ValueError(OVERFLOW)
        shape, sums = taps.shape[1:], self.sums + 1
        return type(self)(self.alpha, atoms, masses, shape, self.average, sums, exact=exact)

    def plus(self, branch: Self) -> Self:
        atoms = np.concatenate([self.atoms, branch.atoms])
        return replace(branch, atoms=atoms, masses=np.append(self.masses, branch.masses))

    @property
    def growth(self) -> float:
        return math.prod(step.growth for step in self.maps if isinstance(step, Activation))

    def stable(self, columns: Indices | slice = slice(None)) -> SpectralMeasure:
        """The law before the maps, over these inputs × positions."""
        atoms = self.atoms[:, columns].reshape(len(self.atoms), -1)
        return SpectralMeasure(self.alpha, atoms, self.masses)

    def applied(self, points: Floats) -> Floats:
        """The maps at n points of `stable()`, in units of unit^growth."""
        unit = self.unit
        for step in self.maps:
            if isinstance(step, Activation):
                points, unit = step.extended(points, unit), unit**step.growth
            else:
                points = _mixed(points, step)
        return points

    def _asymptote(self, points: Floats) -> Floats:
        for step in self.maps:
            points = (
                step.asymptote(points) if isinstance(step, Activation) else _mixed(points, step)
            )
        return points

    def _averaged(self, taps: int) -> Atoms:
        unit = max(self.atoms.max(), -self.atoms.min()) / _ROOMY
        if unit <= 1:
            return self.average(self, taps)
        values, masses = self.average(replace(self, atoms=self.atoms / unit, unit=unit), taps)
        with np.errstate(over="ignore"):
            return values * unit**self.growth, masses


def _mixed(points: Floats, matrix: Floats) -> Floats:
    by_input = points.reshape(len(points), -1, len(matrix))
    return np.einsum("nkp,pq->nkq", by_input, matrix).reshape(len(points), -1)

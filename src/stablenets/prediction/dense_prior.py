"""The limit of a dense network at α < 2, as functions that can be evaluated at any inputs."""

from dataclasses import dataclass

import numpy as np

from stablenets import stable
from stablenets.layers import Activation, Dense, Flatten
from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats


def dense_layers(architecture: Architecture) -> tuple[list[Dense], list[Activation]]:
    """The Dense layers and the activations between them. Any other network is refused by name."""
    where = "at alpha < 2 the posterior needs"
    if architecture.alpha < 0.5:
        raise ValueError(f"the posterior needs alpha from 0.5 to 2, not {architecture.alpha:g}")
    sums: list[Dense] = []
    activations: list[Activation] = []
    for number, layer in enumerate(architecture.layers, 1):
        name, turn = layer.name_at(str(number)), len(sums) == len(activations)
        if isinstance(layer, Dense) and turn:
            sums.append(layer)
        elif isinstance(layer, Activation) and not turn:
            if layer.growth > 0:
                raise ValueError(f"{name}: {where} a bounded activation, such as tanh")
            activations.append(layer)
        elif not isinstance(layer, Flatten):
            raise ValueError(f"{name}: {where} Dense layers with one activation between each two")
    if not activations:
        raise ValueError(f"{where} a depth of 2 or more")
    return sums, activations


@dataclass(frozen=True)
class HiddenLayer:
    """The law of a unit of the last hidden layer: the activation of a stable sum over *atoms*.

    At depth 2 the atoms are the inputs and the constant, which is exact. Deeper, each lower layer
    is represented by `points` draws of its units, as in the limit's recursion. All draws follow
    from `seed`, so they are the same functions at any inputs.
    """

    alpha: float
    sums: list[Dense]  # all but the output layer
    activations: list[Activation]
    points: int
    seed: int

    def atoms(self, inputs: Floats) -> Floats:
        """Rows × atoms. The last is the bias's."""
        atoms = self._scaled(inputs, self.sums[0], self.sums[0].divisor(1, inputs.shape[1]))
        for depth, layer in enumerate(self.sums[1:]):
            atoms = self._scaled(self._units(atoms, depth, self.points), layer, self.points)
        return atoms

    def units(self, atoms: Floats, count: int) -> Floats:
        """Rows × `count` independent draws of a unit."""
        return self._units(atoms, len(self.sums) - 1, count)

    def _units(self, atoms: Floats, depth: int, count: int) -> Floats:
        rng = np.random.default_rng([self.seed, depth])
        weights = stable.rvs(self.alpha, size=(atoms.shape[1], count), rng=rng)
        return np.asarray(self.activations[depth].function(atoms @ weights), float)

    def _scaled(self, units: Floats, layer: Dense, terms: int) -> Floats:
        factor = layer.sigma_w * terms ** (-1 / self.alpha)
        return np.column_stack([factor * units, np.full(len(units), layer.sigma_b)])

"""The limit of a dense network at α < 2, as functions that can be evaluated at any inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stablenets import stable
from stablenets.layers import Activation, Dense, Flatten
from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats
from stablenets.prediction.sampling.unit_activations import kind_of
from stablenets.prediction.sampling.unit_tree import Tree, unit_tree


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
    """The law of a unit of the last hidden layer, as the activation of a stable sum.

    In the first layer the sum is over the inputs and the constant. In a higher one it is over
    independent units of the layer before. Its largest weights lead to *children*, which have
    weights of their own. The many small ones lead to `points` fixed draws, as in the limit's
    recursion. These *atoms* follow from `seed`, so they are the same functions at any inputs.
    """

    alpha: float
    sums: list[Dense]  # all but the output layer
    activations: list[Activation]
    points: int
    branches: int
    seed: int

    @property
    def children(self) -> list[int]:
        """A node's children in each layer: many in the second, where they cost the least, a
        quarter as many in the last, and one in those between."""
        if len(self.sums) <= 2:
            return [0, self.branches][: len(self.sums)]
        return [0, self.branches, *[1] * (len(self.sums) - 3), -(-self.branches // 4)]

    def tree(self, dimension: int) -> Tree:
        atoms = [1 + dimension] + [1 + self.points] * (len(self.sums) - 1)
        return unit_tree(self.children, atoms, [kind_of(one) for one in self.activations])

    def factor(self, layer: int) -> float:
        """What multiplies a unit in the sums of a layer above the first."""
        return self.sums[layer].sigma_w * (self.points + self.children[layer]) ** (-1 / self.alpha)

    def atoms(self, inputs: Floats) -> list[Floats]:
        """For each layer, rows × atoms, scaled for standard weights. The first is the bias's."""
        atoms: list[Floats] = []
        for layer, dense in enumerate(self.sums):
            if layer == 0:
                divisor = dense.divisor(1, inputs.shape[1])
                terms = dense.sigma_w * divisor ** (-1 / self.alpha) * inputs
            else:
                terms = self.factor(layer) * self.units(atoms, self.points)
            atoms.append(np.column_stack([np.full(len(inputs), dense.sigma_b), terms]))
        return atoms

    def units(self, atoms: list[Floats], count: int) -> Floats:
        """Rows × `count` fixed draws of a unit, in the last layer that `atoms` reach."""
        layer = len(atoms) - 1
        rng = np.random.default_rng([self.seed, layer])
        weights = stable.rvs(self.alpha, size=(atoms[-1].shape[1], count), rng=rng)
        # These have no children, so the atoms take their share.
        weights[1:] *= (1 + self.children[layer] / self.points) ** (1 / self.alpha)
        return np.asarray(self.activations[layer].function(atoms[-1] @ weights), float)

    def values(self, atoms: list[Floats], weights: NDArray[np.floating]) -> Floats:
        """Units × rows, from the units' standard weights in the order of `tree`."""
        own, children = [], self.children
        for fixed, count in zip(atoms[::-1], children[::-1], strict=True):
            own.append(weights[:, : count + fixed.shape[1]].astype(float))
            weights = weights[:, own[-1].shape[1] :].reshape(len(weights) * max(count, 1), -1)
        values = np.empty(0)
        for layer, (weights, count) in enumerate(zip(own[::-1], children, strict=True)):
            sums = weights[:, count:] @ atoms[layer].T
            if count:
                below = values.reshape(len(sums), count, -1)
                sums += self.factor(layer) * (weights[:, None, :count] @ below)[:, 0]
            values = self.activations[layer].function(sums)
        return values

"""Units that vary, for the warm-up of deep chains.

Many layers flatten nearly every unit of the prior. A unit varies only if all weights along some
path to the inputs are large, and moves of one weight at a time cannot find such a path, since the
likelihood ignores each alone. The chain can easily lose a path that the data do not need.
"""

from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.prediction.sampling.unit_tree import (
    ATOMS_AT,
    CHILDREN,
    LAYER,
    START,
    STOP,
    Nodes,
    Tree,
    evaluate,
)

_FLAT = 0.1  # a unit's standard deviation over the rows, as a share of its bound
_VARYING_SHARE = 0.25
_LEAST_SPREAD = 1e-4  # of a term that is worth magnifying


def open_paths(
    tree: Tree, atoms: Floats, rows: int, bound: float, callback: Any, weights: Floats
) -> None:
    """Steepen flat units in place, until a quarter of all units vary over the first `rows`."""
    nodes = Nodes.blank(tree, atoms.shape[1])

    def computed(unit: Floats, node: int) -> Nodes:
        evaluate(tree, node, atoms, nodes._replace(weights=unit), callback)
        return nodes

    flat = [unit for unit in weights if computed(unit, 0).values[0, :rows].std() < _FLAT * bound]
    for unit in flat[int((1 - _VARYING_SHARE) * len(weights)) :]:
        for node in range(tree[0, LAYER], -1, -1):  # each is the first child of the one before
            start, children, stop = tree[node, [START, CHILDREN, STOP]]
            sums = computed(unit, node).sums[node, :rows]
            if children:
                path, term = slice(start, start + 1), unit[start] * nodes.values[node + 1, :rows]
            else:
                path, term = slice(start + 1, stop), sums
            if (spread := term.std()) > _LEAST_SPREAD:
                unit[path] /= np.minimum(spread, 1)
            if atoms[tree[node, ATOMS_AT], 0]:  # there is a bias
                unit[start + children] -= computed(unit, node).sums[node, :rows].mean()

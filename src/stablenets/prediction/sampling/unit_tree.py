"""A hidden unit as a tree of the units below it, and its values at the rows.

A node is the activation of a stable sum. In the first layer the terms are the inputs. Higher up,
the few largest weights lead to children of the node's own, and the others to fixed *atoms* that
all nodes of that layer share. A unit of a network of depth 2 is a tree of one node.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.prediction.sampling.row_loops import (
    Singles,
    add_multiple,
    aligned_zeros,
    combine,
    copy,
)
from stablenets.prediction.sampling.unit_activations import CUSTOM, TANH, activate

# The columns of a tree, which has a row for each node. A node comes just before its descendants.
# Its weights run from START to STOP: those of its CHILDREN, then those of the atoms from ATOMS_AT.
LAYER, PARENT, SLOT, CHILDREN, NODES, START, STOP, ATOMS_AT, KIND = range(9)
Tree = NDArray[np.int64]


def unit_tree(children: Sequence[int], atoms: Sequence[int], kinds: Sequence[int] = ()) -> Tree:
    """The tree whose nodes have these numbers of children and of atoms, from the first layer up.

    `kinds` are those of the layers' activations, by default tanh.
    """
    tree = np.empty((0, 9), np.int64)
    for layer, (count, fixed) in enumerate(zip(children, atoms, strict=True)):
        own, below = count + fixed, tree[-1, STOP] if count else 0
        nodes, kind = 1 + count * len(tree), kinds[layer] if kinds else TANH
        parts = [np.array([[layer, -1, 0, count, nodes, 0, own, sum(atoms[:layer]), kind]])]
        for slot in range(count):
            child = tree.copy()
            child[:, PARENT] += 1 + slot * len(tree)
            child[:, [START, STOP]] += own + slot * below
            child[0, [PARENT, SLOT]] = 0, slot
            parts.append(child)
        tree = np.concatenate(parts)
    return tree


class Nodes(NamedTuple):
    """One unit's weights, and each node's sums and values at the rows."""

    weights: Floats
    sums: Floats
    values: Singles

    @classmethod
    def blank(cls, tree: Tree, rows: int) -> "Nodes":
        shape = len(tree), rows
        return cls(np.zeros(tree[-1, STOP]), aligned_zeros(shape), aligned_zeros(shape, np.float32))


@inlined
def child_of(tree: Tree, node: int, slot: int) -> int:
    return node + 1 + slot * tree[node + 1, NODES]


@inlined
def _activate(tree: Tree, node: int, sums: Floats, values: Singles, callback: Any) -> None:
    if callback is None or tree[node, KIND] != CUSTOM:
        activate(tree[node, KIND], sums[node], values[node])
    elif callback is not None:  # so that Numba drops the call if there is none
        places = sums[node].ctypes.data, values[node].ctypes.data
        callback(tree[node, LAYER], *places, sums.shape[1])


@compiled
def evaluate(tree: Tree, top: int, atoms: Floats, nodes: Nodes, callback: Any) -> None:
    """Compute `top` and its descendants from their weights.

    `callback` is a C function of (layer, sums, out, count) for custom layers, or else None.
    """
    weights, sums, values = nodes
    for node in range(top + tree[top, NODES] - 1, top - 1, -1):
        start, children = tree[node, START], tree[node, CHILDREN]
        fixed = weights[start + children : tree[node, STOP]]
        combine(atoms[tree[node, ATOMS_AT] :], fixed, sums[node])
        for slot in range(children):
            weight, child = weights[start + slot], child_of(tree, node, slot)
            for row in range(sums.shape[1]):
                sums[node, row] += weight * values[child, row]
        _activate(tree, node, sums, values, callback)


@inlined
def follow(
    tree: Tree, node: int, whole: bool, atoms: Floats, old: Nodes, new: Nodes, callback: Any
) -> None:
    """Compute what changes with the new weights of `node`, or of its `whole` subtree."""
    rows = new.sums.shape[1]
    if whole:
        evaluate(tree, node, atoms, new, callback)
    else:
        start, children, sums = tree[node, START], tree[node, CHILDREN], new.sums[node]
        copy(old.sums[node], sums)
        for slot in range(tree[node, STOP] - start):
            change = new.weights[start + slot] - old.weights[start + slot]
            if change != 0 and slot < children:
                child = child_of(tree, node, slot)
                for row in range(rows):
                    sums[row] += change * old.values[child, row]
            elif change != 0:
                add_multiple(sums, change, atoms, tree[node, ATOMS_AT] + slot - children)
        _activate(tree, node, new.sums, new.values, callback)
    while node > 0:
        parent = tree[node, PARENT]
        weight = old.weights[tree[parent, START] + tree[node, SLOT]]
        for row in range(rows):
            change = np.float64(new.values[node, row]) - old.values[node, row]
            new.sums[parent, row] = old.sums[parent, row] + weight * change
        _activate(tree, parent, new.sums, new.values, callback)
        node = parent


@inlined
def accept(tree: Tree, top: int, whole: bool, old: Nodes, new: Nodes) -> None:
    """Copy what `follow` computed from `new` into `old`."""
    node = top + tree[top, NODES] - 1 if whole else top
    for place in range(tree[top, START], tree[node, STOP]):
        old.weights[place] = new.weights[place]
    while node >= 0:
        copy(new.sums[node], old.sums[node])
        copy(new.values[node], old.values[node])
        node = node - 1 if node > top else tree[node, PARENT]

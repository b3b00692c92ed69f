"""Metropolis proposals for one node of a unit's tree, or for a whole subtree.

A node's weights are independent and stable, given that its children have the largest of those
that lead to units. The bias comes after the children's, as the weight of the first atom.
"""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled, inlined
from stablenets.prediction.sampling.proposals import log_uniform, pick, propose, total_size
from stablenets.prediction.sampling.row_loops import copy
from stablenets.prediction.sampling.unit_tree import (
    CHILDREN,
    LAYER,
    NODES,
    START,
    STOP,
    Tree,
    child_of,
)
from stablenets.prediction.sampling.weight_prior import WeightPrior, draw_weight

Generator = np.random.Generator

_FIRST_LAYER = 0.5  # the chance that a proposal goes all the way down
_REDRAWN = 20  # the chance that a subtree is drawn anew is this over its number of weights
_HEAD, _SMALL = 0.8, 0.97  # the cumulative chances of the kinds of proposal for a higher node


@compiled
def draw_subtree(
    tree: Tree, top: int, weights: Floats, scales: Floats, alpha: float, rng: Generator
) -> None:
    """Draw the weights of `top` and of its descendants from the prior."""
    for node in range(top, top + tree[top, NODES]):
        start, children, stop = tree[node, START], tree[node, CHILDREN], tree[node, STOP]
        for place in range(start, stop):
            weights[place] = scales[place] * draw_weight(alpha, rng)
        for slot in range(start, start + children):
            largest = slot
            for place in range(slot + 1, stop):
                if place != start + children and abs(weights[place]) > abs(weights[largest]):
                    largest = place
            weights[slot], weights[largest] = weights[largest], weights[slot]
            other = start + int(rng.random() * (slot + 1 - start))  # they come in a random order
            weights[slot], weights[other] = weights[other], weights[slot]


@inlined
def _least(weights: Floats) -> float:
    least = math.inf
    for weight in weights:
        least = min(least, abs(weight))
    return least


@inlined
def _redraw_small(weights: Floats, scale: float, most: float, alpha: float, rng: Generator) -> None:
    """In a run of the weights, draw those below a random size anew, given that they stay below."""
    count = len(weights)
    start, length = int(rng.random() * count), int(log_uniform(1 + count / 64, count + 1, rng))
    bound = min(most, log_uniform(scale, 4 * most + scale, rng))
    for step in range(length if bound > 0.1 * scale else 0):
        place = (start + step) % count
        if abs(weights[place]) < bound:
            weights[place] = bound
            while abs(weights[place]) >= bound:
                weights[place] = scale * draw_weight(alpha, rng)


@compiled
def _propose_higher(
    old: Floats,
    new: Floats,
    scales: Floats,
    children: int,
    stiffness: float,
    prior: WeightPrior,
    rng: Generator,
) -> float:
    copy(old, new)
    kind, head = rng.random(), children + 1
    if _HEAD <= kind < _SMALL:
        _redraw_small(new[head:], scales[0], _least(old[:children]), prior.alpha, rng)
        return 0.0
    start, stop = (0, head) if kind < _HEAD else (head, len(old))
    ratio = propose(old[start:stop], new[start:stop], scales[start:stop], stiffness, prior, rng)
    least = _least(new[:children])
    for weight in new[head:]:
        if abs(weight) > least:
            return -math.inf
    return ratio


@inlined
def propose_in_tree(
    tree: Tree,
    old: Floats,
    new: Floats,
    scales: Floats,
    stiffness: float,
    prior: WeightPrior,
    rng: Generator,
) -> tuple[int, bool, float]:
    """Write new weights as `propose` does. Returns their node, whether they are its whole
    subtree's, and the log ratio.

    The choice of the node depends only on weights above it, so it needs no correction.
    """
    if len(tree) == 1:
        return 0, False, propose(old, new, scales, stiffness, prior, rng)
    node, layer = 0, 0 if rng.random() < _FIRST_LAYER else 1 + int(rng.random() * tree[0, LAYER])
    while tree[node, LAYER] > layer:
        start, children = tree[node, START], tree[node, CHILDREN]
        slot = pick(old[start : start + children], rng)
        stiffness *= old[start + slot] ** 2 / (1 + total_size(old[start : start + children + 1]))
        node = child_of(tree, node, slot)
    start, children, stop = tree[node, START], tree[node, CHILDREN], tree[node, STOP]
    before, after, sizes = old[start:stop], new[start:stop], scales[start:stop]
    if children == 0:
        return node, False, propose(before, after, sizes, stiffness, prior, rng)
    if rng.random() < min(0.2, _REDRAWN / (tree[node + tree[node, NODES] - 1, STOP] - start)):
        draw_subtree(tree, node, new, scales, prior.alpha, rng)
        return node, True, 0.0
    return node, False, _propose_higher(before, after, sizes, children, stiffness, prior, rng)

"""A deep unit's tree: its values against plain recursion, and its proposals against the prior."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from same_law import same_law
from scipy import special

from stablenets import stable
from stablenets.layers import Activation, Dense
from stablenets.layers.activations import as_activation
from stablenets.prediction.dense_prior import HiddenLayer
from stablenets.prediction.sampling.tree_proposals import draw_subtree, propose_in_tree
from stablenets.prediction.sampling.unit_activations import CUSTOM, activate, kind_of
from stablenets.prediction.sampling.unit_tree import (
    NODES,
    START,
    STOP,
    Nodes,
    accept,
    evaluate,
    follow,
    unit_tree,
)
from stablenets.prediction.sampling.weight_prior import weight_prior


def recursion(weights, atoms, children, factors):
    """The top node's values. `weights` is an iterator, and a layer's `atoms` are rows × atoms."""
    own = [next(weights) for _ in range(children[-1] + atoms[-1].shape[1])]
    lower = atoms[:-1], children[:-1], factors[:-1]
    below = [factors[-1] * recursion(weights, *lower) for _ in range(children[-1])]
    return np.tanh(np.column_stack([*below, atoms[-1]]) @ own)


@numba.njit
def wander(tree, atoms, old, new, scales, prior, share, steps, rng):
    """Metropolis steps under the prior alone, with a `share` of their ratios."""
    evaluate(tree, 0, atoms, old, None)
    for _ in range(steps):
        node, whole, ratio = propose_in_tree(
            tree, old.weights, new.weights, scales, 50.0, prior, rng
        )
        if ratio > -np.inf:
            follow(tree, node, whole, atoms, old, new, None)
            if share * ratio > -rng.standard_exponential():
                accept(tree, node, whole, old, new)


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 9))
def test_a_draws_values_are_those_of_the_recursion(seed, layers, branches):
    rng = np.random.default_rng(seed)
    sums = [Dense(*rng.uniform(0.5, 2, 2)) for _ in range(layers)]
    hidden = HiddenLayer(1.3, sums, [Activation(np.tanh)] * layers, 4, branches, seed)
    atoms = hidden.atoms(rng.standard_normal((5, 3)))
    weights = rng.standard_normal((2, hidden.tree(3)[-1, STOP]))
    factors = [hidden.factor(layer) for layer in range(layers)]
    expected = [recursion(iter(one), atoms, hidden.children, factors) for one in weights]
    np.testing.assert_allclose(hidden.values(atoms, weights), expected, atol=1e-12)


@pytest.mark.parametrize("children", [[0], [0, 3], [0, 2, 1, 3]])
def test_after_many_moves_the_values_are_still_those_of_the_weights(children):
    rng, counts = np.random.default_rng(0), [3, 6, 5, 4][: len(children)]
    tree, atoms = unit_tree(children, counts), [rng.standard_normal((16, n)) for n in counts]
    old, new, scales = Nodes.blank(tree, 16), Nodes.blank(tree, 16), np.full(tree[-1, STOP], 0.2)
    draw_subtree(tree, 0, old.weights, scales, 1.5, rng)
    before, stacked = old.weights.copy(), np.hstack(atoms).T.copy()
    wander(tree, stacked, old, new, scales, weight_prior(1.5), 1.0, 3_000, rng)
    expected = recursion(iter(old.weights), atoms, children, [1] * len(children))
    np.testing.assert_allclose(old.values[0], expected, atol=1e-5)
    assert tree[0, NODES] == len(tree) and (old.weights != before).all()


@pytest.mark.parametrize(
    ("name", "function"), [("tanh", np.tanh), ("erf", special.erf), ("sigmoid", special.expit)]
)
def test_the_compiled_activations_keep_single_precision(name, function):
    sizes = np.concatenate([[0, 800, 1e30, 1e300], np.geomspace(1e-20, 50, 996)])
    sums, out = np.concatenate([sizes, -sizes]), np.empty(2_000, np.float32)
    activate(kind_of(as_activation(name)), sums, out)
    np.testing.assert_allclose(out, function(sums), rtol=1e-6)
    assert kind_of(Activation(np.sin, name=name)) == CUSTOM


@pytest.mark.parametrize("alpha", [0.6, 1.7])
def test_the_children_keep_the_largest_of_independent_stable_weights(alpha):
    rng, tree, kept = np.random.default_rng(0), unit_tree([0, 2, 2], [2, 150, 150]), []
    old, new, scales = Nodes.blank(tree, 16), Nodes.blank(tree, 16), np.full(tree[-1, STOP], 0.1)
    plain = np.abs(0.1 * stable.rvs(alpha, size=(10_000, 152), rng=rng))
    plain[:, 1:] = -np.sort(-plain[:, 1:])  # the bias, and then the others from the largest
    for share in 1.0, 0.3:
        nodes = []
        for _ in range(1_000):
            draw_subtree(tree, 0, old.weights, scales, alpha, rng)
            wander(
                tree, np.zeros((302, 16)), old, new, scales, weight_prior(alpha), share, 200, rng
            )
            nodes += [abs(old.weights[start:stop]) for start, stop in tree[:2, [START, STOP]]]
        own, bias, small = np.split(np.array(nodes), [2, 3], axis=1)
        ours = np.hstack([bias, -np.sort(-own), -np.sort(-small)])
        kept.append(all(same_law(ours[:, rank], plain[:, rank]) for rank in (0, 1, 2, 3, 20)))
    assert kept == [True, False]

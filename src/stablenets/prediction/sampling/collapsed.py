"""Moves of one hidden unit at a time under Gaussian noise, with all output weights integrated out.

Given the units, the outputs are a linear model. Its posterior covariance is kept as R Rᵀ. Taking a
unit out of R, or putting one in, is a change of rank one, and a proposal costs one pass over the
columns. Because the other output weights adapt to each proposal, units move far even at low noise.

A heavy tail can give two equal columns enormous prior variances, and then R cannot be computed.
So each sweep first draws an *anchor* for each output weight: a very noisy observation of its
present value. Conditioning on the anchors bounds the condition number. As they are auxiliary
variables of a Gibbs sampler, they leave the posterior exactly as it is.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled, inlined
from stablenets.prediction.sampling.row_loops import (
    WORK_PER_CALL,
    Singles,
    add_multiple,
    aligned_zeros,
    combine,
    copy,
    dot,
    inner_products,
    weigh,
)
from stablenets.prediction.sampling.tree_proposals import propose_in_tree
from stablenets.prediction.sampling.unit_tree import (
    Nodes,
    Tree,
    accept,
    evaluate,
    follow,
    unit_tree,
)
from stablenets.prediction.sampling.weight_prior import WeightPrior

_ANCHOR_PRECISION = 1e-11  # as a share of the precision that the data can give
_TRIES = 13  # a unit's mean number of proposals in a sweep, over the root of its number of nodes
_COMMON_TRIES = 10  # those that every unit gets


class _LinearModel(NamedTuple):
    """Columns with Gaussian output weights. The units come first, then columns that do not move."""

    columns: Singles  # columns × rows, both padded with zeros
    targets: Floats
    precisions: Floats  # of each row's noise; zero in the padding
    variances: Floats  # of each output weight's prior
    outputs: Floats
    anchors: Floats
    anchor_precisions: Floats
    root: Floats  # R
    whitened: Floats  # the posterior mean is R times this
    weighted: Floats  # room for a column times the precisions


class _Units(NamedTuple):
    """What the moving columns are made of, and room for one unit and for a proposal."""

    tree: Tree
    atoms: Floats
    old: Nodes
    new: Nodes


@inlined
def _project(
    model: _LinearModel,
    index: int,
    count: int,
    column: Singles,
    products: Floats,
    projection: Floats,
) -> tuple[float, float]:
    """The precision of a column's weight given the columns in R, and that times its mean."""
    square, product = weigh(column, model.precisions, model.targets, model.weighted)
    inner_products(model.columns, count, model.weighted, products)
    combine(model.root, products[:count], projection)
    anchor = model.anchor_precisions[index]
    precision = max(square - dot(projection, projection, 0), 0.0) + anchor
    return precision, product - dot(projection, model.whitened, 0) + anchor * model.anchors[index]


@inlined
def _log_evidence(precision: float, pull: float, variance: float) -> float:
    return 0.5 * (pull**2 / (precision + 1 / variance) - math.log1p(variance * precision))


@compiled
def _take_out(root: Floats, whitened: Floats, index: int, direction: Floats) -> None:
    """Remove a column from R, and write the direction of R's rows that this sets free."""
    length = math.sqrt(dot(root[index], root, index))
    for place in range(len(direction)):
        direction[place] = root[index, place] / length
    for other in range(len(root)):
        add_multiple(root[other], -dot(direction, root, other), direction, 0)
    root[index] = 0
    add_multiple(whitened, -dot(direction, whitened, 0), direction, 0)


@compiled
def _put_in(
    root: Floats,
    whitened: Floats,
    index: int,
    direction: Floats,
    projection: Floats,
    precision: float,
    pull: float,
) -> None:
    spread = 1 / math.sqrt(precision)
    for other in range(len(root)):
        add_multiple(root[other], -spread * dot(projection, root, other), direction, 0)
    add_multiple(root[index], spread, direction, 0)
    add_multiple(whitened, spread * pull, direction, 0)


@compiled
def _factorise(
    model: _LinearModel, bounds: Floats, first: int, last: int, rng: np.random.Generator
) -> None:
    """Draw the anchors of some columns, and put them into R. `bounds` are the columns' sizes."""
    size = len(model.root)
    products, projection, direction = np.empty(size), np.empty(size), np.empty(size)
    total = model.precisions.sum()
    for index in range(first, last):
        anchor = _ANCHOR_PRECISION * total * bounds[index] ** 2
        model.anchor_precisions[index] = anchor
        model.anchors[index] = model.outputs[index] + rng.standard_normal() / math.sqrt(anchor)
        precision, pull = _project(model, index, index, model.columns[index], products, projection)
        direction[:] = 0
        direction[index] = 1
        precision += 1 / model.variances[index]
        _put_in(model.root, model.whitened, index, direction, projection, precision, pull)


@compiled
def _draw_outputs(model: _LinearModel, rng: np.random.Generator) -> Floats:
    """Draw the output weights, and return the function that they give at the rows."""
    point = model.whitened + rng.standard_normal(len(model.whitened))
    fitted = np.zeros(len(model.targets))
    for index in range(len(model.outputs)):
        output = model.outputs[index] = dot(point, model.root, index)
        for row in range(len(fitted)):
            fitted[row] += output * model.columns[index, row]
    return fitted


@compiled
def _move_units(
    model: _LinearModel,
    units: _Units,
    weights: Floats,
    scales: Floats,
    arrivals: Floats,
    own: float,
    shared: float,
    prior: WeightPrior,
    callback: Any,
    extra: int,
    first: int,
    last: int,
    rng: np.random.Generator,
) -> None:
    """Give each unit from `first` to before `last` some proposals, for its weights and its arrival.

    A unit's output weight has the variance own × arrival^(−2/α) + shared, and its arrival is
    uniform on (0, 1). Large units get more proposals, about `extra` on average.
    """
    tree, atoms, old, new = units
    size, count, column = len(model.root), len(model.outputs), new.values[0]
    products, direction = np.empty(size), np.empty(size)
    projection, new_projection = np.empty(size), np.empty(size)
    total, power = model.precisions.sum(), -2 / prior.alpha
    for unit in range(first, last):
        present, variance = model.columns[unit], model.variances[unit]
        copy(weights[unit], old.weights)
        _take_out(model.root, model.whitened, unit, direction)
        evaluate(tree, 0, atoms, old, callback)
        precision, pull = _project(model, unit, count, present, products, projection)
        evidence = _log_evidence(precision, pull, variance)
        attempt, tries = 0, _COMMON_TRIES
        while attempt < tries:
            attempt += 1
            if attempt <= _COMMON_TRIES:
                arrival = arrivals[unit] * math.exp(prior.alpha * rng.standard_normal())
                if arrival < 1:
                    new_variance = own * arrival**power + shared
                    new_evidence = _log_evidence(precision, pull, new_variance)
                    gain = new_evidence - evidence + math.log(arrival / arrivals[unit])
                    if gain > -rng.standard_exponential():
                        arrivals[unit], variance, evidence = arrival, new_variance, new_evidence
            if attempt == _COMMON_TRIES:  # the arrival now stays, so the count may depend on it
                tries += round(extra * (max(arrivals[unit], 0.01) ** -0.5 - 1))
            node, whole, ratio = propose_in_tree(
                tree, old.weights, new.weights, scales, variance * total, prior, rng
            )
            if not ratio > -math.inf:
                continue
            follow(tree, node, whole, atoms, old, new, callback)
            new_precision, new_pull = _project(model, unit, count, column, products, new_projection)
            new_evidence = _log_evidence(new_precision, new_pull, variance)
            if ratio + new_evidence - evidence > -rng.standard_exponential():
                precision, pull, evidence = new_precision, new_pull, new_evidence
                projection, new_projection = new_projection, projection
                accept(tree, node, whole, old, new)
        copy(old.weights, weights[unit])
        copy(old.values[0], present)
        model.variances[unit] = variance
        _put_in(
            model.root, model.whitened, unit, direction, projection, precision + 1 / variance, pull
        )


@compiled
def _fill_columns(columns: Singles, units: _Units, weights: Floats, callback: Any) -> None:
    for unit in range(len(weights)):
        copy(weights[unit], units.old.weights)
        evaluate(units.tree, 0, units.atoms, units.old, callback)
        copy(units.old.values[0], columns[unit])


class CollapsedSampler:
    """The linear model of `units` moving columns and some `fixed` ones, each along the rows.

    `atoms`, `targets` and `fixed` are padded. The caller keeps `targets`, `precisions`,
    `variances` and `outputs` up to date. Each unit is a `tree`, by default of one node.
    `callback` is as for `evaluate`, and `bound` is the largest size of a unit.
    """

    def __init__(
        self,
        atoms: Floats,
        targets: Floats,
        units: int,
        fixed: Floats,
        tree: Tree | None = None,
        callback: Any = None,
        bound: float = 1.0,
    ) -> None:
        count, rows = units + len(fixed), len(targets)
        size = count + -count % 8
        tree = unit_tree([0], [len(atoms)]) if tree is None else tree
        self.units = _Units(tree, atoms, Nodes.blank(tree, rows), Nodes.blank(tree, rows))
        self.targets, self.callback = targets, callback
        self.tries = round(_TRIES * math.sqrt(len(tree)))
        self.precisions, self.variances, self.outputs = aligned_zeros(rows), *np.zeros((2, count))
        self.bounds = np.concatenate([np.full(units, bound), np.abs(fixed).max(axis=1)])
        columns = aligned_zeros((size, rows), np.float32)
        columns[units:count] = fixed
        self.model = _LinearModel(
            columns,
            targets,
            self.precisions,
            self.variances,
            self.outputs,
            np.zeros(count),
            np.zeros(count),
            aligned_zeros((size, size)),
            aligned_zeros(size),
            aligned_zeros(rows),
        )

    def sweep(
        self,
        weights: Floats,
        scales: Floats,
        arrivals: Floats,
        variance_parts: tuple[float, float],
        prior: WeightPrior,
        rng: np.random.Generator,
    ) -> Floats:
        """Move every unit and draw the output weights, in place. Returns the fitted values."""
        model, units, count = self.model, len(weights), len(self.outputs)
        work = self.tries * (count + len(scales)) * len(self.targets)
        at_once = max(1, WORK_PER_CALL // work)
        parts = [(part.start, part.stop) for part in batches(units, at_once)]
        for first, last in parts:
            _fill_columns(model.columns[first:last], self.units, weights[first:last], self.callback)
        model.root[:] = model.whitened[:] = 0
        for part in batches(count, _TRIES * at_once):
            _factorise(model, self.bounds, part.start, part.stop, rng)
        for first, last in parts:
            _move_units(
                model,
                self.units,
                weights,
                scales,
                arrivals,
                *variance_parts,
                prior,
                self.callback,
                self.tries - _COMMON_TRIES,
                first,
                last,
                rng,
            )
        return _draw_outputs(model, rng)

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
from stablenets.prediction.sampling.proposals import propose
from stablenets.prediction.sampling.row_loops import (
    WORK_PER_CALL,
    Singles,
    add_multiple,
    aligned_zeros,
    combine,
    dot,
    inner_products,
    tanh_in_place,
    weigh,
)
from stablenets.prediction.sampling.weight_prior import WeightPrior

_ANCHOR_PRECISION = 1e-11  # as a share of the precision that the data can give
_TRIES = 12  # proposals for each unit in a sweep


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


@inlined
def _project(
    model: _LinearModel,
    index: int,
    count: int,
    column: Singles,
    weighted: Floats,
    products: Floats,
    projection: Floats,
) -> tuple[float, float]:
    """The precision of a column's weight given the columns in R, and that times its mean."""
    square, product = weigh(column, model.precisions, model.targets, weighted)
    inner_products(model.columns, count, weighted, products)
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
    weighted, products = np.empty(len(model.targets)), np.empty(size)
    projection, direction = np.empty(size), np.empty(size)
    total = model.precisions.sum()
    for index in range(first, last):
        anchor = _ANCHOR_PRECISION * total * bounds[index] ** 2
        model.anchor_precisions[index] = anchor
        model.anchors[index] = model.outputs[index] + rng.standard_normal() / math.sqrt(anchor)
        precision, pull = _project(
            model, index, index, model.columns[index], weighted, products, projection
        )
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
def _activate(sums: Floats, column: Singles, activation: Any) -> None:
    if activation is None:
        for row in range(len(sums)):
            column[row] = sums[row]
        tanh_in_place(column)
    else:
        activation(sums.ctypes.data, column.ctypes.data, len(sums))


@compiled
def _move_units(
    model: _LinearModel,
    inputs: Floats,
    weights: Floats,
    scales: Floats,
    arrivals: Floats,
    own: float,
    shared: float,
    prior: WeightPrior,
    activation: Any,
    first: int,
    last: int,
    rng: np.random.Generator,
) -> None:
    """Give each unit from `first` to before `last` some proposals, for its weights and its arrival.

    A unit's output weight has the variance own × arrival^(−2/α) + shared, and its arrival is
    uniform on (0, 1). `activation` is None for tanh, or else a C function of (sums, out, count).
    """
    rows, size, count = len(model.targets), len(model.root), len(model.outputs)
    sums, new_sums, weighted = np.empty(rows), np.empty(rows), np.empty(rows)
    column, new = np.empty(rows, np.float32), np.empty(len(scales))
    products, direction = np.empty(size), np.empty(size)
    projection, new_projection = np.empty(size), np.empty(size)
    total, power = model.precisions.sum(), -2 / prior.alpha
    for unit in range(first, last):
        old, present, variance = weights[unit], model.columns[unit], model.variances[unit]
        _take_out(model.root, model.whitened, unit, direction)
        combine(inputs, old, sums)
        precision, pull = _project(model, unit, count, present, weighted, products, projection)
        evidence = _log_evidence(precision, pull, variance)
        for attempt in range(_TRIES):
            if attempt % 2 == 0:
                arrival = arrivals[unit] * math.exp(prior.alpha * rng.standard_normal())
                if arrival < 1:
                    new_variance = own * arrival**power + shared
                    new_evidence = _log_evidence(precision, pull, new_variance)
                    gain = new_evidence - evidence + math.log(arrival / arrivals[unit])
                    if gain > -rng.standard_exponential():
                        arrivals[unit], variance, evidence = arrival, new_variance, new_evidence
            ratio = propose(old, new, scales, variance * total, prior, rng)
            if not ratio > -math.inf:
                continue
            for row in range(rows):
                new_sums[row] = sums[row]
            for place in range(len(old)):
                if new[place] != old[place]:
                    add_multiple(new_sums, new[place] - old[place], inputs, place)
            _activate(new_sums, column, activation)
            new_precision, new_pull = _project(
                model, unit, count, column, weighted, products, new_projection
            )
            new_evidence = _log_evidence(new_precision, new_pull, variance)
            if ratio + new_evidence - evidence > -rng.standard_exponential():
                precision, pull, evidence = new_precision, new_pull, new_evidence
                sums, new_sums = new_sums, sums
                projection, new_projection = new_projection, projection
                for place in range(len(old)):
                    old[place] = new[place]
                for row in range(rows):
                    present[row] = column[row]
        model.variances[unit] = variance
        _put_in(
            model.root, model.whitened, unit, direction, projection, precision + 1 / variance, pull
        )


@compiled
def _fill_columns(columns: Singles, inputs: Floats, weights: Floats, activation: Any) -> None:
    sums = np.empty(inputs.shape[1])
    for unit in range(len(weights)):
        combine(inputs, weights[unit], sums)
        _activate(sums, columns[unit], activation)


class CollapsedSampler:
    """The linear model of `units` moving columns and some `fixed` ones, each along the rows.

    `inputs`, `targets` and `fixed` are padded. The caller keeps `targets`, `precisions`,
    `variances` and `outputs` up to date. `activation` is as for `_move_units`, and `bound` is its
    largest size.
    """

    def __init__(
        self,
        inputs: Floats,
        targets: Floats,
        units: int,
        fixed: Floats,
        activation: Any = None,
        bound: float = 1.0,
    ) -> None:
        count, rows = units + len(fixed), len(targets)
        size = count + -count % 8
        self.inputs, self.targets, self.activation = inputs, targets, activation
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
        at_once = max(1, WORK_PER_CALL // (_TRIES * (model.columns.size + self.inputs.size)))
        parts = [(part.start, part.stop) for part in batches(units, at_once)]
        for first, last in parts:
            _fill_columns(
                model.columns[first:last], self.inputs, weights[first:last], self.activation
            )
        model.root[:] = model.whitened[:] = 0
        for part in batches(count, _TRIES * at_once):
            _factorise(model, self.bounds, part.start, part.stop, rng)
        for first, last in parts:
            _move_units(
                model,
                self.inputs,
                weights,
                scales,
                arrivals,
                *variance_parts,
                prior,
                self.activation,
                first,
                last,
                rng,
            )
        return _draw_outputs(model, rng)

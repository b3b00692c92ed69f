"""Hamiltonian moves of whole series at once, for any likelihood that treats the rows separately.

The position holds asinh(weight / scale) for each hidden weight, each output weight over its prior
standard deviation, the offsets, and the logarithms of the scales and of the amplitude.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.numerics.elementary import exp, log
from stablenets.numerics.lanes import load, repeated, store, where_less
from stablenets.prediction.sampling.row_loops import Singles, lane_sum, padded, tanh_in_place
from stablenets.prediction.sampling.weight_prior import asinh_log_density

GAUSSIAN, LOG_SCALE, SOFTMAX = range(3)
_BLOCK = 256  # rows, so that the units' values stay in the cache


class Likelihood(NamedTuple):
    """`targets` is outputs × rows: values, squared residuals or one-hot classes, by `kind`."""

    kind: int
    targets: Floats
    row_weights: Floats  # precisions if Gaussian, and else ones; zero in the padding
    freedom: float = 0.0  # of the Student noise whose log scale is the output
    least_variance: float = 0.0  # is added to that noise's squared scale


class Priors(NamedTuple):
    table: Floats  # of the hidden weights
    sizes: Floats  # the output weights' standard deviations, over the amplitude
    centres: Floats  # and spreads: the normal priors of the position's last entries
    spreads: Floats


class Rows:
    """The training inputs, rows × inputs, in the padded layouts that the chains share."""

    def __init__(self, inputs: Floats) -> None:
        self.count = len(inputs)
        blocks = -(-self.count // _BLOCK)
        self.inputs = padded(inputs.T, 16 * blocks)
        by_block = self.inputs.reshape(len(self.inputs), blocks, -1).transpose(1, 0, 2)
        self.blocks = np.ascontiguousarray(by_block, np.float32)

    def pad(self, values: Floats) -> Floats:
        return padded(values, self.inputs.shape[1])


@compiled
def _score(likelihood: Likelihood, first: int, values: Floats) -> float:
    """The log likelihood of a block of rows. `values` is overwritten with its gradient."""
    kind, targets, row_weights, freedom, least_variance = likelihood
    (count, rows), stride = values.shape, targets.shape[1]
    total = repeated(0.0, 8)
    for row in range(0, rows, 8):
        weight, target = load(row_weights, first + row, 8), load(targets, first + row, 8)
        value = load(values, row, 8)
        if kind == GAUSSIAN:
            store(values, row, weight * (target - value))
            total = total - 0.5 * weight * (target - value) * (target - value)
        elif kind == LOG_SCALE:
            free = exp(2.0 * where_less(value, 300.0, value, 300.0))
            variance = free + least_variance
            excess = target / (freedom * variance)
            slope = (freedom + 1) * excess / (1.0 + excess) - 1.0
            store(values, row, weight * slope * free / variance)
            total = total - 0.5 * weight * (log(variance) + (freedom + 1) * log(1.0 + excess))
        else:
            for output in range(1, count):
                other = load(values, output * rows + row, 8)
                value = where_less(value, other, other, value)
            norm = repeated(0.0, 8)
            for output in range(count):
                below = load(values, output * rows + row, 8) - value
                total = total + below * load(targets, output * stride + first + row, 8)
                odds = exp(below)
                store(values, output * rows + row, odds)
                norm = norm + odds
            total = total - weight * log(norm)
            for output in range(count):
                expected = weight * load(values, output * rows + row, 8) / norm
                target = load(targets, output * stride + first + row, 8)
                # Gradients too small for single precision would be slow to multiply.
                store(values, output * rows + row, (target - expected + 1.0) - 1.0)
    return lane_sum(total)


@compiled(fastmath={"reassoc", "contract"})
def _backpropagate(
    blocks: Singles,
    likelihood: Likelihood,
    weights: Singles,
    outputs: Floats,
    offsets: Floats,
    fitted: Floats,
) -> Any:
    """The log likelihood, and its gradients in the weights, the outputs and the offsets."""
    units, count, rows = len(weights), len(offsets), blocks.shape[2]
    hidden, values = np.empty((units, rows), np.float32), np.empty((count, rows))
    slopes, part = np.empty(rows, np.float32), np.empty_like(weights)
    by_weight, by_output, by_offset = np.zeros_like(weights), np.zeros(units), np.zeros(count)
    total, each = 0.0, units // count
    for block in range(len(blocks)):
        np.dot(weights, blocks[block], hidden)
        tanh_in_place(hidden)
        for output in range(count):
            value = values[output]
            value[:] = offsets[output]
            for unit in range(output * each, (output + 1) * each):
                factor, column = outputs[unit], hidden[unit]
                for row in range(rows):
                    value[row] += factor * column[row]
            for row in range(rows):
                fitted[output, block * rows + row] = value[row]
        total += _score(likelihood, block * rows, values)
        for output in range(count):
            for row in range(rows):
                slopes[row] = values[output, row]
                by_offset[output] += values[output, row]
            for unit in range(output * each, (output + 1) * each):
                product, column = np.float32(0), hidden[unit]
                for row in range(rows):
                    product += slopes[row] * column[row]
                    column[row] = slopes[row] * (np.float32(1) - column[row] * column[row])
                by_output[unit] += product
        np.dot(hidden, blocks[block].T, part)
        for unit in range(units):
            for place in range(weights.shape[1]):
                by_weight[unit, place] += part[unit, place]
    return total, by_weight, by_output, by_offset


@compiled
def log_posterior(
    position: Floats,
    blocks: Singles,
    likelihood: Likelihood,
    priors: Priors,
    gradient: Floats,
    fitted: Floats,
) -> float:
    """The log density at `position`. Its gradient and the outputs at the rows are written."""
    units, inputs, count = len(priors.sizes), blocks.shape[1], len(likelihood.targets)
    outputs_at = units * inputs
    offsets_at = outputs_at + units
    scales_at = offsets_at + count
    scales, amplitude = np.exp(position[scales_at:-1]), math.exp(position[-1])
    growth = np.empty(outputs_at + 8)
    for start in range(0, outputs_at - 7, 8):
        store(growth, start, exp(load(position, start, 8)))
    for index in range(outputs_at - outputs_at % 8, outputs_at):
        growth[index] = math.exp(position[index])
    weights, outputs = np.empty((units, inputs), np.float32), np.empty(units)
    for unit in range(units):
        outputs[unit] = amplitude * priors.sizes[unit] * position[outputs_at + unit]
        for place in range(inputs):
            rise = growth[unit * inputs + place]
            weights[unit, place] = 0.5 * scales[place] * (rise - 1 / rise)
    total, by_weight, by_output, by_offset = _backpropagate(
        blocks, likelihood, weights, outputs, position[offsets_at:scales_at], fitted
    )
    for place in range(len(priors.centres)):
        distance = (position[offsets_at + place] - priors.centres[place]) / priors.spreads[place]
        total -= 0.5 * distance**2
        gradient[offsets_at + place] = -distance / priors.spreads[place]
    for output in range(count):
        gradient[offsets_at + output] += by_offset[output]
    for unit in range(units):
        standard = position[outputs_at + unit]
        total -= 0.5 * standard**2
        gradient[outputs_at + unit] = amplitude * priors.sizes[unit] * by_output[unit] - standard
        gradient[-1] += outputs[unit] * by_output[unit]
        for place in range(inputs):
            index = unit * inputs + place
            density, slope = asinh_log_density(priors.table, position[index])
            pull = outputs[unit] * by_weight[unit, place]
            total += density
            gradient[index] = slope + pull * (scales[place] * growth[index] - weights[unit, place])
            gradient[scales_at + place] += pull * weights[unit, place]
    return total


@compiled
def leapfrog(
    position: Floats,
    momentum: Floats,
    gradient: Floats,
    steps: Floats,
    count: int,
    blocks: Singles,
    likelihood: Likelihood,
    priors: Priors,
    fitted: Floats,
) -> float:
    """Take `count` steps in place, and return the log density at their end."""
    density = 0.0
    for _ in range(count):
        for index in range(len(position)):
            momentum[index] += 0.5 * steps[index] * gradient[index]
            position[index] += steps[index] * momentum[index]
        density = log_posterior(position, blocks, likelihood, priors, gradient, fitted)
        if not math.isfinite(density):
            return -math.inf
        for index in range(len(position)):
            momentum[index] += 0.5 * steps[index] * gradient[index]
    return density

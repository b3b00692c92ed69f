"""Stable sums for very small α, where a weight can lie far beyond the range of float64."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.numerics.lanes import repeated, store
from stablenets.numerics.streams import LANES, Key, open_stream
from stablenets.stable.draws import next_stable


@compiled
def sum_in_logs(
    key: Key,
    purpose: int,
    first: int,
    atoms: Floats,
    alpha: float,
    log_scales: Floats,
    log_bias: float,
    out: Floats,
) -> None:
    """Each sum is taken relative to its largest term. One that overflows is ±inf, never NaN."""
    count = len(log_scales)
    factors, exponents = np.empty(count + LANES), np.empty(count + LANES)
    signs, sizes = np.ones((out.shape[1], count + 1)), np.full((out.shape[1], count + 1), log_bias)
    for item in range(len(out)):
        for row in range(out.shape[1]):
            for atom in range(count):
                value = atoms[item % len(atoms), row, atom]
                signs[row, atom] = math.copysign(1.0, value)
                sizes[row, atom] = math.log(abs(value)) + log_scales[atom]
        stream = open_stream(key, first + item, purpose)
        for unit in range(out.shape[2]):
            for start in range(0, count + 1, LANES):
                factor, exponent, stream = next_stable(stream, repeated(alpha, LANES), 0.0)
                store(factors, start, factor)
                store(exponents, start, exponent)
            for row in range(out.shape[1]):
                largest, total = -1e300, 0.0
                for atom in range(count + 1):
                    largest = max(largest, exponents[atom] + sizes[row, atom])
                for atom in range(count + 1):
                    relative = math.exp(exponents[atom] + sizes[row, atom] - largest)
                    total += signs[row, atom] * factors[atom] * relative
                size = math.exp(math.log(abs(total)) + largest)
                out[item, row, unit] = math.copysign(size, total)

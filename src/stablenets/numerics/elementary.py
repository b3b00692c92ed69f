"""Double-precision functions of `Lanes`, good to a few units in the last place.

Numba's own call the C library one value at a time, which would cost more than all else.
"""

import math
from typing import Any

import numpy as np

from stablenets.numerics.compiling import inlined
from stablenets.numerics.lanes import multiply_add, viewed, where_less

# Taylor coefficients, highest power first.
_EXP = np.array([1 / math.factorial(n) for n in range(13, -1, -1)])
_ATANH = np.array([2 / (2 * n + 1) for n in range(10, -1, -1)])
_SINE = np.array(
    [(-1) ** n * math.pi ** (2 * n + 1) / math.factorial(2 * n + 1) for n in range(10, -1, -1)]
)

_LOG_2 = math.log(2)
_LOG_2_HEAD = round(_LOG_2 * 2**32) / 2**32  # its multiples are exact
_LOG_2_REST = _LOG_2 - _LOG_2_HEAD
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest integer in the low bits
_ONE_BITS = 1023 << 52
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def polynomial(coefficients: Any, x: Any) -> Any:
    """Horner's rule, from the highest power down."""
    total = multiply_add(x, coefficients[0], coefficients[1])
    for place in range(2, len(coefficients)):
        total = multiply_add(total, x, coefficients[place])
    return total


@inlined
def exp(x: Any) -> Any:
    """Infinite above 709.4, and zero below −708.7."""
    x = where_less(x, -709.0, -709.0, where_less(x, 710.0, x, 710.0))
    rounded = multiply_add(x, 1 / _LOG_2, _ROUNDER)
    power = rounded - _ROUNDER
    rest = multiply_add(power, -_LOG_2_REST, multiply_add(power, -_LOG_2_HEAD, x))
    two_to_power = viewed((viewed(rounded, np.uint64) << 52) + _ONE_BITS, np.float64)
    return polynomial(_EXP, rest) * two_to_power


@inlined
def log(x: Any) -> Any:
    """For positive normal x, written as 2^power · m with m in [√½, √2)."""
    bits = viewed(x, np.uint64) + (_ONE_BITS - _ROOT_HALF_BITS)
    power = viewed((bits >> 52) | (1075 << 52), np.float64) - (2.0**52 + 1023)
    m = viewed((bits & (2**52 - 1)) + _ROOT_HALF_BITS, np.float64)
    ratio = (m - 1.0) / (m + 1.0)
    return multiply_add(power, _LOG_2, ratio * polynomial(_ATANH, ratio * ratio))


@inlined
def sin_pi(x: Any) -> Any:
    """sin(πx) for |x| ≤ ½."""
    return x * polynomial(_SINE, x * x)

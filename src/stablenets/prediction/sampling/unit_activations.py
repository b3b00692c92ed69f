"""Activations for the chains: the named ones compiled, and any other through a callback."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np

from stablenets.layers import Activation
from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled
from stablenets.numerics.elementary import exp
from stablenets.numerics.erf import erf_of_lanes
from stablenets.numerics.lanes import converted, load, store
from stablenets.prediction.sampling.row_loops import Singles, copy, tanh_in_place

TANH, ERF, SIGMOID, CUSTOM = range(4)
_KINDS = {"tanh": TANH, "erf": ERF, "sigmoid": SIGMOID}
_SIGNATURE = ctypes.CFUNCTYPE(
    None, ctypes.c_int64, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_ssize_t
)


def kind_of(activation: Activation) -> int:
    if activation.function is np.tanh:
        return TANH
    return _KINDS[activation.name] if activation.builtin else CUSTOM


@compiled
def activate(kind: int, sums: Floats, out: Singles) -> None:
    """Apply a named activation to padded rows."""
    if kind == TANH:
        copy(sums, out)
        tanh_in_place(out)
        return
    for start in range(0, len(out), 16):
        x = load(sums, start, 16)
        values = erf_of_lanes(x) if kind == ERF else 1.0 / (1.0 + exp(0.0 - x))
        store(out, start, converted(values, np.float32))


@lru_cache(maxsize=16)
def _view(address: int, kind: Any, count: int) -> Floats:
    return np.ctypeslib.as_array((kind * count).from_address(address))


class Callback:
    """`pointer(layer, sums, out, count)` writes a layer's function of float64 sums as float32."""

    def __init__(self, functions: list[Callable[[Floats], Floats]]) -> None:
        errors: list[Exception] = []

        def apply(layer: int, sums: int, out: int, count: int) -> None:
            try:
                _view(out, ctypes.c_float, count)[:] = functions[layer](
                    _view(sums, ctypes.c_double, count).copy()
                )
            except Exception as error:
                errors[:] = [error]

        self.pointer, self._errors = _SIGNATURE(apply), errors

    def during(self, work: Callable[[], Any]) -> Any:
        """Run `work`, and raise any error of a function.

        An exception cannot pass through compiled code, so Ctrl-C would be lost in a callback. It
        reaches only the main thread, and therefore the work runs in another.
        """
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(work).result()
        if self._errors:
            raise self._errors[0]
        return result

"""Any activations, as a function that compiled code can call."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats

_SIGNATURE = ctypes.CFUNCTYPE(
    None, ctypes.c_int64, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_ssize_t
)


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

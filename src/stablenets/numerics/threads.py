"""Threads for kernels that release the GIL, and one thread for BLAS within each of them."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from stablenets.numerics.arguments import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    """`work` on each item, in order. By default on all cores, or on NUMBA_NUM_THREADS of them."""
    wanted = numba.config.NUMBA_NUM_THREADS if threads is None else threads
    workers = min(whole_number("threads", wanted, 1, 4096), len(items))
    if workers <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(workers)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


@lru_cache(maxsize=1)
def _blas_libraries(modules_imported: int) -> ThreadpoolController:
    """The search takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """OpenBLAS has one limit for the whole process, so it must hold until its last user leaves."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limiters: dict[ThreadpoolController, Any] = {}  # each knows the counts before it

    def join(self) -> None:
        with self.lock:
            libraries = _blas_libraries(len(sys.modules))
            # Every user sets it, since MKL has a limit for each thread.
            self.limiters.setdefault(libraries, libraries.limit(limits=1))
            # threadpoolctl 3.8 ignores other threads until this one has left a `with` block.
            with libraries.limit():
                self.users += 1

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            while self.limiters and not self.users:
                with self.limiters.popitem()[1]:  # leaving it restores the counts
                    pass


_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_limit, "lock", threading.Lock()))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run BLAS and LAPACK on one thread, so that their rounding does not depend on the cores.

    It nests, any threads may enter it, and `@one_blas_thread()` decorates a function.
    SciPy has a BLAS of its own, so import `scipy.linalg` before entering.
    """
    _limit.join()
    try:
        yield
    finally:
        _limit.leave()

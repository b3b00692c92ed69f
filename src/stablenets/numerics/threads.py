"""Threads for kernels that release the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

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

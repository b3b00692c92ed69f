"""Samples on disk: draws × k `.npy` files, written a block at a time so that memory stays flat."""

import math
from collections.abc import Iterable

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.runs.files import StrPath, replacing

MAX_VALUES = 1_000_000_000  # draws × k in one file: 8 GB
_BLOCK_VALUES = 200_000


def block_sizes(draws: int, k: int) -> list[int]:
    step = max(_BLOCK_VALUES // k, 1_024)
    return [min(step, draws - start) for start in range(0, draws, step)]


def write_sample(path: StrPath, shape: tuple[int, ...], blocks: Iterable[Floats]) -> None:
    """`blocks` are consecutive parts of the array, cut along its first axis."""
    with replacing(path) as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        written = sum(file.write(block.astype("<f8").tobytes()) for block in blocks)
        if written != 8 * math.prod(shape):
            raise ValueError(f"the blocks of {path} do not add up to shape {shape}")


def read_columns(path: StrPath, columns: list[int]) -> Floats:
    return np.ascontiguousarray(np.load(path, mmap_mode="r")[:, columns])

"""A stored tensor, whose values are read a piece at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

CHUNK_VALUES = 1 << 18  # small enough to stay in the processor's cache

FLOAT_TYPES = ("float64", "float32", "float16", "bfloat16")

Chunks = Callable[[], Iterator[NDArray[Any]]]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    dtype: str
    chunks: Chunks  # all the values, flat; call it only if `dtype` is one of FLOAT_TYPES
    kind: str | None = None  # where the file settles it; "other" is not part of the model

    @property
    def in_model(self) -> bool:
        return self.kind != "other"

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def numpy_type(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        import ml_dtypes  # only now, since importing it takes as long as reading a large model

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(name)


def stored_chunks(
    opener: Callable[[], AbstractContextManager[IO[bytes]]],
    offset: int,
    size: int,
    dtype: np.dtype[Any],
) -> Iterator[NDArray[Any]]:
    """`size` values from `offset` on. Read, not mapped: mapped pages count as memory in use."""
    with opener() as file:
        file.seek(offset)
        for start in range(0, size, CHUNK_VALUES):
            chunk = np.empty(min(CHUNK_VALUES, size - start), dtype)
            if file.readinto(chunk.view(np.uint8)) != chunk.nbytes:  # type: ignore[attr-defined]
                raise EOFError("it ends in the middle of a tensor")
            yield chunk if dtype.isnative else chunk.astype(dtype.newbyteorder("="))

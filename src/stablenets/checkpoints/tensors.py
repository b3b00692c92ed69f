"""A stored tensor, whose values are read a piece at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

CHUNK_VALUES = 1 << 18  # small enough to stay in the processor's cache

FLOAT_TYPES = ("float64", "float32", "float16", "bfloat16")
FLOAT8_TYPES = tuple(
    f"float8_{bits}" for bits in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
)
INTEGER_TYPES = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
READABLE_TYPES = (*FLOAT_TYPES, *FLOAT8_TYPES, *INTEGER_TYPES, "bool")

Chunks = Callable[[], Iterator[NDArray[Any]]]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    dtype: str
    chunks: Chunks  # all the values, flat; call it only if `dtype` is one of READABLE_TYPES
    kind: str | None = None  # where the source settles it; "other" is not part of the model
    transposed: bool = False  # the chunks run through the first axis fastest
    note: str | None = None

    @property
    def in_model(self) -> bool:
        return self.kind != "other"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def whole(self) -> NDArray[Any]:
        flat = np.concatenate(list(self.chunks()))
        return flat.reshape(self.shape, order="F" if self.transposed else "C")

    def slabs(self) -> Iterator[tuple[slice, NDArray[Any]]]:
        """Consecutive slices of the first axis, and the values in each."""
        chunks = array_chunks(self.whole()) if self.transposed else self.chunks()
        for rows, block in in_rows(chunks, math.prod(self.shape[1:])):
            yield rows, block.reshape(-1, *self.shape[1:])


@dataclass(frozen=True)
class Checkpoint:
    tensors: list[Tensor]
    counters: dict[str, int] = field(default_factory=dict)  # saved beside them, such as the epoch


def numpy_type(name: str) -> np.dtype[Any]:
    if name == "bfloat16" or name in FLOAT8_TYPES:
        import ml_dtypes  # only now, since importing it takes as long as reading a large model

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


def in_rows(chunks: Iterator[NDArray[Any]], length: int) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Flat chunks regrouped into blocks of whole rows, each with the rows that it holds."""
    waiting, held, row = [], 0, 0
    for chunk in chunks:
        waiting.append(chunk)
        held += len(chunk)
        if held >= length:
            flat = np.concatenate(waiting) if len(waiting) > 1 else chunk
            rows, held = divmod(held, length)
            yield slice(row, row + rows), flat[: rows * length].reshape(rows, length)
            waiting, row = [flat[rows * length :]] if held else [], row + rows


def array_chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    for start in range(0, array.size, CHUNK_VALUES):
        yield flat[start : start + CHUNK_VALUES]


def array_tensor(name: str, array: NDArray[Any], kind: str | None = None) -> Tensor:
    return Tensor(name, array.shape, array.dtype.name, partial(array_chunks, array), kind)


def stored_chunks(
    opener: Callable[[], AbstractContextManager[IO[bytes]]],
    offset: int,
    size: int,
    dtype: str | np.dtype[Any],
) -> Iterator[NDArray[Any]]:
    """`size` values from `offset` on. Read, not mapped: mapped pages count as memory in use."""
    dtype = numpy_type(dtype) if isinstance(dtype, str) else dtype
    with opener() as file:
        file.seek(offset)
        for start in range(0, size, CHUNK_VALUES):
            chunk = np.empty(min(CHUNK_VALUES, size - start), dtype)
            if file.readinto(chunk.view(np.uint8)) != chunk.nbytes:  # type: ignore[attr-defined]
                raise EOFError("it ends in the middle of a tensor")
            yield chunk if dtype.isnative else chunk.astype(dtype.newbyteorder("="))

"""Our own files. Each gets its name only when it is complete, and its bytes hold no dates."""

import glob
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from stablenets.numerics.arguments import Floats

StrPath = str | Path

_MEASURE_PARTS = ("alpha", "atoms", "masses", "method")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only once it is complete and on disk."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        leftover.unlink(missing_ok=True)  # of a killed writer
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: StrPath, content: Any) -> None:
    with replacing(path) as file:
        file.write(f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode())


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_bytes())


def write_arrays(path: StrPath, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, **arrays)


def read_arrays(path: StrPath) -> dict[str, Any]:
    with np.load(path) as archive:
        return dict(archive)


def write_sample(path: StrPath, shape: tuple[int, ...], blocks: Iterable[Floats]) -> None:
    """An `.npy` file from consecutive blocks of its first axis, so that memory stays flat."""
    with replacing(path) as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        written = sum(file.write(block.astype("<f8").tobytes()) for block in blocks)
        if written != 8 * math.prod(shape):
            raise ValueError(f"the blocks of {path} do not add up to shape {shape}")


def read_columns(path: StrPath, columns: list[int]) -> Floats:
    return np.ascontiguousarray(np.load(path, mmap_mode="r")[:, columns])


def write_measures(path: StrPath, by_depth: Mapping[int, Any]) -> None:
    """The `SpectralMeasure` at each depth."""
    parts = {
        f"depth{depth}_{part}": getattr(measure, part)
        for depth, measure in by_depth.items()
        for part in _MEASURE_PARTS
    }
    write_arrays(path, parts)


def read_measure(path: StrPath, depth: int) -> tuple[float, Floats, Floats, str]:
    """The arguments of the `SpectralMeasure` at one depth."""
    with np.load(path) as archive:
        alpha, atoms, masses, method = (archive[f"depth{depth}_{part}"] for part in _MEASURE_PARTS)
    return float(alpha), atoms, masses, str(method)

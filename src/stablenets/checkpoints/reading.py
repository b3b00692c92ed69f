"""The tensors in safetensors, NumPy and PyTorch files."""

import io
import json
import math
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from stablenets.checkpoints.folders import TORCH_SUFFIXES, WEIGHT_SUFFIXES
from stablenets.checkpoints.pytorch import read_pytorch
from stablenets.checkpoints.tensors import FLOAT_TYPES, Chunks, Tensor, numpy_type, stored_chunks

_SAFETENSORS_TYPES = {"BF": "bfloat", "F": "float", "I": "int", "U": "uint", "C": "complex"}


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, SafetensorError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} cannot be read as a {path.suffix} file: {error}") from error


def _read_safetensors(path: Path) -> list[Tensor]:
    with safe_open(path, framework="numpy"):  # checks the header against the file's size
        pass
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        code, shape = entry["dtype"], tuple(entry["shape"])
        family = code.rstrip("0123456789")
        dtype = _SAFETENSORS_TYPES.get(family, family.lower()) + code.removeprefix(family)
        chunks = partial(
            stored_chunks,
            partial(io.FileIO, path),
            data_start + entry["data_offsets"][0],
            math.prod(shape),
            numpy_type(dtype if dtype in FLOAT_TYPES else "uint8"),
        )
        tensors.append(Tensor(name, shape, dtype, chunks))
    return tensors


def _read_array(
    name: str, opener: Callable[[], AbstractContextManager[IO[bytes]]], length: int
) -> Tensor:
    formats = np.lib.format
    with opener() as file:
        old = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
        shape, _, dtype = read_header(file)
        offset = file.tell()
    if dtype == np.dtype("V2"):  # how NumPy saves bfloat16
        dtype = numpy_type("bfloat16")
    size = math.prod(shape)
    if not dtype.hasobject and length < offset + size * dtype.itemsize:
        raise ValueError("it is cut short")

    @contextmanager
    def past_header() -> Iterator[IO[bytes]]:
        with opener() as file:
            file.read(offset)  # seeking in a zip member would switch off its checksum
            yield file

    return Tensor(name, shape, dtype.name, partial(stored_chunks, past_header, offset, size, dtype))


def _read_npy(path: Path) -> list[Tensor]:
    array = _read_array(path.stem, partial(io.FileIO, path), path.stat().st_size)
    return [replace(array, kind="weight")]  # whatever the file is called


@contextmanager
def _open_member(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        yield file


def _read_npz(path: Path) -> list[Tensor]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    return [
        _read_array(
            member.filename.removesuffix(".npy"),
            partial(_open_member, path, member),
            member.file_size,
        )
        for member in members
    ]


_READERS: dict[str, Callable[[Path], list[Tensor]]] = {
    ".safetensors": _read_safetensors,
    ".npy": _read_npy,
    ".npz": _read_npz,
    **dict.fromkeys(TORCH_SUFFIXES, read_pytorch),
}


def _blamed_chunks(path: Path, chunks: Chunks) -> Iterator[NDArray[Any]]:
    with _blaming(path):
        yield from chunks()


def _read_file(path: Path) -> list[Tensor]:
    if path.suffix.lower() not in _READERS:
        raise ValueError(f"{path} is not a checkpoint: it must end in {', '.join(WEIGHT_SUFFIXES)}")
    with _blaming(path):
        tensors = _READERS[path.suffix.lower()](path)
    if not tensors:
        raise ValueError(f"{path} holds no tensors")
    return [replace(one, chunks=partial(_blamed_chunks, path, one.chunks)) for one in tensors]


def read_tensors(files: Sequence[Path]) -> list[Tensor]:
    """The tensors of one model: in the order of saving if the format keeps it, else by name."""
    tensors = [tensor for path in files for tensor in _read_file(path)]
    name, copies = Counter(tensor.name for tensor in tensors).most_common(1)[0]
    if copies > 1:
        raise ValueError(f"the tensor {name!r} occurs {copies} times in {files[0]} and its shards")
    if files[0].suffix.lower() == ".safetensors":
        tensors.sort(key=lambda tensor: tensor.name)
    return tensors

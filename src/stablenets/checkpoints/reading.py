"""The tensors in safetensors, NumPy and PyTorch files."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from stablenets.checkpoints.folders import TORCH_SUFFIXES, no_weights
from stablenets.checkpoints.nested import read_nested
from stablenets.checkpoints.pytorch import load_pytorch
from stablenets.checkpoints.tensors import Checkpoint, Chunks, Tensor, numpy_type, stored_chunks

_SAFETENSORS_TYPES = {"BF": "bfloat", "F": "float", "I": "int", "U": "uint", "C": "complex"}
_SAFETENSORS_FLOAT8 = {
    "F8_E4M3": "float8_e4m3fn",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2": "float8_e5m2",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E8M0": "float8_e8m0fnu",
}
_LFS_POINTER = b"version https://git-lfs"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, SafetensorError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} cannot be read as a {path.suffix} file: {error}") from error


def _read_safetensors(path: Path) -> Checkpoint:
    with safe_open(path, framework="numpy"):  # checks the header against the file's size
        pass
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    metadata = header.pop("__metadata__", None) or {}
    tensors = []
    for name, entry in header.items():
        code, shape = entry["dtype"], tuple(entry["shape"])
        family = code.rstrip("0123456789")
        dtype = _SAFETENSORS_TYPES.get(family, family.lower()) + code.removeprefix(family)
        dtype = _SAFETENSORS_FLOAT8.get(code, dtype)
        chunks = partial(
            stored_chunks,
            partial(io.FileIO, path),
            data_start + entry["data_offsets"][0],
            math.prod(shape),
            dtype,
        )
        tensors.append(Tensor(name, shape, dtype, chunks))
    return Checkpoint(
        tensors, {key: int(text) for key, text in metadata.items() if text.isdecimal()}
    )


def _read_array(
    name: str, opener: Callable[[], AbstractContextManager[IO[bytes]]], length: int
) -> Tensor:
    formats = np.lib.format
    with opener() as file:
        old = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
        shape, transposed, dtype = read_header(file)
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

    chunks = partial(stored_chunks, past_header, offset, size, dtype)
    return Tensor(name, shape, dtype.name, chunks, transposed=transposed)


def _read_npy(path: Path) -> Checkpoint:
    array = _read_array(path.stem, partial(io.FileIO, path), path.stat().st_size)
    return Checkpoint([replace(array, kind="weight")])  # whatever the file is called


def _read_npz(path: Path) -> Checkpoint:
    archive = zipfile.ZipFile(path)  # its members share it, and it closes when the last one goes
    return Checkpoint(
        [
            _read_array(
                one.filename.removesuffix(".npy"), partial(archive.open, one), one.file_size
            )
            for one in archive.infolist()
        ]
    )


_READERS: dict[str, Callable[[Path], Checkpoint]] = {
    ".safetensors": _read_safetensors,
    ".npy": _read_npy,
    ".npz": _read_npz,
    **dict.fromkeys(TORCH_SUFFIXES, lambda path: read_nested(load_pytorch(path), path.stem)),
}


def _blamed_chunks(path: Path, chunks: Chunks) -> Iterator[NDArray[Any]]:
    with _blaming(path):
        yield from chunks()


def _read_file(path: Path) -> Checkpoint:
    if path.suffix.lower() not in _READERS:
        raise no_weights([path.name], f"{path} is not a checkpoint that can be read")
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise ValueError(f"{path} is a Git LFS pointer. Run `git lfs pull` to get the weights")
    with _blaming(path):
        read = _READERS[path.suffix.lower()](path)
    if not read.tensors:
        raise ValueError(f"{path} holds no tensors")
    blamed = [
        replace(one, chunks=partial(_blamed_chunks, path, one.chunks)) for one in read.tensors
    ]
    return replace(read, tensors=blamed)


def read_checkpoint(files: Sequence[Path]) -> Checkpoint:
    """The tensors of one model: in the order of saving if the format keeps it, else by name."""
    shards = [_read_file(path) for path in files]
    tensors = [tensor for shard in shards for tensor in shard.tensors]
    if files[0].suffix.lower() == ".safetensors":
        tensors.sort(key=lambda tensor: tensor.name)
    return Checkpoint(tensors, shards[0].counters)

import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from safetensors.numpy import save_file

from stablenets import fit_model
from stablenets.checkpoints.reading import read_checkpoint
from stablenets.checkpoints.tensors import CHUNK_VALUES, FLOAT_TYPES, in_rows, numpy_type

WRITERS = {
    "w.safetensors": lambda path, array: save_file({"a": np.arange(3), "w": array}, path),
    "w.npz": lambda path, array: np.savez(path, a=np.arange(3), w=array),
    "packed.npz": lambda path, array: np.savez_compressed(path, w=array),
    "w.npy": np.save,
}


def last_values(path):
    tensor = read_checkpoint([path]).tensors[-1]
    return tensor, b"".join(chunk.tobytes() for chunk in tensor.chunks())


@given(
    st.sampled_from(list(WRITERS)),
    st.sampled_from(list(FLOAT_TYPES)),
    array_shapes(min_dims=0, min_side=0),
)
def test_every_format_gives_back_what_its_library_wrote(file, dtype, shape):
    array = np.random.default_rng(0).normal(size=shape).astype(numpy_type(dtype))
    with tempfile.TemporaryDirectory() as folder:
        WRITERS[file](Path(folder, file), array)
        tensor, content = last_values(Path(folder, file))
    assert (tensor.name, tensor.shape, tensor.dtype) == ("w", shape, dtype)
    assert content == array.tobytes()


@pytest.mark.parametrize("file", WRITERS)
def test_a_large_tensor_comes_in_pieces(tmp_path, file):
    array = np.arange(2 * CHUNK_VALUES + 5, dtype=np.float32)
    WRITERS[file](tmp_path / file, array)
    chunks = list(read_checkpoint([tmp_path / file]).tensors[-1].chunks())
    assert max(map(len, chunks)) == CHUNK_VALUES
    assert np.array_equal(np.concatenate(chunks), array)


def test_big_endian_values(tmp_path):
    np.save(tmp_path / "w.npy", np.array([1.5, -2], ">f4"))
    assert last_values(tmp_path / "w.npy")[1] == np.array([1.5, -2], "=f4").tobytes()


def test_pickled_arrays_are_listed_and_never_loaded(tmp_path):
    np.savez(tmp_path / "w.npz", options=np.array({"rate": 1}))
    assert read_checkpoint([tmp_path / "w.npz"]).tensors[0].dtype == "object"


@pytest.mark.parametrize("file", WRITERS)
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:20], lambda b: b"", lambda b: b"<html>" * 99]
)
def test_a_cut_or_foreign_file_is_named(tmp_path, file, damage):
    WRITERS[file](tmp_path / file, np.arange(1000.0))
    (tmp_path / file).write_bytes(damage((tmp_path / file).read_bytes()))
    with pytest.raises(ValueError, match=f"{file} cannot be read"):
        read_checkpoint([tmp_path / file])


def test_damage_that_shows_only_while_reading_is_named(tmp_path):
    path = tmp_path / "w.npz"
    np.savez(path, w=np.ones(10_000))
    path.write_bytes(path.read_bytes()[:50_000] + b"x" + path.read_bytes()[50_001:])
    with pytest.raises(ValueError, match=r"w\.npz cannot be read"):
        last_values(path)


def test_shards_that_share_a_name_are_refused(tmp_path):
    files = [tmp_path / f"m-{i}-of-2.safetensors" for i in (1, 2)]
    for file in files:
        save_file({"w": np.ones(3)}, file)
    with pytest.raises(ValueError, match="'w' occurs 2 times"):
        fit_model(files[0].parent)


def test_a_pytorch_file_asks_for_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "w.pth").touch()
    with pytest.raises(ImportError, match=r"w\.pth.*pip install 'torch"):
        read_checkpoint([tmp_path / "w.pth"])


@pytest.mark.parametrize("file", ["w.safetensors", "w.bin", "w.npz"])
def test_a_git_lfs_pointer_is_called_that(tmp_path, file):
    (tmp_path / file).write_text(
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
    )
    with pytest.raises(ValueError, match="git lfs pull"):
        read_checkpoint([tmp_path / file])


def test_the_directory_of_an_npz_is_read_once_however_many_members(tmp_path, monkeypatch):
    np.savez(tmp_path / "w.npz", *np.eye(50))
    opened, init = [], zipfile.ZipFile.__init__
    monkeypatch.setattr(zipfile.ZipFile, "__init__", lambda *words: opened.append(init(*words)))
    tensors = read_checkpoint([tmp_path / "w.npz"]).tensors
    assert np.array_equal([tensor.whole() for tensor in tensors], np.eye(50))
    assert len(opened) == 1


def test_an_array_in_fortran_order(tmp_path):
    array = np.asfortranarray(np.arange(24.0).reshape(2, 3, 4))
    np.save(tmp_path / "w.npy", array)
    [tensor] = read_checkpoint([tmp_path / "w.npy"]).tensors
    assert np.array_equal(np.concatenate([slab for _, slab in tensor.slabs()]), array)


@given(st.lists(st.integers(0, 60), max_size=6), st.sampled_from([1, 4, 15, 60]))
def test_chunks_regroup_into_whole_rows(cuts, length):
    flat = np.arange(60)
    blocks = list(in_rows(iter(np.split(flat, sorted(cuts))), length))
    assert all(np.array_equal(flat.reshape(-1, length)[rows], block) for rows, block in blocks)
    assert np.array_equal(np.concatenate([block.ravel() for _, block in blocks]), flat)

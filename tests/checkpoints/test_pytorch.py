"""Files written by real PyTorch."""

import argparse
import pathlib

import numpy as np
import pytest

from stablenets.checkpoints.reading import read_tensors

torch = pytest.importorskip("torch")


def saved(tmp_path, content, **options):
    torch.save(content, tmp_path / "w.pth", **options)
    return read_tensors([tmp_path / "w.pth"])


def values(tensor):
    return np.concatenate(list(tensor.chunks())).astype(float)


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_values(tmp_path, dtype, zipped):
    weight = torch.nn.Parameter(torch.linspace(-3, 3, 600).to(getattr(torch, dtype)).view(20, 30))
    content = {"all": weight, "part": weight[3:, ::2], "column": weight[:, 1], "one": weight[0, 0]}
    for tensor in saved(tmp_path, content, _use_new_zipfile_serialization=zipped):
        assert (tensor.dtype, tensor.shape) == (dtype, content[tensor.name].shape)
        assert values(tensor).tolist() == content[tensor.name].flatten().tolist()


def test_a_transposed_view_reads_like_its_base(tmp_path):
    weight = torch.arange(12.0).view(3, 4)
    base, view = saved(tmp_path, {"a": weight, "b": weight.T})
    assert np.array_equal(values(base), values(view))


@pytest.mark.parametrize("key", ["model", "state_dict", "weights_of_mine"])
def test_the_state_dict_of_a_training_checkpoint(tmp_path, key):
    model = torch.nn.Sequential(torch.nn.Linear(3, 4))
    adam = torch.optim.Adam(model.parameters())
    model(torch.ones(3)).sum().backward()
    adam.step()
    content = {"epoch": 1, "args": argparse.Namespace(rate=0.1), "adam": adam.state_dict()}
    tensors = saved(tmp_path, content | {key: model.state_dict(), "rng": torch.get_rng_state()})
    prefix = "weights_of_mine." if key == "weights_of_mine" else ""
    assert [one.name for one in tensors if one.in_model] == [f"{prefix}0.weight", f"{prefix}0.bias"]
    assert "adam.state.0.exp_avg" in [one.name for one in tensors]


def test_a_checkpoint_never_runs_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return pathlib.Path.touch, (tmp_path / "ran",)

    with pytest.raises(ValueError, match=r"w\.pth .* would run"):
        saved(tmp_path, {"w": torch.ones(3), "trap": Trap()})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", [lambda b: b[:-900], lambda b: b"", lambda b: b"hello there"])
def test_a_cut_or_foreign_file_is_named(tmp_path, damage):
    saved(tmp_path, {"w": torch.ones(1000)})
    path = tmp_path / "w.pth"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"w\.pth cannot be read"):
        read_tensors([path])

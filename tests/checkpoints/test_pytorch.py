"""Files written by real PyTorch."""

import argparse
import collections
import dataclasses
import enum
import os
import pathlib
import tarfile

import numpy as np
import pandas as pd
import pytest

from stablenets import fit_model
from stablenets.checkpoints.reading import read_checkpoint

torch = pytest.importorskip("torch")


def saved(tmp_path, content, **options):
    torch.save(content, tmp_path / "w.pth", **options)
    return read_checkpoint([tmp_path / "w.pth"]).tensors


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

    class SystemTrap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    [tensor] = saved(tmp_path, {"w": torch.ones(3), "trap": Trap()})
    assert values(tensor).tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match=r"w\.pth .* would run posix.mkdir"):
        saved(tmp_path, {"w": torch.ones(3), "trap": SystemTrap()})
    assert not (tmp_path / "ran").exists()


@dataclasses.dataclass
class Settings:
    rate: float = 0.1


class Options(dict):
    pass


class History(list):
    pass


Mode = enum.Enum("Mode", "fast", module=__name__)


@pytest.mark.parametrize("zipped", [True, False])
def test_other_objects_beside_the_weights_are_passed_over(tmp_path, zipped):
    options = Options(a=1, b=2)
    options.name = "run"
    extras = [
        np.float64(0.3),
        np.arange(3),
        np.random.RandomState(0).get_state(),
        pathlib.Path("x"),
    ]
    extras += [Settings(), options, History([1, 2]), Mode.fast, range(3), frozenset([1]), len]
    extras += [
        collections.defaultdict(list, a=[1]),
        collections.deque([1, 2]),
        np.random.default_rng(0),
    ]
    content = {"extras": extras, "state_dict": {"w": torch.arange(3.0)}}
    allowed = torch.serialization.get_safe_globals()
    [tensor] = saved(tmp_path, content, _use_new_zipfile_serialization=zipped)
    assert (tensor.name, values(tensor).tolist()) == ("w", [0, 1, 2])
    assert set(torch.serialization.get_safe_globals()) == set(allowed)


def test_a_module_its_state_dict_and_their_files_have_one_table(tmp_path):
    torch.manual_seed(0)
    layers = torch.nn.Conv2d(8, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.Linear(40, 40)
    module = torch.nn.Sequential(*layers)
    torch.save({"state_dict": module.state_dict()}, tmp_path / "best.pth.tar")
    torch.save(module, tmp_path / "whole.pt")
    expected = fit_model(
        {key: value.numpy() for key, value in module.state_dict().items()}, name="m"
    )
    assert expected["alpha"].count() == 3
    for source in (
        module,
        module.state_dict(),
        tmp_path / "best.pth.tar",
        tmp_path / "whole.pt",
        dict(module.named_parameters()),
    ):
        table = fit_model(source, name="m")
        pd.testing.assert_frame_equal(
            table.dropna(subset="alpha").drop(columns="order").reset_index(drop=True),
            expected.dropna(subset="alpha").drop(columns="order").reset_index(drop=True),
        )


def test_a_live_module_knows_its_buffers_whatever_their_names():
    module = torch.nn.Linear(8, 8)
    module.register_buffer("lookup", torch.randn(8, 8))
    assert fit_model(module)["kind"].tolist() == ["weight", "bias", "buffer"]
    with pytest.raises(ValueError, match="weight has no values"):
        fit_model(torch.nn.LazyLinear(3))


def write_legacy_tar(path):
    with tarfile.open(path, "w") as archive:
        for name in ("sys_info", "pickle", "tensors", "storages"):
            archive.addfile(tarfile.TarInfo(name))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (
            lambda path: torch.jit.trace(torch.nn.Linear(2, 2), torch.ones(2)).save(path),
            "TorchScript",
        ),
        (lambda path: torch.save({"w": torch.ones(3)}, path, pickle_protocol=4), "protocol 4"),
        (write_legacy_tar, "tar format"),
    ],
)
def test_a_format_that_cannot_be_loaded_safely_is_named_with_a_remedy(tmp_path, write, cause):
    write(tmp_path / "w.pt")
    with pytest.raises(ValueError, match=f"{cause}.*save its state dict"):
        read_checkpoint([tmp_path / "w.pt"])


def test_a_pytorch_that_could_run_code_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.9.1+cpu")
    with pytest.raises(ImportError, match=r"2\.9\.1.*torch>=2\.10"):
        saved(tmp_path, {"w": torch.ones(3)})


@pytest.mark.parametrize("damage", [lambda b: b[:-900], lambda b: b"", lambda b: b"hello there"])
def test_a_cut_or_foreign_file_is_named(tmp_path, damage):
    saved(tmp_path, {"w": torch.ones(1000)})
    path = tmp_path / "w.pth"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"w\.pth cannot be read"):
        read_checkpoint([path])

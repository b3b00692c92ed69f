import json
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from small_run import COMMAND

from stablenets import fit_model
from stablenets.checkpoints.curves import chosen_layers
from stablenets.checkpoints.table import join_tables, missing_table
from stablenets.checkpoints.tensors import Checkpoint, Tensor, numpy_type
from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import fit


def draws(seed, shape=(40, 50)):
    return rvs(1.6, scale=0.005, size=shape, rng=seed).astype(np.float32)


@pytest.fixture
def table_of(tmp_path):
    def table_of(model, **options):
        save_file(model, tmp_path / "m.safetensors")
        return fit_model(tmp_path / "m.safetensors", **options).set_index("tensor", drop=False)

    return table_of


def test_a_row_is_the_fit_of_all_the_tensors_values(table_of):
    weight = draws(0, (600, 500))  # more than one chunk
    row, direct = table_of({"fc.weight": weight}).iloc[0], fit(weight)
    assert (row["n"], row["alpha"], row["loc"]) == (weight.size, direct.alpha, direct.loc)
    assert abs(row["alpha"] - 1.6) < 3.9 * row["alpha_se"]  # false alarm 1e-4


def test_bfloat16_has_the_fit_of_its_float32_copy(table_of):
    rounded = draws(0).astype(numpy_type("bfloat16"))
    table = table_of({"a.weight": rounded, "b.weight": rounded.astype(np.float32)})
    first, second = table[["status", "alpha", "beta", "loc", "scale", "ks_stable"]].to_numpy()
    assert first[0] == "ok" and first.tolist() == second.tolist()


def test_shards_and_threads_change_nothing(tmp_path):
    tensors = {f"layers.{i}.weight": draws(i) for i in (10, 2, 1)}
    save_file(tensors, tmp_path / "whole.safetensors")
    (tmp_path / "parts").mkdir()
    places = {name: f"{i}.safetensors" for i, name in enumerate(tensors)}
    for name, file in places.items():
        save_file({name: tensors[name]}, tmp_path / "parts" / file)
    (tmp_path / "parts/model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    options = {"name": "m", "return_curves": True}
    whole, curves = fit_model(tmp_path / "whole.safetensors", threads=1, **options)
    parts, same_curves = fit_model(tmp_path / "parts", threads=3, **options)
    pd.testing.assert_frame_equal(whole, parts, check_exact=True)
    np.testing.assert_equal(curves, same_curves)
    assert whole["tensor"].tolist() == [f"layers.{i}.weight" for i in (1, 2, 10)]
    assert whole["layer"].tolist() == [1, 2, 3]


def test_one_tensor_under_two_names_is_counted_once(table_of):
    nearly = draws(0)
    nearly[-1, -1] *= 2
    table = table_of({"wte.weight": draws(0), "lm_head.weight": draws(0), "h.0.weight": nearly})
    assert table["status"].tolist() == ["ok", "ok", "duplicate"]
    assert table["alpha"].count() == 2
    assert table.loc["lm_head.weight", "note"] == "same as wte.weight"


@pytest.mark.parametrize(("seed", "fitted"), [(1, 2), (2, 4)])
def test_equal_biases_are_tied_only_if_their_weights_are(table_of, seed, fitted):
    tensors = {"a.bias": draws(0, 500), "b.bias": draws(0, 500)}
    table = table_of(tensors | {"a.weight": draws(1), "b.weight": draws(seed)})
    assert table["alpha"].count() == fitted


def test_every_tensor_without_a_fit_says_why(table_of):
    holed = draws(1)
    holed[3, 3] = np.nan
    cases = {
        "good.weight": (draws(0), "ok"),
        "ones.weight": (np.ones((9, 9)), "constant"),
        "zeros.bias": (np.zeros(99), "constant"),
        "more_zeros.bias": (np.zeros(99), "constant"),
        "void.weight": (np.zeros((0, 9)), "empty"),
        "whole.weight": (np.arange(99), "unsupported type"),
        "holed.weight": (holed, "not finite"),
        "short.bias": (draws(2, 5), "too few values"),
        "bn.running_mean": (draws(3, 99), "not a parameter"),
        "unwanted.kernel": (draws(4), "not selected"),
    }
    table = table_of({name: case[0] for name, case in cases.items()}, tensors=["*.weight", "*s"])
    assert table["status"].to_dict() == {name: case[1] for name, case in cases.items()}
    assert table.index[table["alpha"].notna()].tolist() == ["good.weight"]
    assert table.index[table["sound"]].tolist() == ["good.weight"]


def test_a_converged_fit_of_the_wrong_law_is_not_sound(table_of):
    two_humps = draws(0) + np.where(np.arange(50) % 2, 0.02, -0.02)
    row = table_of({"fc.weight": two_humps}).iloc[0]
    assert row["verdict"] == "poor" and not row["sound"]


def test_layers_and_patterns(table_of):
    table = table_of({"fc1.weight": draws(0), "fc1.bias": draws(1, 99), "fc2.weight": draws(2)})
    assert chosen_layers(table, 5).index.tolist() == ["fc1.weight", "fc2.weight"]
    assert chosen_layers(table, ["fc1.*"]).index.tolist() == ["fc1.weight", "fc1.bias"]
    with pytest.raises(ValueError, match="figure3_layers: 'fc3'"):
        chosen_layers(table, ["fc3"])
    with pytest.raises(ValueError, match="tensors: 'fc3'"):
        join_tables([table], tensors=["fc3"])
    gone = missing_table({"name": "gone", "missing": "refused"})  # it may be the one with fc3
    assert join_tables([table, gone], tensors=["fc3"])["status"].iloc[-1] == "missing"


def test_a_mapping_has_the_table_of_its_file(table_of):
    tensors = {"fc1.bias": draws(1, 99), "fc1.weight": draws(0), "fc2.weight": draws(2)}
    from_file = table_of(tensors, name="m").reset_index(drop=True)
    pd.testing.assert_frame_equal(fit_model(tensors, name="m"), from_file)
    nested = {"fc1": {"bias": draws(1, 99), "weight": draws(0)}, "fc2": {"weight": draws(2)}}
    pd.testing.assert_frame_equal(fit_model(nested, name="m"), from_file)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (3, {}, "source must be"),
        ([], {}, "empty list"),
        ({"rate": 0.1}, {}, "holds no arrays"),
        ({"w": np.ones(3)}, {"revision": "main"}, "revision"),
        ({"w": np.ones(3)}, {"tensors": "v*"}, "tensors: 'v"),
        ({"w": np.ones(3)}, {"tensor_order": [1]}, "tensor_order must be"),
    ],
)
def test_a_bad_argument_is_named(source, options, cause):
    with pytest.raises(ValueError, match=cause):
        fit_model(source, **options)


def test_ctrl_c_does_not_wait_for_a_large_tensor(monkeypatch, request):
    read, chunk = [], draws(0, 1 << 18)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def chunks():
        for _ in range(1000):
            read.append(None)
            if len(read) == 9:
                os.kill(os.getpid(), signal.SIGINT)
            yield chunk

    large = [Tensor(f"{i}.weight", (1000 + i, len(chunk)), "float32", chunks) for i in range(2)]
    monkeypatch.setattr("stablenets.checkpoints.locating.read_nested", lambda *_: Checkpoint(large))
    with pytest.raises(KeyboardInterrupt):
        fit_model({}, threads=2)
    assert len(read) < 1000


def test_gaussian_weights_are_sound_on_either_bound():
    weights = {f"{k}.weight": np.random.default_rng(k).normal(size=(100, 200)) for k in (0, 6)}
    table = fit_model(weights)
    assert {"alpha at bound", "beta at bound"} <= set(table["status"])
    assert table["sound"].all() and table["sound_rescaled"].all() and table["alpha"].min() > 1.99


def test_zeros_are_pruning_in_a_layer_and_data_elsewhere():
    values = np.where(np.arange(2000) % 25, draws(0, 2000), 0)
    model = {"fc.weight": values.reshape(40, 50), "fc.bias": -values, "losses": 2 * values}
    assert fit_model(model).set_index("tensor")["zeros"].to_dict() == {
        "fc.weight": 80,
        "fc.bias": 80,
        "losses": 0,
    }
    for data in (values, values[:, None], {"b": values}, pd.DataFrame({"weight": values})):
        assert fit_model(data)["alpha"].item() == fit(values).alpha
    assert fit_model(values, pruned=True)["alpha"].item() == fit(values, pruned=True).alpha
    assert fit_model(model, pruned=False)["zeros"].sum() == 0


def test_kinds_and_roles():
    expected = {
        "h.0.attn.c_attn.weight": ((4, 4), "weight", "attention"),
        "h.0.attention.output.dense.weight": ((4, 4), "weight", "attention"),
        "h.0.self_attn.in_proj_weight": ((4, 4), "weight", "attention"),
        "h.0.output.dense.weight": ((4, 4), "weight", "mlp"),
        "h.0.mlp.down_proj.weight": ((4, 4), "weight", "mlp"),
        "h.0.linear1.weight": ((4, 4), "weight", "mlp"),
        "mid.attentions.0.ff.net.2.weight": ((4, 4), "weight", "mlp"),
        "stem.weight": ((4, 3, 2, 2), "weight", "convolution"),
        "head.weight": ((1, 4), "weight", "dense"),
        "h.0.attn.tril": ((4, 4), "buffer", ""),
        "position.pe": ((1, 4, 4), "buffer", ""),
        "betas": ((4,), "buffer", ""),
        "sqrt_alphas_cumprod": ((4,), "buffer", ""),
        "fc.parametrizations.weight.0._u": ((4,), "buffer", ""),
        "h.0.time_decay": ((4,), "vector", ""),
    }
    table = fit_model({name: np.ones(case[0]) for name, case in expected.items()}).fillna(
        {"role": ""}
    )
    found = {
        name: (kind, role) for name, kind, role in table[["tensor", "kind", "role"]].to_numpy()
    }
    assert found == {name: case[1:] for name, case in expected.items()}


@pytest.mark.slow
def test_memory_stays_far_below_the_size_of_a_tensor(tmp_path):
    block, copies = draws(0, 1 << 22).tobytes(), 72  # 1.2 GB
    size = len(block) * copies
    entry = {"dtype": "F32", "shape": [copies * 256, 1 << 14], "data_offsets": [0, size]}
    header, path = json.dumps({"fc.weight": entry}).encode(), tmp_path / "large.safetensors"
    with path.open("wb") as file:
        file.writelines([len(header).to_bytes(8, "little"), header, *[block] * copies])
    # A process inherits its parent's peak memory, so a small one stands between pytest and the fit.
    measuring = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measuring, *COMMAND, "fit", path]
    printed = subprocess.check_output(command, text=True)
    path.unlink()
    assert f"{size // 4:,}" in printed and "without row and column scales: 1.60" in printed
    assert int(printed.split()[-1]) * (1 if sys.platform == "darwin" else 1024) < 800e6

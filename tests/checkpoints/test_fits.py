import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from stablenets.checkpoints.fits import fit_model
from stablenets.checkpoints.folders import weight_files
from stablenets.checkpoints.reading import read_tensors
from stablenets.checkpoints.table import chosen_layers, join_tables, missing_table
from stablenets.checkpoints.tensors import numpy_type
from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import fit


def draws(seed, shape=(40, 50)):
    return rvs(1.6, scale=0.005, size=shape, rng=seed).astype(np.float32)


def fits_of(source, **options):
    return fit_model("m", read_tensors(weight_files(source)), **options)


@pytest.fixture
def table_of(tmp_path):
    def table_of(tensors, **options):
        save_file(tensors, tmp_path / "m.safetensors")
        return fits_of(tmp_path / "m.safetensors", **options).table.set_index("tensor", drop=False)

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
    whole = fits_of(tmp_path / "whole.safetensors", threads=1)
    parts = fits_of(tmp_path / "parts", threads=3)
    pd.testing.assert_frame_equal(whole.table, parts.table, check_exact=True)
    np.testing.assert_equal(whole.curves, parts.curves)
    assert whole.table["tensor"].tolist() == [f"layers.{i}.weight" for i in (1, 2, 10)]
    assert whole.table["layer"].tolist() == [1, 2, 3]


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
    table = table_of({name: case[0] for name, case in cases.items()}, selection=["*.weight", "*s"])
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


@pytest.mark.slow
def test_memory_stays_far_below_the_size_of_a_tensor(tmp_path):
    block, copies = draws(0, 1 << 22).tobytes(), 72  # 1.2 GB
    size = len(block) * copies
    entry = {"dtype": "F32", "shape": [size // 4], "data_offsets": [0, size]}
    header, path = json.dumps({"w": entry}).encode(), tmp_path / "large.safetensors"
    with path.open("wb") as file:
        file.writelines([len(header).to_bytes(8, "little"), header, *[block] * copies])
    command = [
        sys.executable,
        "-c",
        "from stablenets.commands.main import main; main()",
        "fit",
        path,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    path.unlink()
    assert f"{size // 4:,}" in printed
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 800e6

from argparse import ArgumentParser

import numpy as np
import pytest

from stablenets.commands import fit as command
from stablenets.runs.tables import read_table
from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import fit


def run(*words):
    parser = ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(map(str, words)))


def test_an_array_is_printed_and_written(tmp_path, capsys):
    data = rvs(1.3, size=1000, rng=0)
    np.save(tmp_path / "=a$.npy", data)
    run(tmp_path / "=a$.npy", "--csv", tmp_path / "out.csv")
    [row] = read_table(tmp_path / "out.csv").to_dict("records")
    assert (row["tensor"], row["alpha"]) == ("=a$", pytest.approx(fit(data).alpha, rel=1e-9))
    assert f"{row['alpha']:.4f}" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["mean", "mask", "layer_scale", "token_ids"])
def test_an_array_is_fitted_whatever_its_file_is_called(tmp_path, name):
    np.save(tmp_path / f"{name}.npy", rvs(1.3, size=100, rng=0))
    run(tmp_path / f"{name}.npy", "--csv", tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["alpha"].notna().all()


def test_names_cannot_steer_the_terminal(tmp_path, capsys):
    np.savez(tmp_path / "w.npz", **{"a\x1b[2Jb": np.arange(3)})
    run(tmp_path / "w.npz")
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gone.npy"], "gone.npy does not exist"),
        (["w.npy", "--tensors", "v*"], "--tensors: 'v"),
        (["w.npy", "--csv", "nowhere/out.csv"], "nowhere does not exist"),
        (["w.npy", "--csv", "w.npy"], "would overwrite"),
    ],
)
def test_mistakes_are_named(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    np.save("w.npy", np.ones(3))
    with pytest.raises((ValueError, OSError), match=cause):
        run(*words)

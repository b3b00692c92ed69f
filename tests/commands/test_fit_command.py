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
        (["w.npy", "--tensors", "v*"], "tensors: 'v"),
        (["w.npy", "--csv", "nowhere/out.csv"], "nowhere does not exist"),
        (["w.npy", "--csv", "w.npy"], "would overwrite"),
        (["other.npy", "--csv", "w.npy"], "would overwrite"),
        (["w.npy", "--figure", "w.doc"], "must end in"),
        (["w.npy", "t.csv"], "one at a time"),
        (["model.onnx"], "ONNX"),
    ],
)
def test_mistakes_are_named(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    np.save("w.npy", np.ones(3))
    (tmp_path / "model.onnx").touch()
    with pytest.raises((ValueError, OSError), match=cause):
        run(*words)


def test_the_numeric_columns_of_a_table_with_their_zeros(tmp_path, capsys):
    cents = np.rint(rvs(1.5, scale=8, size=500, rng=0))
    lines = [f"day {i};{cent:g};{'' if i < 9 else i % 7}" for i, cent in enumerate(cents)]
    (tmp_path / "t.csv").write_text("\n".join(["date;mean;gaps", *lines]))
    run(tmp_path / "t.csv", "--csv", tmp_path / "out.csv")
    table = read_table(tmp_path / "out.csv").set_index("tensor")
    assert table["n"].to_dict() == {"date": 500, "mean": 500, "gaps": 491}
    assert table["alpha"]["mean"] == pytest.approx(fit(cents).alpha, rel=1e-9)
    assert "1 not fitted: not real numbers" in capsys.readouterr().out


def test_an_array_of_integers(tmp_path, capsys):
    counts = np.rint(rvs(1.5, scale=8, size=500, rng=0)).astype(np.int32)
    np.save(tmp_path / "a.npy", counts)
    run(tmp_path / "a.npy")
    assert f"{fit(counts).alpha:.4f}" in capsys.readouterr().out


def test_a_model_fits_the_terminal_and_ends_with_a_summary(tmp_path, capsys):
    long = "encoder." * 20
    tensors = {
        f"{long}{part}.weight": rvs(1.5, size=(40, 40), rng=len(part)) for part in ("a", "zz")
    }
    np.savez(tmp_path / "w.npz", **{"bn.running_mean": np.ones(3)}, **tensors)
    run(tmp_path / "w.npz", "--csv", tmp_path / "out.csv")
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 100 and "zz.weight" in printed
    assert "running_mean" not in printed and "running_mean" in (tmp_path / "out.csv").read_text()
    median = read_table(tmp_path / "out.csv")["alpha_rescaled"].median()
    summary = " ".join(printed.split("\n\n")[1].split())
    assert "2 of 3 fitted" in summary and f"scales: {median:.2f}" in summary and "guess" in summary


def test_several_checkpoints_give_one_table_and_one_figure(tmp_path, capsys):
    for step in (10, 9):
        np.savez(tmp_path / f"step{step}.npz", weight=rvs(step / 6, size=(40, 40), rng=0))
    run(*sorted(tmp_path.glob("*.npz")), "-o", tmp_path / "out.csv", "--figure", tmp_path / "a.svg")
    table = read_table(tmp_path / "out.csv")
    assert table["step"].tolist() == [9, 10] and table["alpha"].is_monotonic_increasing
    assert capsys.readouterr().out.splitlines()[1].split()[:2] == ["step9.npz", "9"]
    assert "training step" in (tmp_path / "a.svg").read_text()

"""The rules of Figures 2 and 3, with a local model and one on a mock Hub."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mock_hub import serving
from safetensors.numpy import save

from stablenets.runs.tables import read_table
from stablenets.stable.draws import rvs

pytestmark = pytest.mark.slow

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
LOCAL = {"name": '=../$a$ "<b>" {x}', "source": "my {run} $1.safetensors"}
REFUSED = [(403,)] * 99


def finished_jobs(output):
    lines = re.findall(r"^\[\d+/\d+\] (\w+)(?:: (\d+) of \2 jobs)?$", output, re.MULTILINE)
    return [rule for rule, count in lines for _ in range(int(count or 1))]


def checkpoint(seed):
    return save({"fc.weight": rvs(1.5, size=(30, 30), rng=seed)})


@pytest.fixture
def server():
    with serving({"model.safetensors": checkpoint(0)}) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a run"
    folder.mkdir()
    (folder / LOCAL["source"]).write_bytes(checkpoint(1))
    return folder


@pytest.fixture
def run(folder, server):
    def run(target="figure2", fails=False, **config):
        """What was printed if it fails, and else the rules that ran."""
        (folder / "c.json").write_text(json.dumps({"models": [LOCAL, "lab/tiny"], **config}))
        hub = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(folder / "cache")}
        hub |= {"HF_HOME": str(folder / "home"), "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        options = ["-s", SNAKEFILE, "-d", folder, "-c1", "--configfile", folder / "c.json"]
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", target, *options],
            env=os.environ | hub,
            capture_output=True,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stderr
        return done.stderr if fails else finished_jobs(done.stderr)

    return run


def statuses(folder):
    return read_table(folder / "results/tables/weight_fits.csv").set_index("model")["status"]


def test_a_missing_model_is_tried_again_and_nothing_else_reruns(run, folder, server):
    server.refusals = list(REFUSED)
    run()
    assert statuses(folder).to_dict() == {LOCAL["name"]: "ok", "lab/tiny": "missing"}
    assert run() == []
    assert "403 Forbidden" in run(strict=True, fails=True)
    assert "fit_model" not in run()

    server.refusals = []
    assert run().count("fit_model") == 1
    assert set(statuses(folder)) == {"ok"}
    shutil.rmtree(folder / "cache")
    assert run() == []

    (folder / LOCAL["source"]).write_bytes(checkpoint(2))
    assert run().count("fit_model") == 1
    table = "results/tables/weight_fits.csv"
    assert run(table, tensors=["fc.*"]).count("fit_model") == 2  # downloads again
    assert set(statuses(folder)) == {"ok"}


def test_a_pattern_gives_alpha_against_the_step(run, folder):
    def save_step(step):
        (folder / f"checkpoint-{step}").mkdir()
        (folder / f"checkpoint-{step}/model.safetensors").write_bytes(checkpoint(step))

    save_step(500)
    save_step(1000)
    models = [{"name": "run", "source": "checkpoint-*"}]
    run(models=models)
    save_step(1500)
    run(models=models)
    steps = read_table(folder / "results/tables/alpha_by_step.csv")
    assert steps["step"].tolist() == [500, 1000, 1500] and steps["alpha"].nunique() == 3
    assert (
        read_table(folder / "results/tables/weight_fits.csv")["alpha"].item() == steps["alpha"][2]
    )
    assert (folder / "results/figures/alpha_by_step.png").exists()


def test_no_model_left_is_an_error(run, folder, server):
    server.refusals = list(REFUSED)
    assert "No model is left" in run("results/figures/figure3.png", models=["a/b"], fails=True)
    assert not (folder / "results/figures/figure3.png").exists()


def test_verify_without_any_model_checks_the_rest(run, folder, server):
    small = {"alphas": 2, "depths": 2, "samples": 100, "validation_alphas": 1.5}
    small |= {"validation_sizes": 30, "validation_repeats": 2, "models": ["lab/tiny"]}
    run("all", outdir="first", **small)
    shutil.rmtree(folder / "cache")
    server.refusals = list(REFUSED)
    assert "verify" in run("verify", reference="first", **small)
    assert "not checked: lab/tiny" in (folder / "results/logs/verify.log").read_text()


def test_a_missing_path_stops_the_run_before_any_job(run, folder):
    printed = run(models=["lab/tiny", "gone.npz"], fails=True)
    assert "gone.npz does not exist" in printed and "Traceback" not in printed
    assert not list(folder.glob("results/**/*.log"))

"""What a run does with files that it did not make, and with runs that are too large."""

import json
import shutil

import numpy as np
import pytest
from small_run import Folder

from stablenets.numerics.sources import PIPELINE

pytestmark = pytest.mark.slow

SAMPLE = "results/samples/alpha=1.5/network_depth=2.npy"
FORMAT_1 = PIPELINE / "tests/format_1"  # an output folder of release 0.1, and its config


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("run.json", '{"config": "another program"}', []),
        ("run.json", "[1, 2]", []),
        ("tables/agreement.csv", "mine", []),
        ("tables/agreement.csv", "mine", ["--delete-all-output"]),
    ],
)
def test_another_programs_file_is_left_alone(new_folder, name, text, words):
    folder = new_folder()
    write(folder.path / "results" / name, text)
    output = folder.run("figure1", *words, fails=True)
    assert name in output and "left alone" in output and "Traceback" not in output
    assert folder.results("**/*") == {name: text.encode()}


def test_an_edited_result_is_kept_and_made_again(new_folder):
    folder = new_folder()
    write(folder.path / "random.py", "raise SystemExit('imported')")
    folder.run(SAMPLE)
    made = (folder.path / SAMPLE).read_bytes()
    write(folder.path / SAMPLE, "my notes")
    assert "left alone" in folder.run(SAMPLE, "--delete-all-output", fails=True)
    assert "kept in results/kept/1" in folder.run(SAMPLE)
    assert (folder.path / SAMPLE).read_bytes() == made
    assert list(folder.results("kept/1/samples/*/*").values()) == [b"my notes"]
    assert "a run would replace it" in folder.run(
        SAMPLE, "--config", f"inputs={SAMPLE}", fails=True
    )


@pytest.mark.parametrize("lost", ["provenance", "run.json"])
def test_either_half_of_the_record_is_enough(new_folder, lost):
    folder = new_folder()
    folder.run(SAMPLE)
    (folder.path / "results" / lost).rename(folder.path / "lost")
    folder.run(SAMPLE, "--config", "samples=500")
    assert np.load(folder.path / SAMPLE).shape == (500, 2)


def test_the_record_describes_each_file_after_a_partial_run(new_folder):
    folder = new_folder(alphas=[1.5, 2])
    other = SAMPLE.replace("1.5", "2.0")
    folder.run(SAMPLE, other)
    folder.run(SAMPLE, "--config", "seed=1")
    files = json.loads((folder.path / "results/run.json").read_text())["files"]
    entries = (files[name.removeprefix("results/")] for name in (SAMPLE, other))
    assert [(one["settings"]["seed"], one["current"]) for one in entries] == [(1, True), (0, False)]


def test_a_folder_of_format_1_is_a_reference_and_is_taken_over_without_loss(tmp_path):
    folder = Folder(shutil.copytree(FORMAT_1, tmp_path / "run"))
    shutil.copytree(FORMAT_1, folder.path / "results")
    shutil.copytree(FORMAT_1, folder.path / "old")
    before = folder.results("tables/*", "samples/*/*")
    output = folder.run("verify", "--config", "reference=old")
    assert "Verified." in output and "agrees: agreement.csv" in output
    kept = {name[7:]: content for name, content in folder.results("kept/1/**/*").items()}
    after = folder.results("tables/*", "samples/*/*")
    assert all((after | kept)[name] == content for name, content in before.items())
    assert kept["run.json"] == (FORMAT_1 / "run.json").read_bytes()
    assert "Verified." in folder.run("verify", "--config", "reference=results/kept/1")


def test_a_long_run_is_announced_and_a_huge_one_refused(new_folder):
    folder = new_folder()
    long = ("figure1", "--config", "width=3000", "depths=[10]", "samples=1e5")
    assert "This run needs roughly 46 CPU-minutes" in folder.run("--dry-run", *long)
    huge = ("--config", "width=100000", "depths=[1000]", "samples=200")
    for target in "figure1", "study_contours":
        output = folder.run(target, *huge, fails=True)
        assert "CPU-days" in output and "max_cpu_hours" in output and "width" in output
    assert not (folder.path / "results").exists()

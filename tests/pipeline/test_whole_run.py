"""One small run of the default target, and what Snakemake would do next."""

import json
import re
import shutil

import numpy as np
import pytest
from small_run import Folder

from stablenets.runs.tables import read_table, write_table

COMPARE = {"measure_agreement": 1, "trace_contours": 1, "draw_figure1": 1}


@pytest.fixture(scope="module")
def done(new_folder):
    folder = new_folder()
    folder.output = folder.run()
    return folder


def test_makes_the_documented_files_and_says_so(done):
    figures = ["figure1", "figure1_difference", "figure2", "alpha_by_depth", "figure3"]
    wanted = [f"figures/{name}.{kind}" for name in figures for kind in ("pdf", "png")]
    wanted += [f"tables/{name}.csv" for name in ("agreement", "weight_fits", "fit_validation")]
    assert set(wanted) <= set(done.results())
    assert "new tables/: agreement" in done.output
    sample = np.load(done.path / "results/samples/alpha=1.5/network_depth=3.npy")
    assert sample.shape == (4000, 2)


def test_network_and_limit_agree_on_the_marginals(done):
    table = read_table(done.path / "results/tables/agreement.csv").query("projection == 'first'")
    assert len(table) == 2
    # 1.64 times the 5% point is the point of one in ten thousand.
    assert (table["ks_network_accurate"] < 1.64 * table["ks_one_sample_noise"]).all()


def test_records_the_run(done):
    record = json.loads((done.path / "results/run.json").read_text())
    assert record["finished"] and record["seed"] == 0 and record["config"]["width"] == 20
    assert record["packages"]["numpy"] == np.__version__
    assert len(record["models"][0]["checksums"]["synthetic.npz"]) == 64


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ("width=2e1", {}),
        ("shard_size=1000", {}),
        ("contour_levels=0.5", {"trace_contours": 1, "draw_figure1": 1}),
        ("spectral_points=50", {"recursion": 1, "sample_limit": 1, **COMPARE}),
        ("width=21", {"sample_shard": 1, "merge_shards": 1, **COMPARE}),
        (
            "alphas=[1,1.5]",
            dict.fromkeys(["sample_shard", "merge_shards", "sample_limit"], 1)
            | {"recursion": 1, "accurate_recursion": 1, **COMPARE},
        ),
    ],
)
def test_a_setting_reruns_only_what_depends_on_it(done, change, jobs):
    assert done.planned("--config", change) == jobs


def test_a_bad_setting_stops_before_any_job(done):
    output = done.run("--config", "widht=3", fails=True)
    assert "widht: unknown key; did you mean width?" in output
    assert "Traceback" not in output and "Job stats" not in output


def test_the_terminal_gets_progress_and_a_summary(done):
    lines = done.output.splitlines()
    assert any(line.endswith("] fit_model") for line in lines)
    assert len(lines) < 35 and "reason" not in done.output.lower()


def test_a_copy_without_snakemakes_notes_or_dates_knows_what_it_holds(done, tmp_path):
    skipped = shutil.ignore_patterns(".snakemake")
    copy = Folder(shutil.copytree(done.path, tmp_path / "copy", False, skipped, shutil.copy))
    assert copy.planned() == {}
    assert copy.planned("--config", "width=9") == {"sample_shard": 1, "merge_shards": 1, **COMPARE}


def test_the_report_refuses_files_of_other_settings(done):
    output = done.run("--report", "report.html", "--config", "width=999", fails=True)
    assert "was not made with these settings" in output
    assert not (done.path / "report.html").exists()


def test_a_failed_job_shows_its_error_and_its_log(done, tmp_path):
    copy = Folder(shutil.copytree(done.path, tmp_path / "copy"))
    output = copy.run("--config", "tensors=nothing*", fails=True)
    assert "Error in tabulate_fits: tensors" in output and "Traceback" not in output
    assert "Traceback" in (copy.path / re.search("Its log is (.*)", output)[1]).read_text()
    assert not json.loads((copy.path / "results/run.json").read_text())["finished"]


def test_verify_runs_also_after_jobs_that_were_out_of_date(done, tmp_path):
    copy = Folder(shutil.copytree(done.path, tmp_path / "copy"))
    words = ("verify", "--config", "width=9", f"reference={done.path / 'results'}")
    assert "CONFIG DIFFERS: width is 9, the reference has 20" in copy.run(*words, fails=True)


def test_verify_accepts_a_run_and_catches_an_edited_table(done, tmp_path):
    shutil.copytree(done.path / "results", tmp_path / "reference")
    words = ("verify", "--config", f"reference={tmp_path / 'reference'}")
    assert "Verified." in done.run(*words)
    path = tmp_path / "reference/tables/weight_fits.csv"
    table = read_table(path)
    table.loc[table["tensor"] == "fc1.weight", "alpha"] += 0.001
    write_table(path, table)
    assert "tensor=fc1.weight: alpha is" in done.run(*words, fails=True)

"""The same bytes whatever the cores, the shards or an interruption."""

import os
import resource
import signal
import time

import pytest

pytestmark = pytest.mark.slow

SETTINGS = {"shard_size": 1000}


@pytest.fixture(scope="module")
def undisturbed(new_folder):
    folder = new_folder(**SETTINGS)
    folder.run("--cores", "2")
    return folder


def test_cores_shards_and_other_alphas_change_no_byte(new_folder, undisturbed):
    folder = new_folder(alphas=[2, 1.5], shard_size=1777)
    folder.run("--cores", "1")
    assert folder.results("samples/alpha=1.5/*") == undisturbed.results("samples/*/*")
    folder.run("--cores", "1", "--config", "alphas=1.5")
    assert folder.results("figures/*", "tables/*") == undisturbed.results("figures/*", "tables/*")
    assert "Nothing to be done" in folder.run("--config", "alphas=1.5")


def finished_shards(folder):
    """Those whose job has ended, which its benchmark file shows."""
    logs = folder.path.glob("results/logs/sample_shard/*.tsv")
    names = (f"{log.stem.split('_')[-1]}.npy" for log in logs)
    paths = (folder.path / "results/data/shards/alpha=1.5" / name for name in names)
    return {path: path.stat().st_mtime_ns for path in paths}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_bytes(new_folder, undisturbed, stop):
    folder = new_folder(**SETTINGS)
    process = folder.start("--cores", "1", start_new_session=True)
    for line in process.stdout:
        if "(Rule: sample_shard)" in line:
            break
    kept = finished_shards(folder)
    time.sleep(0.5)  # into the next job
    os.killpg(process.pid, stop)
    process.communicate()
    assert kept and process.returncode and not folder.results("figures/figure1*")
    if stop == signal.SIGKILL:
        folder.run("--unlock")
    folder.run()
    assert folder.results() == undisturbed.results()
    assert kept.items() <= finished_shards(folder).items()


def test_a_write_that_fails_half_way_leaves_no_result(new_folder, undisturbed):
    def limit_file_size():  # a shard fits, and a merged sample does not
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    folder = new_folder(**SETTINGS)
    target = "results/samples/alpha=1.5/network_depth=2.npy"
    assert "File too large" in folder.run(target, fails=True, preexec_fn=limit_file_size)
    kept = finished_shards(folder)
    assert len(kept) == 4 and not folder.results("samples/*/*")
    folder.run()
    assert folder.results() == undisturbed.results()
    assert kept == finished_shards(folder)

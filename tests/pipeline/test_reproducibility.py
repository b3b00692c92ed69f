"""The same bytes whatever the cores, the shards or an interruption."""

import os
import resource
import signal
import time
from functools import partial

import pytest

from stablenets.runs.ledger import Ledger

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
    """Those whose job has ended, which their receipts show."""
    ledger = Ledger(folder.path / "results")
    paths = folder.path.glob("results/data/shards/*/*.npy")
    return {path: path.stat().st_ino for path in paths if ledger.receipt(path)["sha256"]}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_bytes(new_folder, undisturbed, stop):
    folder = new_folder(**SETTINGS)
    # A shell starts its background jobs deaf to Ctrl-C, and children inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = folder.start("--cores", "1", start_new_session=True, preexec_fn=listen)
    while process.poll() is None and len(kept := finished_shards(folder)) < 2:
        time.sleep(0.01)
    del kept[max(kept, key=lambda path: path.stat().st_mtime_ns)]  # Snakemake may not know of it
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


def test_jobs_that_snakemake_deploys_itself_give_the_same_bytes(new_folder, undisturbed):
    """As under conda, each job is a script of its own. No environment module is named."""
    folder = new_folder(**SETTINGS)
    folder.run("results/samples/alpha=1.5/limit_depth=2.npy", "--sdm", "env-modules")
    assert folder.results() and folder.results().items() <= undisturbed.results().items()

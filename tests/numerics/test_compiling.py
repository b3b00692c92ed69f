import os
import shutil
import subprocess
import sys

import pytest

from stablenets.numerics.sources import PACKAGE

KERNEL = """
from stablenets.numerics.compiling import compiled

@compiled
def double(x):
    return 2 * x

@compiled
def quadruple(x):
    return double(double(x))

def report(x=10):
    return f"{quadruple(x)} {sum(quadruple.stats.cache_misses.values())}"
"""
REPORT = "import kernel; print(kernel.report())"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)

    def start(code=REPORT, **changes):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | changes
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", code], cwd=tmp_path, env=env, **pipes)

    return start


def finish(job):
    """What it printed, and its lines on stderr."""
    out, err = job.communicate(timeout=120)
    assert job.returncode == 0, err
    return out.strip(), err.splitlines()


def test_processes_that_start_together_compile_once_and_say_so_once(start):
    results = sorted(map(finish, [start() for _ in range(3)]))
    assert [(out, len(err)) for out, err in results] == [("40 0", 0), ("40 0", 0), ("40 1", 1)]
    assert "compiling" in results[2][1][0]


def test_a_damaged_cache_is_mended(start, tmp_path):
    finish(start())
    cut, changed = sorted(tmp_path.glob("cache/*/*le-*"))
    cut.write_bytes(cut.read_bytes()[:100])
    content = bytearray(changed.read_bytes())
    content[len(content) // 4] ^= 1
    changed.write_bytes(content)
    assert [finish(start())[0] for _ in range(2)] == ["40 1", "40 0"]


def test_it_goes_on_without_a_writable_home(start, tmp_path):
    below_a_file = str(tmp_path / "kernel.py" / "home")  # closed to root too
    out, err = finish(start(NUMBA_CACHE_DIR="", HOME=below_a_file, XDG_CACHE_HOME=""))
    assert out == "40 1" and "set NUMBA_CACHE_DIR" in err[0]


def test_it_goes_on_when_the_cache_cannot_be_read_locked_or_written(start, tmp_path):
    finish(start())
    for file in list(tmp_path.glob("cache/*/*")):
        file.unlink()
        file.symlink_to(tmp_path / "kernel.py" / "closed")
    assert finish(start())[0] == "40 1"


def test_forked_workers_and_joblib_compile_and_load(start):
    code = """
import multiprocessing, joblib, kernel
print(kernel.report().split()[0])
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*(line.split()[0] for line in pool.map(kernel.report, [0.5, 1.5])))
lines = joblib.Parallel(2)(joblib.delayed(kernel.report)(x) for x in (1, 2))
print(*(line.split()[0] for line in lines))
"""
    assert finish(start(code))[0].split() == ["40", "2.0", "6.0", "4", "8"]


def test_an_edit_to_an_imported_file_recompiles(start, tmp_path):
    package = tmp_path / "stablenets"
    shutil.copytree(PACKAGE / "numerics", package / "numerics")
    (package / "__init__.py").touch()
    (package / "factor.py").write_text("from . import base\nFACTOR = base.BASE")
    (tmp_path / "kernel.py").write_text(
        "import stablenets.factor\nFACTOR = stablenets.factor.FACTOR\n"
        + KERNEL.replace("2 * x", "FACTOR * x")
    )
    for base, expected in ((2, "40 1"), (3, "90 1"), (2, "40 0")):
        (package / "base.py").write_text(f"BASE = {base}")
        assert finish(start())[0] == expected

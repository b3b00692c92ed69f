import os
import subprocess
import sys

KERNEL = """
from stablenets.numerics.compiling import compiled

@compiled
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_misses.values()))
"""


def test_processes_that_start_together_compile_once(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    options["env"] = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    jobs = [subprocess.Popen([sys.executable, "-c", "import kernel"], **options) for _ in range(3)]
    assert sorted(job.communicate()[0].strip() for job in jobs) == ["42 0", "42 0", "42 1"]

import subprocess
import sys
from pathlib import Path

import pytest

from stablenets.numerics.sources import PACKAGE, imported_sources

TAILS, DRAWS, FIT = "stable/tails.py", "stable/draws.py", "stable/fitting/estimation.py"


def sources(tmp_path, code):
    (tmp_path / "script.py").write_text(code)
    return {str(path.relative_to(PACKAGE)) for path in imported_sources(tmp_path / "script.py")}


@pytest.mark.parametrize(
    "code",
    [
        "import stablenets.stable.tails",
        "import os, stablenets.stable.tails as t",
        "from stablenets.stable import tails",
        "from stablenets.stable.tails import (  # (why)\n    tail_constant as c,\n)",
        "class A:\n  def f():\n    try: pass\n    except E: import stablenets.stable.tails",
        "if TYPE_CHECKING: pass\nelse: from stablenets.stable.tails import *",
    ],
)
def test_every_form_of_import_is_found_and_brings_no_more(tmp_path, code):
    assert sources(tmp_path, code) == {TAILS}


def test_text_and_imports_that_never_run_do_not_count(tmp_path):
    line = "from stablenets.stable import tails"
    assert not sources(tmp_path, f'"""\n{line}\n"""\nif TYPE_CHECKING:\n    {line}')


@pytest.mark.parametrize(
    "code",
    [
        "from stablenets.stable import rvs",
        "from stablenets import stable as s\ns.rvs(1)",
        "import stablenets\nstablenets.stable.rvs(1)",
    ],
)
def test_a_lazy_package_brings_only_the_names_used(tmp_path, code):
    found = sources(tmp_path, code)
    assert DRAWS in found and FIT not in found


@pytest.mark.parametrize("names", ["stablenets import Network", "stablenets.stable import fit"])
def test_it_finds_all_that_python_loads(tmp_path, names):
    code = f"from {names}\n"
    listing = "import sys\nfor m in list(sys.modules.values()): print(getattr(m, '__file__', ''))"
    output = subprocess.check_output([sys.executable, "-c", code + listing], text=True)
    loaded = [file for file in map(Path, output.splitlines()) if file.is_relative_to(PACKAGE)]
    modules = {str(file.relative_to(PACKAGE)) for file in loaded if file.name != "__init__.py"}
    assert len(modules) > 10 and modules <= sources(tmp_path, code)

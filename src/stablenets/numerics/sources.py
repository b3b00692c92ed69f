"""Where the source files are, and which of them a piece of code depends on."""

import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# The Snakefile's folder: inside the package in a wheel, and the repository in a checkout.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]

# The core imports itself only as `from stablenets.a.b import c`.
_IMPORT = re.compile(r"^\s*from stablenets([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _direct_imports(file: Path) -> frozenset[Path]:
    found: set[Path] = set()
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        base = PACKAGE.joinpath(*module.split("."))
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            homes = (base / f"{name}.py", base / name / "__init__.py", base.with_suffix(".py"))
            found.add(next(filter(Path.is_file, homes), base / "__init__.py"))
    return frozenset(found)


def imported_sources(file: Path) -> list[Path]:
    """The core files that `file` imports, directly or through others."""
    found: set[Path] = set()
    pending = [file]
    while pending:
        new = _direct_imports(pending.pop()) - found
        found |= new
        pending.extend(new)
    return sorted(found)

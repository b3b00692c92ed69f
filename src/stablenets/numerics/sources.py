"""Where the source files are, and which of them a piece of code depends on."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stablenets.numerics.lazy import is_for_type_checkers, lazy_homes, lazy_names

PACKAGE = Path(__file__).resolve().parents[1]
# The Snakefile's folder: inside the package in a wheel, and the repository in a checkout.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]


class _Package(NamedTuple):
    homes: dict[str, str]  # of the names that it imports on first use
    runs_code: bool


def _imports(nodes: Iterable[ast.AST]) -> Iterator[ast.Import | ast.ImportFrom]:
    """The import statements that can run, at any depth. Expressions hold none, so are skipped."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif is_for_type_checkers(node):
            yield from _imports(node.orelse)
        else:
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _imports(getattr(node, field, ()))


def _only_declares(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("__all__" | "__version__")]):
            return True
        case ast.Assign(value=ast.Call(ast.Name(function))):
            return function == lazy_names.__name__
        case ast.ImportFrom(module):
            return module in ("typing", lazy_names.__module__)
    return is_for_type_checkers(statement) and not statement.orelse


@cache
def _package(folder: Path) -> _Package | None:
    if not (folder / "__init__.py").is_file():
        return None
    tree = ast.parse((folder / "__init__.py").read_bytes())
    return _Package(lazy_homes(tree), not all(map(_only_declares, tree.body)))


def _located(module: str) -> Path | None:
    """The path of a module of this package, without its suffix."""
    top, *rest = module.split(".")
    return PACKAGE.joinpath(*rest) if top == PACKAGE.name else None


@cache
def _run_by_import(module: Path) -> tuple[Path, ...]:
    """The module's own file, and those of the packages around it that run code."""
    files = _run_by_import(module.parent) if _package(module.parent) else ()
    if package := _package(module):
        return (*files, module / "__init__.py") if package.runs_code else files
    return (*files, module.with_suffix(".py")) if module.with_suffix(".py").is_file() else files


def _taken(module: Path, name: str, text: str) -> Iterator[Path]:
    """The further files that `from module import name` makes part of the program `text`."""
    if not (package := _package(module)):
        return
    if _package(module / name) or (module / f"{name}.py").is_file():
        yield from (*_run_by_import(module / name), *_mentioned(module / name, text))
    elif home := _located(package.homes.get(name, "")):
        yield from (module / "__init__.py", *_run_by_import(home), *_taken(home, name, text))
    else:
        yield module / "__init__.py"
        yield from _mentioned(module, text) if name == "*" else ()


def _mentioned(folder: Path, text: str) -> Iterator[Path]:
    """The files behind those names of a package that are words in `text`."""
    if package := _package(folder):
        names = {*package.homes, *(path.stem for path in folder.iterdir()), "__version__"}
        for name in names.intersection(re.findall(r"\w+", text)):
            yield from _taken(folder, name, text)


@cache
def _direct_imports(file: Path) -> frozenset[Path]:
    text = file.read_text(encoding="utf-8")
    found: set[Path] = set()
    for statement in _imports(ast.parse(text, file).body):
        names = [alias.name for alias in statement.names]
        if isinstance(statement, ast.Import):
            modules, names = list(map(_located, names)), []
        else:
            path, level = statement.module or "", statement.level
            relative = file.parents[level - 1] / path.replace(".", "/") if level else None
            modules = [relative or _located(path)]
        for module in filter(None, modules):
            found.update(_run_by_import(module))
            found.update(*(_taken(module, name, text) for name in names))
            if isinstance(statement, ast.Import):  # it binds the whole package
                found.update(_mentioned(PACKAGE, text))
    return frozenset(found)


def imported_sources(file: Path) -> list[Path]:
    """The core files that `file` imports, directly or through others.

    A package's `__init__.py` counts if it runs code, or if a name is taken from it.
    """
    found: set[Path] = set()
    pending = [file]
    while pending:
        new = _direct_imports(pending.pop()) - found
        found |= new
        pending.extend(new)
    return sorted(found)

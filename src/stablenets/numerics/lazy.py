"""Packages that import each public name on first use, so that a job loads only what it needs."""

import ast
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeGuard


def is_for_type_checkers(statement: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING")


def lazy_homes(tree: ast.Module) -> dict[str, str]:
    """The module of each name that an `__init__.py` imports under `if TYPE_CHECKING:`."""
    return {
        alias.name: line.module
        for block in filter(is_for_type_checkers, tree.body)
        for line in block.body
        if isinstance(line, ast.ImportFrom) and line.module
        for alias in line.names
    }


def lazy_names(namespace: dict[str, Any]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """`__getattr__` and `__dir__` for the package with these globals.

    It offers its submodules, and what it imports under `if TYPE_CHECKING:` by absolute paths.
    """
    package = namespace["__name__"]
    homes = lazy_homes(ast.parse(Path(namespace["__file__"]).read_bytes()))

    def load(name: str) -> Any:
        if homes.get(name, package) != package:
            return namespace.setdefault(name, getattr(import_module(homes[name]), name))
        if name.isidentifier() and name[0] != "_" and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    def names() -> list[str]:
        return [*namespace["__all__"], *(name for name in namespace if name.startswith("__"))]

    return load, names

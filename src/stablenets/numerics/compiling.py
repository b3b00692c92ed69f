"""Numba compilation, cached on disk. Without a usable cache it compiles and goes on."""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import BaseFileLock, FileLock
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from stablenets.numerics.sources import imported_sources

if hasattr(os, "register_at_fork"):  # a child would inherit the locks of a thread that compiles
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def _cache_root() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen).absolute()
    with suppress(RuntimeError):
        if (usual := user_cache_path("stablenets")).is_absolute():
            return usual
    return Path(os.devnull)  # the user has no home


@cache
def _cache_folder(file: Path) -> Path:
    """Numba inlines code from other files, so the name stands for all that the file imports."""
    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    for source in (file, *imported_sources(file)):
        digest.update(source.read_bytes())
    return _cache_root() / f"{file.stem}-{digest.hexdigest()[:16]}"


@cache
def _folder_lock(folder: Path, process: int) -> BaseFileLock:
    return FileLock(folder / "lock")


@cache
def _announce(process: int) -> None:
    root = _cache_root()
    outlook = f"later runs will load it from {root}"
    if not (root.is_dir() and os.access(root, os.W_OK)):
        outlook = "set NUMBA_CACHE_DIR to a writable folder to keep it for later runs"
    print(f"stablenets: compiling code on its first use; {outlook}.", file=sys.stderr)


class _DiskCache(NullCache):
    """A file for each signature, led by a checksum: damaged machine code would crash Python."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self.folder = _cache_folder(Path(inspect.getfile(function)))

    def file(self, signature: Any, context: Any) -> Path:
        function = self.function
        closure = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        place = function.__module__, function.__code__.co_firstlineno
        key = repr((place, closure, str(signature), context.codegen().magic_tuple()))
        return self.folder / f"{function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            stored = self.file(signature, context).read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        _announce(os.getpid())
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses hold in this process only
            content = dumps(result._reduce())
            with suppress(OSError):
                file = self.file(signature, result.target_context)
                file.write_bytes(hashlib.sha256(content).digest() + content)


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` without the GIL. One process compiles; the others wait and load its result."""
    if function is None:
        return partial(compiled, **options)
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = disk = _DiskCache(function)
    load_or_compile = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # read-only, or a disk without locks
                if not disk.file(signature, dispatcher.targetctx).exists():
                    disk.folder.mkdir(parents=True, exist_ok=True)
                    held.enter_context(_folder_lock(disk.folder, os.getpid()))
            return load_or_compile(signature)

    dispatcher.compile = compile_alone
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """A building block of `compiled` functions, which Python itself does not call."""
    return numba.njit(
        forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
    )(function)

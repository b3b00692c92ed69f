"""Numba compilation, cached on disk and safe when many processes start together."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from stablenets.numerics.sources import imported_sources


@cache
def _cache_folder(file: Path) -> tuple[Path, FileLock]:
    # Numba notices edits to a function's own file only, but it inlines code from other files.
    # So the folder is named after every source that the file imports, and after the processor.
    digest = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    for source in (file, *imported_sources(file)):
        digest.update(source.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("stablenets"))
    folder = root / f"{file.stem}-{digest.hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder, FileLock(folder / "lock")


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` without the GIL. One process compiles; the others wait and load its result."""
    if function is None:
        return partial(compiled, **options)
    folder, lock = _cache_folder(Path(inspect.getfile(function)))
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = previous
    load_or_compile = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        with global_compiler_lock, lock:
            return load_or_compile(signature)

    dispatcher.compile = compile_alone
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """A building block of `compiled` functions, which Python itself does not call."""
    return numba.njit(
        forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
    )(function)

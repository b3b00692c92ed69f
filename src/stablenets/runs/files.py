"""Writing results so that no partial file can pass for one."""

import glob
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

StrPath = str | Path


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only once it is complete and on disk."""
    target = Path(path)
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        leftover.unlink(missing_ok=True)  # of a killed writer
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: StrPath, content: Any) -> None:
    with replacing(path) as file:
        file.write(f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode())


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_bytes())

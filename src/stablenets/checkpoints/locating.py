"""From whatever a user calls a model to the checkpoints that it stands for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from stablenets.checkpoints.folders import checkpoint_files, is_pattern, short_names
from stablenets.checkpoints.models import parse_model
from stablenets.checkpoints.nested import read_columns, read_nested
from stablenets.checkpoints.reading import read_checkpoint
from stablenets.checkpoints.tensors import Checkpoint

MOST_CHECKPOINTS = 10_000


@dataclass(frozen=True)
class Located:
    name: str
    readers: dict[str, Callable[[], Checkpoint]]  # by checkpoint; only one is in memory at a time
    is_run: bool = False


def _is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def _in_files(name: str, sources: list[Any], listed: bool) -> Located:
    found = checkpoint_files(sources)
    if len(found) > MOST_CHECKPOINTS:
        raise ValueError(f"{name} has {len(found):,} checkpoints; the most is {MOST_CHECKPOINTS:,}")
    readers = [partial(read_checkpoint, files) for files in found.values()]
    shards = len(found) == 1 < len(next(iter(found.values())))
    is_run = not shards if listed else is_pattern(sources[0])
    return Located(name, dict(zip(short_names(list(found)), readers, strict=True)), is_run)


def _in_memory(source: Any) -> Checkpoint:
    if isinstance(source, pd.DataFrame):
        return read_columns(source)
    if not any(hasattr(source, one) for one in ("items", "named_buffers", "__array__")):
        raise ValueError(
            "source must be a path, a hub name, a mapping of arrays, a module, or a list of the "
            f"checkpoints of one run, not {type(source).__name__}"
        )
    return read_nested(source, "array")


def locate(source: Any, revision: str | None) -> Located:
    """A hub model is downloaded here. Nothing is read yet."""
    if isinstance(source, str) or (revision and _is_path(source)):
        model = parse_model({"source": str(source), "revision": revision})
        if model.local:
            return _in_files(model.name, [source], listed=False)
        from stablenets.checkpoints.hub import fetch  # its client is slow to import

        return Located(model.name, {"": partial(read_checkpoint, list(fetch(model).checksums))})
    if revision:
        raise ValueError("revision applies only to the name of a model on the hub")
    if _is_path(source):
        return _in_files(parse_model(str(source)).name, [source], listed=False)
    if not isinstance(source, list | tuple):
        name = "model" if isinstance(source, Mapping) else type(source).__name__
        return Located(name, {"": partial(_in_memory, source)})
    if source and all(map(_is_path, source)):
        return _in_files(Path(source[0]).absolute().parent.name or "run", list(source), listed=True)
    if not source:
        raise ValueError("source is an empty list; it needs at least one checkpoint")
    readers = {str(place): partial(_in_memory, one) for place, one in enumerate(source, 1)}
    return Located("run", dict(readers), is_run=True)

"""The models that a user names. Standard library only, because the Snakefile imports it."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stablenets.checkpoints.folders import INDEX_SUFFIX, WEIGHT_SUFFIXES

_HUB_NAME = re.compile(r"\w([\w.-]*\w)?(/\w([\w.-]*\w)?)?", re.ASCII)
_ENTRY_KEYS = ("name", "source", "revision")


@dataclass(frozen=True)
class Model:
    name: str
    source: str
    revision: str | None = None
    local: bool = False

    @property
    def slug(self) -> str:
        """A folder name that depends on this name alone, and is safe whatever the name holds."""
        readable = "-".join(re.findall(r"[a-z0-9]+", self.name.lower()))[:40].strip("-")
        return f"{readable or 'model'}-{hashlib.sha256(self.name.encode()).hexdigest()[:8]}"


def _is_path(source: str, revision: str | None) -> bool:
    """`./a/b` and `a/b.pt` are paths. So is `a/b`, if `a` exists here and no revision is given."""
    if not _HUB_NAME.fullmatch(source) or source.lower().endswith((*WEIGHT_SUFFIXES, INDEX_SUFFIX)):
        return True
    return revision is None and Path(source.split("/")[0]).exists()


def _default_name(source: str) -> str:
    """The last two parts of a path tell `run1/last.pt` from `run2/last.pt`."""
    path = Path(source)
    return "/".join(path.parts[1:][-2:]) if path.is_absolute() else source


def parse_model(entry: str | Mapping[str, Any]) -> Model:
    """A hub name, a path, or a mapping with `source` and optionally `name` and `revision`."""
    fields = dict(entry) if isinstance(entry, Mapping) else {"source": entry}
    fields = {key: value for key, value in fields.items() if value is not None}
    for key, value in fields.items():
        if key not in _ENTRY_KEYS:
            raise ValueError(f"models: unknown key {key!r}; use {', '.join(_ENTRY_KEYS)}")
        if not isinstance(value, str) or not value.strip() or not value.isprintable():
            raise ValueError(f"models: {key} must be one line of text, not {value!r}")
    if "source" not in fields:
        raise ValueError(f"models: the entry {entry!r} has no source")
    source, revision = fields["source"], fields.get("revision")
    local = _is_path(source, revision)
    if local and revision:
        raise ValueError(f"models: {source} is a path, so it cannot have a revision")
    return Model(fields.get("name") or _default_name(source) or source, source, revision, local)


def parse_models(entries: Iterable[str | Mapping[str, Any]]) -> list[Model]:
    """The `models` setting. Paths are not checked here: only some targets need them."""
    models = [parse_model(entry) for entry in entries]
    names = [model.name for model in models]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"models: two entries are named {name!r}; give each its own name")
    return models


def model_named(models: list[Model], name: str | None) -> Model:
    """The model of Figure 3: the one with that name or source, or else the first."""
    if not models:
        raise ValueError("models is empty, but Figures 2 and 3 need a model")
    matches = [model for model in models if name in (None, model.name)]
    matches += [model for model in models if name == model.source]
    if not matches:
        known = ", ".join(repr(model.name) for model in models)
        raise ValueError(f"figure3_model must be one of {known}, not {name!r}")
    return matches[0]

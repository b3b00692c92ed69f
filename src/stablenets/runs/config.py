"""The settings of a run: defaults and overrides, checked before any job starts."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from stablenets.runs.config_text import ConfigError, read_settings, typed


def resolve_config(
    root: Path, files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The defaults of the pipeline at `root`, then each of `files`, then `overrides`."""
    import yaml

    schema = yaml.safe_load((root / "workflow/schemas/config.schema.yaml").read_bytes())
    settings: dict[str, Any] = {}
    for layer in (*map(read_settings, (root / "config.yaml", *files)), overrides or {}):
        settings |= typed(layer, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(settings)):
        raise ConfigError(f"{error.path[0]}: {error.message}")
    return settings

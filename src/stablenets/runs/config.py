"""The settings of a run: defaults and overrides, checked before any job starts."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from stablenets.checkpoints.models import model_named, parse_models
from stablenets.networks.limits.methods import MAX_POINTS, check_method
from stablenets.numerics.arguments import whole_number
from stablenets.runs.config_text import ConfigError, read_settings, typed
from stablenets.runs.inputs import compared_inputs, load_inputs
from stablenets.runs.samples import MAX_VALUES
from stablenets.runs.shards import shard_ranges

_MAX_LAYER_VALUES = 10_000_000  # width × k; each thread holds a few such layers


def resolve_config(
    root: Path, files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The defaults of the pipeline at `root`, then each of `files`, then `overrides`."""
    schema = yaml.safe_load((root / "workflow/schemas/config.schema.yaml").read_bytes())
    settings: dict[str, Any] = {}
    for layer in (*map(read_settings, (root / "config.yaml", *files)), overrides or {}):
        settings |= typed(layer, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(settings)):
        wanted = schema["properties"][error.path[0]].get("description")
        raise ConfigError(f"{error.path[0]}: {error.message}{f'; {wanted}' if wanted else ''}")
    if missing := sorted(schema["properties"].keys() - settings.keys()):
        raise ConfigError(f"{', '.join(missing)}: missing from {root / 'config.yaml'}")
    for key in "outdir", "inputs", "reference":
        if isinstance(settings[key], str):
            settings[key] = str(Path(settings[key]).expanduser())
            if "{" in settings[key] or "}" in settings[key]:
                raise ConfigError(f"{key}: Snakemake cannot take a path that holds braces")
    try:
        _check_together(settings, root)
    except ValueError as error:
        raise ConfigError(str(error)) from None
    return settings


def _check_together(settings: dict[str, Any], root: Path) -> None:
    """What a schema cannot say."""
    reference = Path(settings["reference"] or root / "results/reference")
    if Path(settings["outdir"]).resolve() == reference.resolve():
        raise ValueError("outdir must not be the reference that runs are verified against")
    if settings["reference"] and not (reference / "run.json").is_file():
        raise ValueError(f"reference must be the outdir of a run, but {reference} has no run.json")
    shape = load_inputs(settings["inputs"]).shape
    k = shape[0]
    compared_inputs(settings["pair"], k)
    whole_number("width × the number of inputs", settings["width"] * k, 1, _MAX_LAYER_VALUES)
    whole_number("samples × the number of inputs", settings["samples"] * k, 1, MAX_VALUES)
    shard_ranges(settings, shape)
    points = whole_number("spectral_points", settings["spectral_points"], 1, MAX_POINTS)
    try:
        check_method(
            settings["spectral_method"], k, min(settings["alphas"]), points, max(settings["depths"])
        )
    except ValueError as error:
        raise ValueError(f"spectral_method, spectral_points: {error}") from None
    model_named(parse_models(settings["models"]), settings["figure3_model"])

"""The settings of a run: defaults and overrides, checked before any job starts."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from stablenets.checkpoints.models import model_named, parse_models
from stablenets.networks.limits.methods import MAX_POINTS, check_method
from stablenets.numerics.arguments import whole_number
from stablenets.runs.config_text import read_settings, typed
from stablenets.runs.job import UserFile
from stablenets.runs.ledger import read_record
from stablenets.runs.network_settings import (
    architecture,
    compared_inputs,
    load_inputs,
    resolved_network,
)
from stablenets.runs.sampling_cost import SamplingCost

_MAX_LAYER_VALUES = 10_000_000  # width × k; each thread holds a few such layers
_MAX_SAMPLE_VALUES = 1_000_000_000  # samples × k: a file of 8 GB
_FILE_KEYS = ("inputs", "data", "new_data")


def _schema(root: Path) -> dict[str, Any]:
    return yaml.safe_load((root / "workflow/schemas/config.schema.yaml").read_bytes())


def default_settings(root: Path) -> dict[str, Any]:
    return typed(read_settings(root / "config.yaml"), _schema(root))


def resolve_config(
    root: Path, files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The defaults of the pipeline at `root`, then each of `files`, then `overrides`.

    A setting that cannot be used is a ValueError that names it.
    """
    schema = _schema(root)
    defaults = typed(read_settings(root / "config.yaml"), schema)
    settings = dict(defaults)
    for layer in (*map(read_settings, files), overrides or {}):
        settings |= typed(layer, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(settings)):
        wanted = schema["properties"][error.path[0]].get("description")
        raise ValueError(f"{error.path[0]}: {error.message}{f'; {wanted}' if wanted else ''}")
    if missing := sorted(schema["properties"].keys() - settings.keys()):
        raise ValueError(f"{', '.join(missing)}: missing from {root / 'config.yaml'}")
    for key in "outdir", "reference", *_FILE_KEYS:
        if isinstance(settings[key], str):
            path = str(Path(settings[key]).expanduser())
            settings[key] = UserFile(path) if key in _FILE_KEYS else path
    _check_folders(settings, root)
    settings |= resolved_network(settings, defaults)
    _check_sizes(settings)
    model_named(parse_models(settings["models"]), settings["figure3_model"])
    if settings["figure_font"] != defaults["figure_font"]:
        from stablenets.plots.style import figure_style

        with figure_style(settings["figure_width"], settings["figure_font"]):
            pass  # it refuses a font that is not installed
    return settings


def _check_folders(settings: Mapping[str, Any], root: Path) -> None:
    outdir = Path(settings["outdir"]).resolve()
    if {"{", "}"} & set(settings["outdir"]):
        raise ValueError("outdir: Snakemake cannot take a path that holds braces")
    for folder in outdir, *outdir.parents:
        if folder.is_file():
            raise ValueError(f"outdir must be a folder, but {folder} is a file")
    for reference in filter(None, (settings["reference"], root / "results/reference")):
        if outdir.is_relative_to(Path(reference).resolve()):
            raise ValueError(f"outdir must lie outside {reference}, a reference for `verify`")
    if settings["reference"] and not read_record(settings["reference"]):
        raise ValueError(f"reference must be the outdir of a run: {settings['reference']} is none")


def _check_sizes(settings: Mapping[str, Any]) -> None:
    """The limits that a schema cannot state."""
    shape = load_inputs(settings["inputs"]).shape
    k = shape[0]
    compared_inputs(settings["pair"], k)
    for alpha in settings["alphas"]:
        try:
            network = architecture(settings, alpha)
            shapes, widths = network.output_shapes(shape[1:]), network.widths(settings["width"])
        except ValueError as error:
            key = "layers" if settings["layers"] else "the network"
            raise ValueError(f"{key}, at α = {alpha:g} of alphas: {error}") from None
    if shapes[-1]:
        raise ValueError("layers must end in one number for each input: add Flatten and Dense")
    size = k * max(map(math.prod, shapes))
    whole_number("width × inputs × their positions", max(widths) * size, 1, _MAX_LAYER_VALUES)
    whole_number("samples × the number of inputs", settings["samples"] * k, 1, _MAX_SAMPLE_VALUES)
    SamplingCost(settings, shape).shards()
    points = whole_number("spectral_points", settings["spectral_points"], 1, MAX_POINTS)
    try:
        check_method(
            settings["spectral_method"],
            size,
            min(settings["alphas"]),
            points,
            max(settings["depths"]),
        )
    except ValueError as error:
        raise ValueError(f"spectral_method, spectral_points: {error}") from None

"""The record of where a model's weights came from, or of why they are missing."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from stablenets.checkpoints.folders import checksum, short_names, weight_files
from stablenets.checkpoints.hub import UnreachableError, fetch
from stablenets.checkpoints.models import Model

ADVICE = "To use a local copy, give its path as this model's source in the config's models."


def obtain(model: Model) -> tuple[dict[str, Any], list[Path]]:
    """The model's record and its files. A model out of reach has no files; a bad path raises."""
    revision, missing = model.revision, None
    checksums: dict[Path, str] = {}
    if model.local:
        checksums = {file: checksum(file) for file in weight_files(model.source)}
    else:
        try:
            snapshot = fetch(model)
            revision, checksums = snapshot.commit, snapshot.checksums
        except UnreachableError as error:
            missing = f"{error}. {ADVICE}"
            logging.getLogger(__name__).info(missing, exc_info=True)
    record = {
        "name": model.name,
        "source": model.source,
        "revision": revision,
        "checksums": dict(zip(short_names(list(checksums)), checksums.values(), strict=True)),
        "missing": missing,
    }
    return record, list(checksums)


def require_models(records: Sequence[Mapping[str, Any]], strict: bool) -> None:
    """A missing model is an error under `strict`, or if no other is left."""
    missing = [f"{record['name']}: {record['missing']}" for record in records if record["missing"]]
    if len(missing) == len(records):
        raise ConnectionError("\n".join(["No model is left to fit.", *missing]))
    if missing and strict:
        raise ConnectionError("\n".join(["A model is missing, and `strict` is true.", *missing]))

"""Weights from the Hugging Face Hub, through its client's cache.

The client resumes a cut download, checks its length, and renames it only when it is whole. It
does not check the content, and its time limits can be hours long. Both are seen to here.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils import httpx

from stablenets.checkpoints.folders import (
    INDEX_SUFFIX,
    checksum,
    choose_weights,
    shard_names,
    weight_files,
)
from stablenets.checkpoints.models import Model

LISTING_SECONDS = 10.0
PROBE_SECONDS = 2.0
RETRY_PAUSES = (1.0, 3.0)  # seconds, after the Hub says that it is busy

_BUSY = (408, 429, 500, 502, 503, 504)
_FAILURES = (httpx.HTTPError, OSError, RuntimeError)  # the Xet backend raises the last
_REASONS = {
    OfflineModeIsEnabled: "HF_HUB_OFFLINE is set and the model is not in the cache",
    GatedRepoError: "the model is gated: accept its terms on the Hub and run `hf auth login`",
    RepositoryNotFoundError: "the Hub has no such public model, and no such path exists",
    RevisionNotFoundError: "the Hub has no such revision of the model",
    httpx.TimeoutException: "the Hub did not answer in time",
    httpx.ConnectError: "no connection to the Hub could be made",
    httpx.ProxyError: "the proxy refused the connection to the Hub",
}


class UnreachableError(ConnectionError):
    """A model is not in the cache and cannot be downloaded now."""

    def __init__(self, model: Model, reason: str) -> None:
        super().__init__(f"{model.source} could not be fetched: {reason}")


@dataclass(frozen=True)
class Snapshot:
    commit: str
    checksums: dict[Path, str]  # of each file that holds tensors


def _reason(error: BaseException) -> str:
    """Why, in words that are the same on every run: no request numbers and no paths."""
    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        return _reason(error.__cause__)
    for kind, reason in _REASONS.items():
        if isinstance(error, kind):
            return reason
    if isinstance(error, HfHubHTTPError):
        return f"the Hub answered {error.response.status_code} {error.response.reason_phrase}"
    return f"the download failed ({type(error).__name__})"


def _listing(model: Model, seconds: float, pauses: tuple[float, ...] = ()) -> list[str]:
    try:
        info = model_info(model.source, revision=model.revision, timeout=seconds)
    except HfHubHTTPError as error:
        if not pauses or error.response.status_code not in _BUSY:
            raise
        time.sleep(pauses[0])
        return _listing(model, seconds, pauses[1:])
    return [sibling.rfilename for sibling in info.siblings or []]


def _cached(model: Model) -> list[Path]:
    """The model's files if the cache holds them all, or none. Needs no network."""
    with suppress(FileNotFoundError, ValueError):
        return weight_files(
            snapshot_download(
                model.source, revision=model.revision, local_files_only=True, allow_patterns=[]
            )
        )
    return []


def _download(model: Model) -> list[Path]:
    names = choose_weights(_listing(model, LISTING_SECONDS, RETRY_PAUSES), model.source)
    first = Path(hf_hub_download(model.source, names[0], revision=model.revision))
    if first.name.endswith(INDEX_SUFFIX):
        names = shard_names(first)
    commit = first.parent.name  # every shard from one commit, even if the branch moves meanwhile
    return [Path(hf_hub_download(model.source, name, revision=commit)) for name in names]


def _locate(model: Model) -> list[Path]:
    cached = _cached(model)
    if cached and cached[0].parent.name == model.revision and cached[0].suffix == ".safetensors":
        return cached
    try:
        return _download(model)
    except _FAILURES:
        if cached:
            return cached
        raise


def _verified_checksum(model: Model, file: Path) -> str:
    """The cache names a large file's content after its SHA-256. A damaged one is fetched again."""
    stored_as = file.readlink().name if file.is_symlink() else ""
    found = checksum(file)
    if found != stored_as and re.fullmatch("[0-9a-f]{64}", stored_as):
        with suppress(ValueError):  # how a forced download says that the Hub is out of reach
            hf_hub_download(model.source, file.name, revision=file.parent.name, force_download=True)
        found = checksum(file)
        if found != stored_as:
            raise UnreachableError(model, f"{file.name} is damaged: its SHA-256 is not the Hub's")
    return found


def fetch(model: Model) -> Snapshot:
    """The model's checked files. A pinned revision in the cache needs no network."""
    try:
        files = _locate(model)
        checksums = {file: _verified_checksum(model, file) for file in files}
    except _FAILURES as error:
        # An error number means a fault of this machine, such as a full disk.
        if isinstance(error, UnreachableError) or getattr(error, "errno", None):
            raise
        raise UnreachableError(model, _reason(error)) from error
    return Snapshot(files[0].parent.name, checksums)


def within_reach(model: Model) -> bool:
    """Whether another `fetch` has a chance, found with one quick request."""
    with suppress(*_FAILURES):
        return bool(_cached(model) or _listing(model, PROBE_SECONDS))
    return False

"""Weights from the Hugging Face Hub, through its client's cache.

The client resumes a cut download, checks its length, and renames it only when it is whole. It
does not check the content, and its time limits can be hours long. Both are seen to here.
"""

import errno
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import responses
from pathlib import Path

from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    model_info,
    snapshot_download,
)
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from stablenets.checkpoints.folders import (
    INDEX_SUFFIX,
    checksum,
    choose_weights,
    is_side_file,
    shard_names,
    weight_files,
)
from stablenets.checkpoints.models import Model

LISTING_SECONDS = 10.0
PROBE_SECONDS = 2.0
RETRY_PAUSES = (1.0, 3.0)  # seconds, after the Hub says that it is busy

_BUSY = (408, 429, 500, 502, 503, 504)
_FIRST_CHOICE = re.compile(r"model(\.safetensors)?(-\d+-of-\d+)?\.safetensors")
_FULL_DISK = re.compile(r"no space left|StorageFull|quota exceeded|not enough space", re.IGNORECASE)
# By the name of an error's class, since each version of the client has another HTTP library.
_REASONS = {
    "OfflineModeIsEnabled": "HF_HUB_OFFLINE is set and the model is not in the cache",
    "GatedRepoError": "the model is gated: accept its terms on the Hub and run `hf auth login`",
    "RepositoryNotFoundError": "the Hub has no such public model, and no such path exists",
    "RevisionNotFoundError": "the Hub has no such revision of the model",
    "Timeout": "the Hub did not answer in time",
    "ProxyError": "the proxy refused the connection to the Hub",
    "Connect": "no connection to the Hub could be made",
    "JSONDecodeError": "something other than the Hub answered, such as a proxy's login page",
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
        if kind in type(error).__name__:
            return reason
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        return f"the Hub answered {status} {responses.get(status, '')}".strip()
    return f"the download failed ({type(error).__name__})"


@contextmanager
def _asking(model: Model) -> Iterator[None]:
    """Around calls of the client: any failure but one of this machine makes the model missing."""
    try:
        yield
    except Exception as error:
        if _FULL_DISK.search(str(error)):  # the Xet backend says so in words only
            raise OSError(errno.ENOSPC, f"No space left for {model.source} in the cache") from error
        if isinstance(getattr(error, "errno", None), int):
            raise
        raise UnreachableError(model, _reason(error)) from error


def _listing(model: Model, seconds: float, pauses: tuple[float, ...] = ()) -> list[str]:
    try:
        info = model_info(model.source, revision=model.revision, timeout=seconds)
    except HfHubHTTPError as error:
        if not pauses or error.response.status_code not in _BUSY:
            raise
        time.sleep(pauses[0])
        return _listing(model, seconds, pauses[1:])
    return [sibling.rfilename for sibling in info.siblings or []]


def _choice_note(snapshot: Path) -> Path:
    """Where the files chosen from a commit's whole listing are noted."""
    return snapshot.parents[1] / f"stablenets-{snapshot.name}.json"


def _cached(model: Model) -> tuple[list[Path], bool]:
    """The model's files in the cache, and whether the Hub's listing would surely lead to them.

    Other programs share the cache, and may have fetched only some of a commit's files.
    """
    with suppress(FileNotFoundError, ValueError):
        snapshot = Path(
            snapshot_download(
                model.source, revision=model.revision, local_files_only=True, allow_patterns=[]
            )
        )
        if (note := _choice_note(snapshot)).is_file():
            files = [snapshot / name for name in json.loads(note.read_bytes())]
            return (files, True) if all(map(Path.is_file, files)) else ([], False)
        files = weight_files(snapshot)
        if not is_side_file(files[0].name):
            return files, bool(_FIRST_CHOICE.fullmatch(files[0].name))
    return [], False


def _download(model: Model) -> list[Path]:
    with _asking(model):
        listing = _listing(model, LISTING_SECONDS, RETRY_PAUSES)
    names = choose_weights(listing, model.source)
    with _asking(model):
        first = Path(hf_hub_download(model.source, names[0], revision=model.revision))
    if first.name.endswith(INDEX_SUFFIX):
        names = shard_names(first)
    commit = first.parent.name  # every shard from one commit, even if the branch moves meanwhile
    with _asking(model):
        files = [Path(hf_hub_download(model.source, name, revision=commit)) for name in names]
    with suppress(OSError):  # the cache may be read-only
        _choice_note(first.parent).write_text(json.dumps(names))
    return files


def _locate(model: Model) -> list[Path]:
    cached, sure = _cached(model)
    if sure and cached[0].parent.name == model.revision:
        return cached
    try:
        return _download(model)
    except UnreachableError:
        if cached:
            return cached
        raise


def _verified_checksum(model: Model, file: Path) -> str:
    """The cache names a large file's content after its SHA-256. A damaged one is fetched again."""
    stored_as = file.readlink().name if file.is_symlink() else ""
    found = checksum(file)
    if found != stored_as and re.fullmatch("[0-9a-f]{64}", stored_as):
        with suppress(UnreachableError), _asking(model):
            hf_hub_download(model.source, file.name, revision=file.parent.name, force_download=True)
        found = checksum(file)
        if found != stored_as:
            raise UnreachableError(model, f"{file.name} is damaged: its SHA-256 is not the Hub's")
    return found


def fetch(model: Model) -> Snapshot:
    """The model's checked files. A pinned revision in the cache needs no network."""
    files = _locate(model)
    return Snapshot(files[0].parent.name, {file: _verified_checksum(model, file) for file in files})


def within_reach(model: Model) -> bool:
    """Whether another `fetch` has a chance, found with two quick requests at most."""
    if _cached(model)[0]:
        return True
    with suppress(OSError), _asking(model):
        # A gated model lists its files to anyone, so one of them is asked for too.
        name = choose_weights(_listing(model, PROBE_SECONDS), model.source)[0]
        url = hf_hub_url(model.source, name, revision=model.revision)
        return bool(get_hf_file_metadata(url, timeout=PROBE_SECONDS).commit_hash)
    return False

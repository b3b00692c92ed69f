"""Which files hold a model's weights. Standard library only, because the Snakefile imports it."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

TORCH_SUFFIXES = (".bin", ".pt", ".pth", ".ckpt")
WEIGHT_SUFFIXES = (".safetensors", ".npz", ".npy", *TORCH_SUFFIXES)
INDEX_SUFFIX = ".index.json"

_USUAL_STEMS = ("model", "pytorch_model", "diffusion_pytorch_model")
_TRAINER_STEMS = ("training_args", "optimizer", "scheduler", "scaler", "rng_state")


def choose_weights(names: Iterable[str], place: str) -> list[str]:
    """Among the names in a folder or repository: one file, one index, or numbered shards."""
    listed = sorted(name for name in names if "/" not in name and not name.startswith("."))
    for suffix in WEIGHT_SUFFIXES:
        indexes = [name for name in listed if name.endswith(suffix + INDEX_SUFFIX)]
        files = [name for name in listed if name.endswith(suffix)]
        files = [name for name in files if not name.startswith(_TRAINER_STEMS)]
        usual = [name for name in files + indexes if name.split(suffix)[0] in _USUAL_STEMS]
        found = usual[:1] or indexes or files
        if found:
            return _one_model(found, place)
    kinds = ", ".join(WEIGHT_SUFFIXES)
    raise ValueError(f"{place} holds no weights: there is no file that ends in {kinds}")


def _one_model(names: list[str], place: str) -> list[str]:
    totals = {Path(name).stem.partition("-of-")[2] for name in names}
    total = totals.pop() if len(totals) == 1 else ""
    if total.isdecimal():
        if int(total) != len(names):
            raise ValueError(f"{place} holds {len(names)} of its {int(total)} shards")
    elif len(names) > 1:
        raise ValueError(f"{place} holds several models ({', '.join(names)}); name one file")
    return names


def shard_names(index: Path) -> list[str]:
    """The files that an index lists. They lie beside it."""
    try:
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        if not names or any(name != Path(name).name for name in names):
            raise ValueError("its shards must be files beside it")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{index} is not an index of shards: {error}") from None
    return names


def weight_files(source: str | Path) -> list[Path]:
    """The files with the tensors of a file, an index or a folder. All of them exist."""
    path = Path(source).expanduser()
    files = [path]
    if path.is_dir():
        names = choose_weights((entry.name for entry in path.iterdir()), str(path))
        files = [path / name for name in names]
    if files[0].name.endswith(INDEX_SUFFIX) and files[0].is_file():
        files = [files[0].with_name(name) for name in shard_names(files[0])]
    for file in files:
        if not file.is_file():
            raise FileNotFoundError(f"{file} does not exist")
    return files


def checksum(file: Path) -> str:
    """SHA-256, as the Hub shows it."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()

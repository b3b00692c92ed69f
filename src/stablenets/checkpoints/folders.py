"""Which files hold a model's weights. Standard library only, because the Snakefile imports it."""

import glob
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

TORCH_SUFFIXES = (".bin", ".pt", ".pth", ".ckpt", ".th", ".tar")
# In a folder, the earliest is taken for the model.
WEIGHT_SUFFIXES = (".safetensors", ".pt", ".pth", ".ckpt", ".th", ".npz", ".bin", ".tar", ".npy")
INDEX_SUFFIX = ".index.json"
USUAL_STEMS = ("model", "pytorch_model", "diffusion_pytorch_model")

_TRAINER_STEMS = ("training_args", "optimizer", "scheduler", "scaler", "rng_state")
_SHARD = re.compile(r"-\d+-of-(\d+)")
_OTHER_FORMATS = {
    ".onnx": "ONNX",
    ".gguf": "GGUF",
    ".h5": "Keras",
    ".keras": "Keras",
    ".msgpack": "Flax",
    ".tflite": "LiteRT",
    ".pb": "TensorFlow",
}


def natural_key(text: str) -> list[Any]:
    """A sort key that puts 2 before 10."""
    return [int(run) if odd % 2 else run for odd, run in enumerate(re.split(r"(\d+)", text))]


def no_weights(names: Iterable[str], complaint: str) -> ValueError:
    """The error for files of which none can be read, with the way out."""
    suffixes = {Path(name).suffix.lower() for name in names}
    if formats := sorted({_OTHER_FORMATS[one] for one in suffixes & set(_OTHER_FORMATS)}):
        return ValueError(
            f"{complaint}: the {' or '.join(formats)} format is not supported. Use the model that "
            "it was exported from, or load it yourself and give fit_model a dict of its arrays"
        )
    return ValueError(f"{complaint}: a file of weights ends in {', '.join(WEIGHT_SUFFIXES)}")


def is_side_file(name: str) -> bool:
    """Whether a file usually lies beside the model proper: an adapter, or a copy such as fp16."""
    first, _, rest = _stem(name).partition(".")
    return first.startswith("adapter") or (first in USUAL_STEMS and bool(rest))


def _stem(name: str) -> str:
    """What all the shards of a model, and their index, have in common."""
    stem = _SHARD.sub("", name.removesuffix(INDEX_SUFFIX))
    while stem.endswith(WEIGHT_SUFFIXES):
        stem = stem.rpartition(".")[0]
    return stem


def _preference(name: str) -> tuple[bool, bool, bool, int, bool]:
    suffix = Path(name.removesuffix(INDEX_SUFFIX)).suffix
    unusual, side = _stem(name) not in USUAL_STEMS, is_side_file(name)
    unindexed = not name.endswith(INDEX_SUFFIX)
    return unusual, suffix == ".npy", side, WEIGHT_SUFFIXES.index(suffix), unusual and unindexed


def choose_weights(names: Iterable[str], place: str) -> list[str]:
    """Among the names in a folder or repository: one file, one index, or numbered shards."""
    names = sorted(names)
    ranked = defaultdict(list)
    for name in names:
        hidden = "/" in name or name.startswith((".", *_TRAINER_STEMS))
        if not hidden and name.removesuffix(INDEX_SUFFIX).endswith(WEIGHT_SUFFIXES):
            ranked[_preference(name)].append(name)
    if not ranked:
        if inner := [name for name in names if "/" in name and name.endswith(".safetensors")]:
            raise ValueError(f"{place} has no weights at its top; download {inner[0]} and name it")
        raise no_weights(names, f"{place} holds no weights that can be read")
    best = ranked[min(ranked)]
    whole = [name for name in best if not _SHARD.search(name)]
    return _one_model(
        whole[:1] if whole and _stem(whole[0]) in USUAL_STEMS else whole or best, place
    )


def _one_model(names: list[str], place: str) -> list[str]:
    shard = _SHARD.search(names[0])
    if len(set(map(_stem, names))) > 1 or (len(names) > 1 and not shard):
        raise ValueError(
            f"{place} holds several models ({', '.join(names)}); name one file, or a pattern such "
            f"as {place}/*{Path(names[0]).suffix} if they are checkpoints of one run"
        )
    if shard and int(shard[1]) != len(names):
        raise ValueError(f"{place} holds {len(names)} of its {int(shard[1])} shards")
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


def _model_files(path: Path) -> list[Path]:
    """The files with the tensors of a file, an index or a folder. All of them exist."""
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


def is_pattern(source: str | Path) -> bool:
    """Whether a path is a glob pattern, which stands for the checkpoints of one run."""
    return bool(re.search(r"[*?[]", str(source))) and not Path(source).expanduser().exists()


def _matches(source: str | Path) -> list[Path]:
    pattern = str(Path(source).expanduser())
    if not is_pattern(source):
        return [Path(pattern)]
    paths = map(Path, sorted(glob.glob(pattern), key=natural_key))  # noqa: PTH207
    if found := [path for path in paths if path.is_dir() or path.suffix in WEIGHT_SUFFIXES]:
        return found
    raise FileNotFoundError(f"{source} matches no checkpoint")


def checkpoint_files(sources: Sequence[str | Path]) -> dict[Path, list[Path]]:
    """The files of each checkpoint that some paths or patterns name. Shards count as one."""
    found: dict[Path, list[Path]] = {}
    for path in dict.fromkeys(path for source in sources for path in _matches(source)):
        whole = path.with_name(_SHARD.sub("", path.name)) if path.is_file() else path
        found.setdefault(whole, []).extend(_model_files(path))
    return found


def weight_files(source: str | Path) -> list[Path]:
    """Every file that a local source's tensors are read from."""
    return [file for files in checkpoint_files([source]).values() for file in files]


def short_names(paths: Sequence[Path]) -> list[str]:
    """The paths without the folders that they all share."""
    parts = [path.absolute().parts for path in paths]
    shared = 0
    while parts and all(len(one) > shared + 1 and one[shared] == parts[0][shared] for one in parts):
        shared += 1
    return ["/".join(one[shared:]) for one in parts]


def checksum(file: Path) -> str:
    """SHA-256, as the Hub shows it."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()

"""PyTorch's own files, read without running any code that they hold."""

import argparse
import pickle
import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from stablenets.checkpoints.tensors import CHUNK_VALUES, Tensor, numpy_type

# Where a training checkpoint keeps the model, best guess first.
_MODEL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net", "network", "module")
_TRAINING_KEY = re.compile(r"optim|sched|scaler|rng|random_state|callbacks", re.IGNORECASE)

Keys = tuple[str, ...]


def _load(path: Path) -> Any:
    try:
        import torch
    except ImportError:
        raise ImportError(
            f"{path} is a PyTorch file, and reading it needs PyTorch: pip install torch"
        ) from None
    try:
        # Training scripts often save their options, a Namespace, which is only data.
        with torch.serialization.safe_globals([argparse.Namespace]):
            return torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # foreign bytes can make the unpickler raise anything
        refused = re.search(r"GLOBAL (\S+)", str(error))
        if refused and isinstance(error, pickle.UnpicklingError):
            raise ValueError(
                f"loading it would run {refused[1]}; save `model.state_dict()` alone"
            ) from error
        raise ValueError("it is cut short, or holds something other than saved tensors") from error


def _leaves(
    content: Any, keys: Keys = (), training: bool = False
) -> Iterator[tuple[Keys, Any, bool]]:
    """Every tensor, with the keys that lead to it and whether it belongs to the training loop."""
    import torch

    if isinstance(content, torch.Tensor):
        yield keys, content, training
    elif isinstance(content, Mapping | list | tuple):
        items = content.items() if isinstance(content, Mapping) else enumerate(content)
        optimiser = isinstance(content, Mapping) and "param_groups" in content
        for key, value in items:
            named = "." not in str(key) and bool(_TRAINING_KEY.search(str(key)))
            yield from _leaves(value, (*keys, str(key)), training or optimiser or named)


def _model_keys(found: list[Keys]) -> Keys:
    """The keys that lead to the state dict, or none if no usual key holds tensors."""
    for key in _MODEL_KEYS:
        inside = [keys[1:] for keys in found if len(keys) > 1 and keys[0] == key]
        if inside:
            return (key, *_model_keys(inside))
    return ()


def _chunks(tensor: Any, dtype: str) -> Iterator[NDArray[Any]]:
    import torch

    dense = tensor.detach().to_dense()
    # In the order of storage, so that a transposed view needs no copy and equals its base.
    axes = sorted(range(dense.ndim), key=dense.stride, reverse=True)
    for piece in dense.permute(axes).reshape(-1).split(CHUNK_VALUES):
        yield piece.contiguous().view(torch.uint8).numpy().view(numpy_type(dtype))


def read_pytorch(path: Path) -> list[Tensor]:
    """A tensor, a state dict, or a training checkpoint with state dicts inside."""
    leaves = list(_leaves(_load(path)))
    prefix = _model_keys([keys for keys, _, training in leaves if not training])
    tensors = []
    for keys, tensor, training in leaves:
        inside = keys[: len(prefix)] == prefix
        name = ".".join(keys[len(prefix) :] if inside else keys) or path.stem
        if tensor.is_meta:
            raise ValueError(f"{name} was saved without values, from the meta device")
        dtype = str(tensor.dtype).removeprefix("torch.")
        chunks = partial(_chunks, tensor, dtype)
        kind = None if inside and not training else "other"
        tensors.append(Tensor(name, tuple(tensor.shape), dtype, chunks, kind))
    return tensors

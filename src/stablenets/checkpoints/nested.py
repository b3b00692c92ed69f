"""The tensors in nested Python objects: state dicts, training checkpoints, modules and tables."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stablenets.checkpoints.pytorch import StandIn, module_state, torch_tensor
from stablenets.checkpoints.tensors import Checkpoint, array_tensor

# Where a training checkpoint keeps the model, best guess first.
_MODEL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net", "network", "module")
_TRAINING_KEY = re.compile(r"optim|sched|scaler|rng|random_state|callbacks", re.IGNORECASE)
_PACKED = "_packed_params._packed_params"  # a quantised layer's weight and bias

Keys = tuple[str, ...]
Child = tuple[Any, Any, str | None]  # a key, its value, and its kind if the container settles it


class _Leaf(NamedTuple):
    keys: Keys
    value: Any
    kind: str | None


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")  # if it is not loaded, nothing is of its making
    return torch is not None and isinstance(value, torch.Tensor)


def _saved_module(content: Any, prefix: str = "") -> Iterator[Child]:
    """The state dict of a module that was saved whole."""
    state = content.state if _is_saved_module(content) else {}
    for field, kind in (("_parameters", None), ("_buffers", "buffer")):
        yield from ((prefix + key, value, kind) for key, value in state.get(field, {}).items())
    for key, part in state.get("_modules", {}).items():
        yield from _saved_module(part, f"{prefix}{key}.")


def _is_saved_module(content: Any) -> bool:
    state = content.state if isinstance(content, StandIn) else None
    return isinstance(state, dict) and "_modules" in state


def _children(content: Any) -> Iterable[Child]:
    if hasattr(content, "named_buffers"):
        state, buffers = module_state(content)
        return [(key, value, "buffer" if key in buffers else None) for key, value in state.items()]
    if _is_saved_module(content):
        return _saved_module(content)
    if isinstance(content, StandIn):  # what its tensors are for is unknown, so they are only listed
        return [("arguments", content.arguments, "other"), ("state", content.state, "other")]
    if isinstance(content, Mapping):
        return [(key, value, None) for key, value in content.items()]
    listed = content if isinstance(content, list | tuple) else ()
    return [(place, value, None) for place, value in enumerate(listed)]


def _leaves(
    content: Any, keys: Keys, kind: str | None, parents: tuple[int, ...]
) -> Iterator[_Leaf]:
    """Every array, with the keys that lead to it. Those of the training loop have kind "other"."""
    if hasattr(content, "__array__") and not isinstance(content, np.generic):
        yield _Leaf(keys, content, kind)
    elif id(content) not in parents:
        optimiser = isinstance(content, Mapping) and "param_groups" in content
        for key, value, own_kind in _children(content):
            training = optimiser or ("." not in str(key) and _TRAINING_KEY.search(str(key)))
            inner = kind or ("other" if training else own_kind)
            if str(key).endswith(_PACKED) and isinstance(value, tuple):
                value = dict(zip(("weight", "bias"), value, strict=False))
                key = str(key).removesuffix(_PACKED).rstrip(".")
            yield from _leaves(value, (*keys, str(key)), inner, (*parents, id(content)))


def _model_keys(found: list[Keys]) -> Keys:
    """The keys that lead to the state dict, or none if no usual key holds tensors."""
    for key in _MODEL_KEYS:
        inside = [keys[1:] for keys in found if len(keys) > 1 and keys[0] == key]
        if inside:
            return (key, *_model_keys(inside))
    return ()


def _counters(content: Any) -> dict[str, int]:
    """The whole numbers at the top of a checkpoint, or in a mapping there such as `meta`."""
    if not isinstance(content, Mapping):
        return {}
    levels = [one for one in content.values() if isinstance(one, Mapping)] + [content]
    return {
        str(key): int(value)
        for level in levels
        for key, value in level.items()
        if isinstance(value, int | np.integer)
    }


def read_nested(content: Any, bare_name: str) -> Checkpoint:
    """An array, a module, a state dict, or a training checkpoint with state dicts inside."""
    leaves = list(_leaves(content, (), None, ()))
    prefix = _model_keys([leaf.keys for leaf in leaves if leaf.kind != "other"])
    tensors = []
    for keys, value, kind in leaves:
        inside = keys[: len(prefix)] == prefix
        name = ".".join(keys[len(prefix) :] if inside else keys) or bare_name
        kind = "weight" if not keys else kind if inside else "other"
        if _is_tensor(value):
            tensors.append(torch_tensor(name, value, kind))
        else:
            values = value.compressed() if np.ma.is_masked(value) else np.asarray(value)
            tensors.append(array_tensor(name, values, kind))
    return Checkpoint(tensors, _counters(content))


def read_columns(table: pd.DataFrame) -> Checkpoint:
    """Each column, without its empty cells."""
    tensors = []
    for name, cells in table.items():
        column = cells.dropna().infer_objects()
        numeric = pd.api.types.is_any_real_numeric_dtype(column)
        tensors.append(
            array_tensor(str(name), column.to_numpy(float if numeric else object), "column")
        )
    return Checkpoint(tensors)

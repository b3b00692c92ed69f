"""What can be said of a model's tensors without their values: kind, place, and why not to fit."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from stablenets.checkpoints.effective import effective_weights
from stablenets.checkpoints.kinds import kind_of, long_axes, name_parts, roles_of
from stablenets.checkpoints.ordering import forward_order, matches
from stablenets.checkpoints.tensors import FLOAT8_TYPES, FLOAT_TYPES, INTEGER_TYPES, Tensor

Row = dict[str, Any]

_PACKED_NAMES = ("qweight", "weight_packed")


def _is_loose(tensor: Tensor) -> bool:
    """Whether a tensor stands alone, and is no part of a module."""
    parts = name_parts(tensor.name)
    return tensor.kind in ("weight", "column") or (
        len(parts) == 1 and parts[0] not in ("weight", "bias", *_PACKED_NAMES)
    )


def _unfit_type(tensor: Tensor) -> str | None:
    if tensor.dtype in FLOAT_TYPES or tensor.note:  # a note tells how it was computed
        return None
    if tensor.dtype not in (*INTEGER_TYPES, *FLOAT8_TYPES):
        return "not real numbers" if tensor.kind == "column" else f"{tensor.dtype} is not fitted"
    if _is_loose(tensor) or tensor.dtype in ("int8", *FLOAT8_TYPES):
        return None
    return f"{tensor.dtype} in a model holds indices or packed codes; dequantise the model first"


def _reason_to_skip(tensor: Tensor, kind: str, selection: Sequence[str]) -> Row:
    if kind == "other":
        return {"status": "not a parameter", "note": "outside the checkpoint's state dict"}
    if kind == "buffer":
        return {"status": "not a parameter", "note": "a running statistic, mask or index"}
    if selection and not any(matches(tensor.name, pattern) for pattern in selection):
        return {"status": "not selected", "note": "matches no pattern in `tensors`"}
    if note := _unfit_type(tensor):
        return {"status": "unsupported type", "note": note}
    return {} if tensor.size else {"status": "empty", "note": "holds no values"}


def _note(tensor: Tensor) -> str | None:
    if tensor.note or _is_loose(tensor):
        return tensor.note
    if tensor.dtype in ("int8", *FLOAT8_TYPES):
        return "the stored codes: no scales were found"
    return "before its parametrization" if ".parametrizations." in f".{tensor.name}" else None


def describe(
    stored: Sequence[Tensor], selection: Sequence[str], order: Sequence[str]
) -> list[tuple[Tensor, Row]]:
    """The tensors in forward order, each with its row so far. Those to fit have no status yet."""
    for name, copies in Counter(tensor.name for tensor in stored).items():
        if copies > 1:
            raise ValueError(f"the tensor {name!r} occurs {copies} times")
    named = {tensor.name: tensor for tensor in effective_weights(stored)}
    model = {name: one.shape for name, one in named.items() if one.in_model}
    # Loose lists of numbers are data: their names tell nothing, and their order is the file's.
    data = all(_is_loose(named[name]) and long_axes(model[name]) <= 1 for name in model)
    bases = dict.fromkeys(model, "file") if data and not order else forward_order(model, order)
    kinds = {
        name: one.kind or ("weight" if data and one.shape else kind_of(name, one.shape))
        for name, one in named.items()
    }
    roles = {} if data else roles_of({n: model[n] for n in model if kinds[n] == "weight"})
    described, layer = [], 0
    for place, name in enumerate([*bases, *(name for name in named if name not in model)]):
        tensor = named[name]
        layer += kinds[name] == "weight"
        row = {
            "tensor": name,
            "kind": kinds[name],
            "role": roles.get(name),
            "order": place,
            "order_from": bases.get(name),
            "layer": layer if tensor.in_model else None,
            "shape": "x".join(map(str, tensor.shape)),
            "dtype": tensor.dtype,
            "n": tensor.size,
            "note": _note(tensor),
        }
        described.append((tensor, row | _reason_to_skip(tensor, kinds[name], selection)))
    return described

"""Finding one tensor that is stored under several names."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from stablenets.checkpoints.tensors import READABLE_TYPES, Tensor


def _glance(tensor: Tensor) -> tuple[str, int, bytes]:
    """Equal for equal tensors, and almost never for others."""
    readable = tensor.size and tensor.dtype in READABLE_TYPES
    return tensor.dtype, tensor.size, next(tensor.chunks())[:256].tobytes() if readable else b""


def _digest(tensor: Tensor) -> bytes:
    digest = hashlib.sha256()
    for chunk in tensor.chunks():
        digest.update(chunk.view(np.uint8).data)
    return digest.digest()


def _separate_biases(names: tuple[str, str], model: Mapping[str, Tensor]) -> bool:
    """The biases of two branches that are summed get equal gradients, and so stay equal.

    That happens in every ResNet. Their layers have different weights, unlike tied layers.
    """
    first, second = (model.get(name.removesuffix("bias") + "weight") for name in names)
    return first is not None and second is not None and _glance(first) != _glance(second)


def originals_of(tensors: Sequence[Tensor], model: Sequence[Tensor]) -> dict[str, str]:
    """For the name of each of `tensors`, which belong to `model`, the first name that it has."""
    named = {tensor.name: tensor for tensor in model}
    alike = defaultdict(list)
    for tensor in tensors:
        alike[_glance(tensor)].append(tensor)
    originals = {}
    for group in alike.values():
        first: dict[bytes, str] = {}
        for tensor in group:
            original = first.setdefault(_digest(tensor) if len(group) > 1 else b"", tensor.name)
            separate = original != tensor.name and _separate_biases((original, tensor.name), named)
            originals[tensor.name] = tensor.name if separate else original
    return originals

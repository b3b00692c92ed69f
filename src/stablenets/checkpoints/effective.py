"""The weight that a layer uses, where a checkpoint stores it in several pieces.

Pruning stores a mask, weight norm a direction and lengths, spectral norm two singular vectors, and
quantisation codes and scales. Each such set becomes one tensor, under the weight's own name.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stablenets.checkpoints.tensors import FLOAT8_TYPES, READABLE_TYPES, Tensor

Array = NDArray[Any]


def _computed(
    base: Tensor, change: Callable[[slice, Array], Array], note: str | None, dtype: str = "float32"
) -> Tensor:
    """`base` with `change(rows, values)` applied to each slab."""
    dtype = "float64" if base.dtype == "float64" else dtype

    def chunks() -> Iterator[Array]:
        for rows, slab in base.slabs():
            with np.errstate(all="ignore"):
                values = change(rows, slab.astype(dtype)).astype(dtype, copy=False)
            yield values.ravel()

    return replace(base, chunks=chunks, kind=None, transposed=False, note=note)


def _at(factor: Array, rows: slice) -> Array:
    """The part of an array that broadcasts against those rows."""
    return factor[rows] if len(factor) > 1 else factor


def _masked(weight: Tensor, mask: Tensor) -> Tensor | None:
    if mask.shape != weight.shape:
        return None

    def chunks() -> Iterator[Array]:
        slabs, kept = mask.slabs(), np.empty(0, bool)
        for _, slab in weight.slabs():
            while len(kept) < slab.size:
                kept = np.concatenate([kept, next(slabs)[1].ravel() != 0])
            yield np.where(kept[: slab.size], slab.ravel(), np.zeros(1, slab.dtype))
            kept = kept[slab.size :]

    return replace(weight, chunks=chunks, transposed=False)


def _weight_normed(direction: Tensor, lengths: Tensor) -> Tensor | None:
    shape = lengths.shape or (1,) * len(direction.shape)
    if len(shape) != len(direction.shape):
        return None
    if any(length not in (1, full) for length, full in zip(shape, direction.shape, strict=True)):
        return None
    axes = tuple(axis for axis, length in enumerate(shape) if length == 1)

    @cache
    def factors() -> Array:
        squares = np.zeros(shape)
        for rows, slab in direction.slabs():
            _at(squares, rows)[...] += np.square(slab.astype(float)).sum(axes, keepdims=True)
        return lengths.whole().astype(float).reshape(shape) / np.sqrt(squares)

    return _computed(direction, lambda rows, v: v * _at(factors(), rows), "weight norm: g·v/‖v‖")


def _spectrally_normed(weight: Tensor, left: Tensor, right: Tensor) -> Tensor | None:
    if left.size * right.size != weight.size or left.size not in weight.shape[:2]:
        return None

    @cache
    def norm() -> float:
        u, v = left.whole().astype(float), right.whole().astype(float)
        total = 0.0
        for rows, slab in weight.slabs():
            if len(u) == weight.shape[0]:
                total += np.einsum("ij,i,j", slab.reshape(len(slab), -1), u[rows], v)
            else:  # a transposed convolution has its outputs second
                taps = slab.reshape(len(slab), len(u), -1)
                total += np.einsum("ijk,j,ik", taps, u, v.reshape(weight.shape[0], -1)[rows])
        return total

    return _computed(weight, lambda rows, w: w / norm(), "divided by its spectral norm")


def _block_lengths(shape: Sequence[int], counts: Sequence[int]) -> list[int] | None:
    """Along each axis, how many weights share a scale. The last block may be cut short."""
    pairs = list(zip(shape, counts, strict=True))
    powers = [1 << (math.ceil(full / count) - 1).bit_length() for full, count in pairs]
    fits = [math.ceil(full / p) == count for (full, count), p in zip(pairs, powers, strict=True)]
    if all(fits) and len(set(powers)) == 1:
        return powers
    if not all(fit or full % count == 0 for fit, (full, count) in zip(fits, pairs, strict=True)):
        return None
    return [
        p if full % count else full // count for (full, count), p in zip(pairs, powers, strict=True)
    ]


def _spread(scales: Tensor, shape: tuple[int, ...]) -> Callable[[slice], Array] | None:
    """For some rows of a weight of that shape, the scale of each value."""
    counts = (*scales.shape, *[1] * len(shape))[: len(shape)]
    if math.prod(counts) != scales.size or not (blocks := _block_lengths(shape, counts)):
        return None
    table = cache(lambda: scales.whole().astype(np.float32).reshape(counts))

    def at(rows: slice) -> Array:
        part = table()[np.arange(rows.start, rows.stop) // blocks[0]]
        for axis in range(1, len(shape)):
            if counts[axis] > 1:
                part = part.take(np.arange(shape[axis]) // blocks[axis], axis)
        return part

    return at


def _dequantised(
    codes: Tensor, scales: Tensor, zero: Tensor | None = None, top: float = 1
) -> Tensor | None:
    """Unsigned codes without a zero point are left alone: they are two 4-bit codes to a byte."""
    if codes.dtype not in (*FLOAT8_TYPES, "int8", *["uint8"] * bool(zero)):
        return None
    scale_at = _spread(scales, codes.shape)
    zero_at = _spread(zero, codes.shape) if zero else lambda rows: np.zeros(1, np.float32)
    if not scale_at or not zero_at:
        return None
    note = f"{codes.dtype} codes times their scales"
    return _computed(codes, lambda rows, q: (q - zero_at(rows)) * (scale_at(rows) / top), note)


class _Storage(NamedTuple):
    """A way to store the weight `{m}{w}`, where `m` is its module's name with a final dot."""

    pieces: tuple[str, ...]
    combine: Callable[..., Tensor | None]  # None if the pieces do not fit together


_IN = "{m}parametrizations.{w}."
_STORAGES = (
    _Storage(("{m}{w}_orig", "{m}{w}_mask"), _masked),
    _Storage((_IN + "original", _IN + "0.mask"), _masked),
    _Storage(("{m}{w}_v", "{m}{w}_g"), _weight_normed),
    _Storage((_IN + "original1", _IN + "original0"), _weight_normed),
    _Storage(("{m}{w}_orig", "{m}{w}_u", "{m}{w}_v"), _spectrally_normed),
    _Storage((_IN + "original", _IN + "0._u", _IN + "0._v"), _spectrally_normed),
    _Storage(("{m}{w}", "{m}{w}_scale", "{m}{w}_zero_point"), _dequantised),
    _Storage(("{m}{w}", "{m}{w}_scale"), _dequantised),
    _Storage(("{m}{w}", "{m}{w}_scale_inv"), _dequantised),  # despite its name, a factor too
    _Storage(("{m}{w}", "{m}scale_{w}"), _dequantised),
    _Storage(("{m}{w}._data", "{m}{w}._scale"), _dequantised),
    _Storage(("{m}{w}", "{m}SCB"), lambda codes, maxima: _dequantised(codes, maxima, top=127)),
)


def _combined(tensors: Mapping[str, Tensor], storage: _Storage) -> dict[str, Tensor]:
    first = re.compile(storage.pieces[0].format(m=r"(?P<m>(.*\.)?)", w="(?P<w>[^.]+)"))
    weights, used = {}, set()
    for name in tensors:
        if found := first.fullmatch(name):
            names = [piece.format(**found.groupdict()) for piece in storage.pieces]
            pieces = [tensors[one] for one in names if one in tensors]
            readable = [one for one in pieces if one.size and one.dtype in READABLE_TYPES]
            own = found["m"] + found["w"]
            whole = len(readable) == len(names) and pieces[0].shape and pieces[0].in_model
            if (
                whole
                and (own == name or own not in tensors)
                and (weight := storage.combine(*pieces))
            ):
                weights[name] = replace(weight, name=own)
                used.update(names)
    kept = (weights.get(n, one) for n, one in tensors.items() if n in weights or n not in used)
    return {tensor.name: tensor for tensor in kept}


def effective_weights(tensors: Sequence[Tensor]) -> list[Tensor]:
    """The tensors, with the pieces of each weight replaced by the weight."""
    named = {tensor.name: tensor for tensor in tensors}
    for storage in _STORAGES:
        named = _combined(named, storage)
    return list(named.values())

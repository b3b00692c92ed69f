"""One row for every tensor of a model: its stable fit, or the reason why it has none."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tqdm import tqdm

from stablenets.checkpoints.kinds import kind_of
from stablenets.checkpoints.ordering import forward_order, matches
from stablenets.checkpoints.table import fits_table
from stablenets.checkpoints.tensors import FLOAT_TYPES, Tensor
from stablenets.checkpoints.ties import originals_of
from stablenets.numerics.arguments import Floats
from stablenets.numerics.threads import map_in_threads
from stablenets.stable.fitting.estimation import fit_summary
from stablenets.stable.fitting.goodness import assess
from stablenets.stable.summary import summarise

Row = dict[str, Any]


@dataclass(frozen=True)
class ModelFits:
    table: pd.DataFrame
    curves: dict[str, Any]  # Figure 3's arrays: one line for each fitted tensor in curves["order"]


def _describe(tensors: Sequence[Tensor], patterns: Sequence[str]) -> list[tuple[Tensor, Row]]:
    """The tensors in forward order, with the columns that need none of their values."""
    named = {tensor.name: tensor for tensor in tensors}
    bases = forward_order({one.name: one.shape for one in tensors if one.in_model}, patterns)
    ordered = [named[name] for name in bases] + [one for one in tensors if not one.in_model]
    described, layer = [], 0
    for order, tensor in enumerate(ordered):
        kind = tensor.kind or kind_of(tensor.name, tensor.shape)
        layer += kind == "weight"
        row = {
            "tensor": tensor.name,
            "kind": kind,
            "order": order,
            "order_from": bases.get(tensor.name),
            "layer": layer if tensor.in_model else None,
            "shape": "x".join(map(str, tensor.shape)),
            "dtype": tensor.dtype,
            "n": tensor.size,
        }
        described.append((tensor, row))
    return described


def _reason_to_skip(tensor: Tensor, kind: str, selection: Sequence[str]) -> Row | None:
    if kind == "other":
        return {"status": "not a parameter", "note": "outside the checkpoint's state dict"}
    if kind == "buffer":
        return {"status": "not a parameter", "note": "a running statistic, mask or index"}
    if selection and not any(matches(tensor.name, pattern) for pattern in selection):
        return {"status": "not selected", "note": "matches no pattern in `tensors`"}
    if tensor.dtype not in FLOAT_TYPES:
        return {
            "status": "unsupported type",
            "note": f"{tensor.dtype} is no float of 16 to 64 bits",
        }
    if tensor.size == 0:
        return {"status": "empty", "note": "holds no values"}
    return None


def _fit_tensor(tensor: Tensor) -> tuple[Row, dict[str, Floats]]:
    summary = summarise(tensor.chunks)
    fit = fit_summary(summary)
    row: Row = {"n": fit.n, "zeros": fit.zeros, "status": fit.status}
    if summary.nonfinite:
        row["note"] = f"{summary.nonfinite:,} of its values are NaN or infinite"
    if not math.isfinite(fit.alpha):
        return row, {}
    for name in ("alpha", "beta", "loc", "loc_s0", "scale"):
        row |= {name: getattr(fit, name), f"{name}_se": fit.stderr[name]}
    row["alpha_low"], row["alpha_high"] = fit.alpha_interval
    goodness = assess(summary, fit)
    return row | goodness.measures, goodness.curves


def fit_model(
    name: str,
    tensors: Sequence[Tensor],
    selection: Sequence[str] = (),
    order: Sequence[str] = (),
    threads: int | None = None,
) -> ModelFits:
    """Fit the parameters that match a pattern in `selection`, or all. `order` holds patterns."""
    rows, wanted = {}, []
    for tensor, row in _describe(tensors, order):
        reason = _reason_to_skip(tensor, row["kind"], selection)
        rows[tensor.name] = {"model": name, **row, **(reason or {})}
        if not reason:
            wanted.append(tensor)
    originals = originals_of(wanted, tensors)
    distinct = [tensor for tensor in wanted if originals[tensor.name] == tensor.name]
    distinct.sort(key=lambda tensor: -tensor.size)  # so that no thread is left with a large one

    with tqdm(desc=name, total=len(distinct), unit="tensor", disable=None, leave=False) as progress:

        def work(tensor: Tensor) -> tuple[str, tuple[Row, dict[str, Floats]]]:
            result = _fit_tensor(tensor)
            progress.update()
            return tensor.name, result

        results = dict(map_in_threads(work, distinct, threads))

    for key, original in originals.items():
        columns, fitted = results[original]
        # Two tensors of zeros are equal without being tied: each says why it has no fit.
        tied = fitted and key != original
        rows[key] |= {"status": "duplicate", "note": f"same as {original}"} if tied else columns
    curves = defaultdict(list)
    for key, (_, fitted) in results.items():
        for label, curve in {**fitted, "order": rows[key]["order"]}.items() if fitted else ():
            curves[label].append(curve)
    return ModelFits(fits_table(rows.values()), dict(curves))

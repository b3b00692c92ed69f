"""The fits of one tensor: to its values as they are, and without its row and column scales."""

import math
from dataclasses import asdict
from functools import partial

from stablenets.checkpoints.kinds import long_axes
from stablenets.checkpoints.rescaling import LONGEST_SIDE, Lines, Matrix
from stablenets.checkpoints.rows import Row
from stablenets.checkpoints.tensors import Tensor
from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.estimation import comparison_of, fit_summary
from stablenets.stable.fitting.uncertainty import NAMES
from stablenets.stable.summary import Chunks, summarise

Curves = dict[str, Floats]

FEWEST_FOR_A_SCALE = 6  # values in a line
FEWEST_FOR_SOUND = 32  # with fewer, rescaling itself can raise α by more than 0.05


def _pooled_fit(chunks: Chunks, pruned: bool) -> tuple[Row, Curves]:
    summary = summarise(chunks, pruned)
    fit = fit_summary(summary)
    row: Row = {"n": fit.n, "zeros": fit.zeros, "status": fit.status}
    if summary.nonfinite:
        row["note"] = f"{summary.nonfinite:,} of its values are NaN or infinite"
    if not math.isfinite(fit.alpha):
        return row, {}
    for name in NAMES:
        row |= {name: getattr(fit, name), f"{name}_se": fit.stderr[name]}
    row["alpha_low"], row["alpha_high"] = fit.alpha_interval
    comparison = comparison_of(fit)
    row |= asdict(comparison.goodness()) | {"hill_index": comparison.hill_index()}
    return row | {"sound": fit.sound and row["verdict"] != "poor"}, comparison.curves()


def _rescaled_fit(lines: Lines, pruned: bool) -> Row:
    shortest = min(lines.living_sides())
    if shortest < FEWEST_FOR_A_SCALE:
        return {"status_rescaled": "short lines"}
    fit = fit_summary(summarise(lines.rescaled, pruned))
    if not math.isfinite(fit.alpha):
        return {"status_rescaled": fit.status}
    comparison = comparison_of(fit)
    verdict, narrow = comparison.verdict(), shortest < FEWEST_FOR_SOUND
    return {
        "alpha_rescaled": fit.alpha,
        "alpha_rescaled_se": fit.stderr["alpha"],
        "status_rescaled": "short lines" if narrow else fit.status,
        "verdict_rescaled": verdict,
        "sound_rescaled": fit.sound and verdict != "poor" and not narrow,
        "best_law_rescaled": comparison.best_law(),
        "hill_index_rescaled": comparison.hill_index(),
    }


def fit_tensor(tensor: Tensor, kind: str, pruned: bool | None) -> tuple[Row, Curves]:
    """The tensor's columns of the table, and its curves in Figure 3 if it has a fit."""
    is_matrix = long_axes(tensor.shape) > 1
    # A plain list of numbers is data, in which no value is pruned or dead.
    of_a_layer = is_matrix or kind in ("bias", "norm", "embedding") or len(tensor.shape) > 2
    pruned = of_a_layer if pruned is None else pruned
    matrix = Matrix.of(tensor)
    if not of_a_layer or max(matrix.shape) > LONGEST_SIDE:
        return _pooled_fit(tensor.chunks, pruned)
    lines = Lines.of(matrix)
    rows, columns = lines.pooled_lines()
    dead = tensor.size - int(rows.sum()) * int(columns.sum())
    row, curves = _pooled_fit(
        partial(lines.values, rows, columns) if dead else tensor.chunks, pruned
    )
    row["dead"] = dead
    if is_matrix and row["status"] not in ("not finite", "constant"):
        row["dead_rows"], row["dead_columns"] = lines.dead_shares()
        row |= _rescaled_fit(lines, pruned)
    return row, curves

"""One row for every tensor of a model: its stable fit, or the reason why it has none."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import pandas as pd
from tqdm import tqdm

from stablenets.checkpoints.locating import locate
from stablenets.checkpoints.ordering import check_patterns
from stablenets.checkpoints.rows import Row, describe
from stablenets.checkpoints.table import STEP_COLUMNS, fits_table
from stablenets.checkpoints.tensor_fits import Curves, fit_tensor
from stablenets.checkpoints.tensors import Tensor
from stablenets.checkpoints.ties import originals_of
from stablenets.checkpoints.training_steps import training_steps
from stablenets.numerics.threads import map_in_threads

FIT_COST = 2_000_000  # a fit takes about as long as reading so many values
_PROGRESS = "{desc:.40} {percentage:3.0f}%|{bar:25}| {elapsed}<{remaining}"


def _interruptibly(
    work: Callable[[Tensor], Any], tensors: Sequence[Tensor], threads: int | None
) -> list[Any]:
    """`map_in_threads`, whose threads give up at their next chunk after Ctrl-C."""
    stopped = threading.Event()

    def watched(tensor: Tensor) -> Tensor:
        def chunks() -> Iterator[Any]:
            for chunk in tensor.chunks():
                if stopped.is_set():
                    raise CancelledError
                yield chunk

        return replace(tensor, chunks=chunks)

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(map_in_threads, work, list(map(watched, tensors)), threads).result()
        finally:
            stopped.set()


def _fit_rows(
    described: list[tuple[Tensor, Row]], label: str, pruned: bool | None, threads: int | None
) -> dict[str, list[Any]]:
    """Complete the rows, and return Figure 3's arrays: a line for each tensor in "order"."""
    rows = {tensor.name: row for tensor, row in described}
    wanted = [tensor for tensor, row in described if "status" not in row]
    originals = originals_of(wanted, [tensor for tensor, _ in described])
    distinct = [tensor for tensor in wanted if originals[tensor.name] == tensor.name]
    distinct.sort(key=lambda tensor: -tensor.size)  # so that no thread is left with a large one
    total = sum(tensor.size + FIT_COST for tensor in distinct)
    with tqdm(desc=label, total=total, bar_format=_PROGRESS, disable=None, leave=False) as progress:

        def work(tensor: Tensor) -> tuple[str, tuple[Row, Curves]]:
            result = fit_tensor(tensor, rows[tensor.name]["kind"], pruned)
            progress.update(tensor.size + FIT_COST)
            return tensor.name, result

        results = dict(_interruptibly(work, distinct, threads))

    for name, original in originals.items():
        columns, fitted = results[original]
        # Two tensors of zeros are equal without being tied: each says why it has no fit.
        tied = fitted and name != original
        rows[name] |= {"status": "duplicate", "note": f"same as {original}"} if tied else columns
    curves = defaultdict(list)
    for name, (_, fitted) in results.items():
        for key, curve in {**fitted, "order": rows[name]["order"]}.items() if fitted else ():
            curves[key].append(curve)
    return dict(curves)


def _patterns(name: str, patterns: str | Sequence[str]) -> list[str]:
    listed = [patterns] if isinstance(patterns, str) else list(patterns)
    if not all(isinstance(pattern, str) for pattern in listed):
        raise ValueError(f"{name} must be glob patterns, not {patterns!r}")
    return listed


def fit_model(
    source: Any,
    *,
    name: str | None = None,
    revision: str | None = None,
    tensors: str | Sequence[str] = (),
    tensor_order: str | Sequence[str] = (),
    pruned: bool | None = None,
    strict: bool = True,
    threads: int | None = None,
    return_curves: bool = False,
) -> Any:
    """Fit the stable law to every tensor of a model, as it is and without row and column scales.

    Args:
        source: A checkpoint file or folder, a name on huggingface.co, a mapping of arrays or
            tensors, a `torch.nn.Module`, or a DataFrame, whose columns are fitted. A list of these
            but hub names, or a pattern such as "run/*.pt", gives the checkpoints of one run.
        name: What the `model` column says. By default it is taken from the source.
        revision: A branch, tag or commit of a model on the hub.
        tensors: Glob patterns. If there are any, only the tensors that match one are fitted.
        tensor_order: Glob patterns in forward order. By default the order is inferred.
        pruned: Whether exact zeros mark removed weights. By default they do in a layer's tensors,
            and are data in a column or a plain one-dimensional array.
        strict: Whether a pattern that matches no tensor is an error.
        threads: How many tensors to fit at once; by default one for each core.
        return_curves: Whether to return the arrays that Figure 3 draws as well.

    Returns:
        A DataFrame with one row for each tensor, in forward order, and the columns of
        weight_fits.csv. A run has those rows for each checkpoint, in the order of training, and
        the columns `checkpoint`, `step` and `step_from` besides. With `return_curves`, a pair of
        that table and a dict of the last checkpoint's curves.

    >>> import numpy as np
    >>> from stablenets import fit_model, stable
    >>> row_scales = np.geomspace(0.2, 5, 256)[:, None]
    >>> table = fit_model({"fc.weight": row_scales * stable.rvs(1.8, size=(256, 256), rng=0)})
    >>> table[["tensor", "alpha", "alpha_rescaled"]].round(1)
          tensor  alpha  alpha_rescaled
    0  fc.weight    1.1             1.8
    """
    selection, order = _patterns("tensors", tensors), _patterns("tensor_order", tensor_order)
    located = locate(source, revision)
    name = name or located.name
    labels, fits, counters, known = list(located.readers), [], [], set[str]()
    for place, read in enumerate(located.readers.values()):
        checkpoint = read()
        described = describe(checkpoint.tensors, selection, order)
        names = [tensor.name for tensor, _ in described]
        if not names:
            raise ValueError(f"{name} holds no arrays or tensors")
        if known and known.isdisjoint(names) and len(names) > 1:
            raise ValueError(
                f"{labels[place]} and {labels[0]} share no tensor: they are not one run"
            )
        known.update(names)
        if strict:
            check_patterns("tensors", selection, names)
            check_patterns("tensor_order", order, names)
        label = f"{place + 1} of {len(labels)}: {labels[place]}" if located.is_run else name
        curves = _fit_rows(described, f"Fitting {label}", pruned, threads)
        table = fits_table({"model": name, **row} for _, row in described)
        fits.append((table, curves if return_curves else {}))
        counters.append(checkpoint.counters)
        del checkpoint, described  # before the next one is loaded
    if located.is_run:
        steps, basis = training_steps(labels, counters)
        for (table, _), *cells in zip(fits, labels, steps, strict=True):
            for place, column in enumerate(zip(STEP_COLUMNS, (*cells, basis), strict=True), 1):
                table.insert(place, *column)
        fits = [fits[place] for place in sorted(range(len(fits)), key=steps.__getitem__)]
    table = pd.concat([table for table, _ in fits], ignore_index=True)
    return (table, fits[-1][1]) if return_curves else table

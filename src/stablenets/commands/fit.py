"""Fit the stable law to every tensor of a model, or to one .npy array."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMATS = {
    "tensor": "{}",
    "kind": "{}",
    "n": "{:,}",
    "zeros": "{:,}",
    "alpha": "{:.4f}",
    "alpha_se": "{:.2g}",
    "beta": "{:.3f}",
    "loc": "{:.3g}",
    "scale": "{:.3g}",
    "ks_stable": "{:.4f}",
    "verdict": "{}",
    "best_law": "{}",
    "status": "{}",
    "note": "{}",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", help="a hub name, a checkpoint file or folder, or an .npy file")
    parser.add_argument("--revision", help="a branch, tag or commit of a hub model")
    parser.add_argument("--csv", "-o", type=Path, metavar="FILE", help="write every column here")
    for option, meaning in (
        ("--tensors", "fit only the tensors that match one of these glob patterns"),
        ("--tensor-order", "glob patterns in forward order"),
    ):
        parser.add_argument(
            option, nargs="+", action="extend", default=[], metavar="PATTERN", help=meaning
        )


def _as_text(table: "pd.DataFrame") -> str:
    columns = []
    for name, form in _FORMATS.items():
        values = zip(table[name].tolist(), table[name].notna(), strict=True)
        cells = [form.format(value) if present else "" for value, present in values]
        # A tensor's name must not steer the terminal.
        cells = [name, *(cell if cell.isprintable() else ascii(cell) for cell in cells)]
        pad = str.ljust if form == "{}" else str.rjust
        if any(cells[1:]):
            width = max(map(len, cells))
            columns.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def run(arguments: Namespace) -> None:
    gc.set_threshold(100_000)  # collections while Numba loads would take a tenth of the time
    from stablenets.checkpoints.folders import weight_files
    from stablenets.checkpoints.models import parse_model
    from stablenets.checkpoints.ordering import check_patterns
    from stablenets.checkpoints.reading import read_tensors

    model = parse_model({"source": arguments.source, "revision": arguments.revision})
    if arguments.csv and not arguments.csv.parent.is_dir():
        raise FileNotFoundError(f"--csv: the folder {arguments.csv.parent} does not exist")
    if model.local:
        files = weight_files(model.source)
    else:
        from stablenets.checkpoints.hub import fetch

        files = list(fetch(model).checksums)
    if arguments.csv and arguments.csv.resolve() in map(Path.resolve, files):
        raise ValueError(f"--csv would overwrite the model's file {arguments.csv}")
    tensors = read_tensors(files)
    names = [tensor.name for tensor in tensors]
    check_patterns("--tensors", arguments.tensors, names)
    check_patterns("--tensor-order", arguments.tensor_order, names)

    from stablenets.checkpoints.fits import fit_model
    from stablenets.runs.tables import write_table

    table = fit_model(model.name, tensors, arguments.tensors, arguments.tensor_order).table
    if arguments.csv:
        write_table(arguments.csv, table)
    print(_as_text(table))
    gc.freeze()  # and so would the one at exit

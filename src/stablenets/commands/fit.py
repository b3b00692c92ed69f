"""Fit the stable law to every tensor of a model, or to the columns of a table."""

import gc
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
FIGURE_SUFFIXES = (".pdf", ".png", ".svg")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="+",
        help="a hub name, a checkpoint file or folder, several checkpoints of one run, "
        "an .npy or .npz file, or a table (CSV, TSV or xlsx)",
    )
    parser.add_argument("--revision", help="a branch, tag or commit of a hub model")
    parser.add_argument("--csv", "-o", type=Path, metavar="FILE", help="write every column here")
    parser.add_argument(
        "--figure",
        type=Path,
        metavar="FILE",
        help="draw alpha against the layer, or against the training step (PDF, PNG or SVG)",
    )
    for option, meaning in (
        ("--tensors", "fit only the tensors or columns that match one of these glob patterns"),
        ("--tensor-order", "glob patterns in forward order"),
    ):
        parser.add_argument(
            option, nargs="+", action="extend", default=[], metavar="PATTERN", help=meaning
        )
    parser.add_argument(
        "--pruned",
        action=BooleanOptionalAction,
        help="whether exact zeros are removed weights or data; by default they are data in a "
        "table or a one-dimensional array only",
    )


def _check_outputs(arguments: Namespace) -> None:
    from stablenets.checkpoints.folders import WEIGHT_SUFFIXES

    for option, path in (("--csv", arguments.csv), ("--figure", arguments.figure)):
        if not path:
            continue
        if not path.parent.is_dir():
            raise FileNotFoundError(f"{option}: the folder {path.parent} does not exist")
        if path.is_dir():
            raise ValueError(f"{option}: {path} is a folder")
        # `-o run/*.pt` would otherwise take the first checkpoint for the output.
        is_source = path.resolve() in (Path(source).resolve() for source in arguments.source)
        if is_source or (path.exists() and path.suffix.lower() in WEIGHT_SUFFIXES):
            raise ValueError(f"{option} would overwrite {path}")
    if arguments.figure and arguments.figure.suffix.lower() not in FIGURE_SUFFIXES:
        raise ValueError(f"--figure must end in {', '.join(FIGURE_SUFFIXES)}")


def _source(words: list[str]) -> tuple[Any, str | None]:
    """What `fit_model` is given, and its name if that cannot tell it."""
    tables = [word for word in words if word.lower().endswith(TABLE_SUFFIXES)]
    if tables and len(words) > 1:
        raise ValueError(f"{tables[0]} is a table, and tables are fitted one at a time")
    if tables:
        from stablenets.runs.user_tables import read_user_table

        return read_user_table(Path(tables[0]).expanduser()), tables[0]
    return words[0] if len(words) == 1 else words, None


def _draw(path: Path, table: "pd.DataFrame") -> None:
    from stablenets.plots.alphas import draw_alpha_by_depth, draw_alpha_by_step
    from stablenets.plots.style import figure_style
    from stablenets.runs.figures import write_figure

    with figure_style():
        write_figure(path, (draw_alpha_by_step if "step" in table else draw_alpha_by_depth)(table))


def run(arguments: Namespace) -> None:
    _check_outputs(arguments)
    gc.set_threshold(100_000)  # collections while Numba loads would take a tenth of the time
    source, name = _source(arguments.source)

    from stablenets.checkpoints.fits import fit_model
    from stablenets.commands.fit_text import fit_text
    from stablenets.runs.tables import write_table

    options = {
        key: getattr(arguments, key) for key in ("revision", "tensors", "tensor_order", "pruned")
    }
    table = fit_model(source, name=name, **options)
    if arguments.csv:
        write_table(arguments.csv, table)
    if arguments.figure:
        _draw(arguments.figure, table)
    print(fit_text(table, saved=bool(arguments.csv)))
    if "step" in table and not arguments.figure:
        print("--figure FILE draws alpha against the step.")
    gc.freeze()  # and so would the one at exit

"""What `stablenets fit` prints: a table that fits the terminal, and a summary."""

import textwrap
from collections.abc import Iterator, Mapping

import pandas as pd

from stablenets.checkpoints.trends import alpha_trends

WIDTH = 100

_UNLISTED = ("not a parameter", "not selected")
_FIT = {"n": "{:,}", "alpha": "{:.4f}", "s.e.": "{:.2g}"}
_OF_A_MODEL = {"tensor": "{}", "kind": "{}", **_FIT, "rescaled": "{:>}", "fit": "{}"}
_OF_DATA = {"name": "{}", **_FIT, "beta": "{:.3f}", "loc": "{:.4g}", "scale": "{:.3g}"}
_OF_DATA |= {"best law": "{}", "fit": "{}"}
_OF_A_RUN = {"checkpoint": "{}", "step": "{:,}", "weights": "{:,}", "median alpha": "{:.3f}"}
_OF_A_RUN |= {"least": "{:.3f}", "median rescaled": "{:.3f}", "least rescaled": "{:.3f}"}
_STEPS = {
    "step": "",
    "epoch": "The steps are epochs.",
    "name": "The steps are the numbers in the checkpoints' names.",
    "position": "The order is a guess: not every checkpoint has a step, inside or in its name.",
}


def _harmless(text: str) -> str:
    """A name must not steer the terminal."""
    return text if text.isprintable() else ascii(text)


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width // 6]}~{text[width // 6 + 1 - width :]}"


def _aligned(table: pd.DataFrame, formats: Mapping[str, str]) -> Iterator[str]:
    """Empty columns are left out, and the first is shortened to fit."""
    columns: list[list[str]] = []
    for name, form in formats.items():
        cells = [
            "" if pd.isna(cell) else _harmless(form.format(cell)) for cell in table[name].tolist()
        ]
        if any(cells) or not columns:
            pad, width = str.ljust if form == "{}" else str.rjust, max(map(len, [name, *cells]))
            columns.append([pad(cell, width) for cell in (name, *cells)])
    room = min(len(columns[0][0]), WIDTH - sum(len(column[0]) + 2 for column in columns[1:]))
    columns[0] = [_shortened(cell.rstrip(), room).ljust(room) for cell in columns[0]]
    return ("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _tensor_lines(table: pd.DataFrame) -> Iterator[str]:
    rows = table[~table["status"].isin(_UNLISTED)]
    judged = rows["sound"] | (rows["verdict"] == "poor")
    marks = rows["sound_rescaled"].map({True: " ", False: "?"})
    rescaled = rows["alpha_rescaled"].map("{:.3f}".format).astype(object) + marks.astype(object)
    shown = {
        "name": rows["tensor"],
        "s.e.": rows["alpha_se"],
        "best law": rows["best_law"],
        "rescaled": rescaled.where(rows["alpha_rescaled"].notna()),
        "fit": rows["status"].where(~judged, rows["verdict"]),
    }
    is_model = rows["role"].notna().any() or not set(rows["kind"]) <= {"weight", "column"}
    return _aligned(rows.assign(**shown), _OF_A_MODEL if is_model else _OF_DATA)


def _run_lines(table: pd.DataFrame) -> Iterator[str]:
    weights = table.assign(**table[["alpha", "alpha_rescaled"]].where(table["kind"] == "weight"))
    columns = {"weights": ("alpha", "count")}
    columns |= {"median alpha": ("alpha", "median"), "least": ("alpha", "min")}
    for word, measure in (("median", "median"), ("least", "min")):
        columns[f"{word} rescaled"] = ("alpha_rescaled", measure)
    steps = weights.groupby(["checkpoint", "step"], sort=False).agg(**columns)
    return _aligned(steps.reset_index(), _OF_A_RUN)


def _summary(table: pd.DataFrame) -> Iterator[str]:
    """Of one checkpoint."""
    counts = (
        f"{table['alpha'].count():,} of {len(table):,} fitted, {table['sound'].sum():,} soundly"
    )
    unlisted = table["status"].value_counts().reindex(_UNLISTED).dropna()
    left_out = "".join(f"; {count:,.0f} {status}" for status, count in unlisted.items())
    yield f"{table['model'].iloc[0]}: {counts}{left_out}."
    for note, count in (
        table.loc[table["status"] == "unsupported type", "note"].value_counts().items()
    ):
        yield f"{count:,} not fitted: {note}."
    trends = alpha_trends(table).query(
        "kind == 'weight' and fits == 'all' and tensors_rescaled > 0"
    )
    for trend in trends.to_dict("records"):
        for label, end in (("as they are", ""), ("without row and column scales", "_rescaled")):
            text = f"Median alpha of the weights {label}: {trend[f'median_alpha{end}']:.2f}"
            first, last = trend[f"first_third{end}"], trend[f"last_third{end}"]
            yield text + (
                "." if pd.isna(first) else f" (first third {first:.2f}, last {last:.2f})."
            )
    if (table["order_from"] == "guess")[table["kind"] == "weight"].any():
        yield "The order of the layers is a guess from their names; --tensor-order sets it."


def fit_text(table: pd.DataFrame, saved: bool) -> str:
    """`saved` tells whether the whole table went to a file."""
    if "step" in table:
        last = table[table["checkpoint"] == table["checkpoint"].iloc[-1]]
        lines = _run_lines(table)
        summary = [
            *_summary(last.assign(model=last["checkpoint"])),
            _STEPS[last["step_from"].iloc[0]],
        ]
    else:
        lines, summary = _tensor_lines(table), list(_summary(table))
        if (table["alpha_rescaled"].notna() & ~table["sound_rescaled"]).any():
            summary.append("A question mark follows a doubtful rescaled fit.")
    if not saved:
        summary.append("--csv FILE writes every row and column.")
    wrapped = [line for text in summary for line in textwrap.wrap(_harmless(text), WIDTH)]
    return "\n".join([*lines, "", *wrapped])

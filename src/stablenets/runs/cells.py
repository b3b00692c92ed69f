"""The numbers in the cells of a user's table, whichever decimal mark it uses."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stablenets.numerics.arguments import Floats

_MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "<na>", "?", "-", "–"}
_SPELLING = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "’": " ", "'": " "})
_OTHER_MARK = {".": ",", ",": "."}
# For each decimal mark: a number whose thousands may be set apart by the other mark or a space.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{other} ]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}


def _is_missing(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lower() in _MISSING


def _readings(cell: Any) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    if not isinstance(cell, str):
        return dict.fromkeys(_NUMBER, float(cell)) if isinstance(cell, int | float) else {}
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return dict.fromkeys(_NUMBER, float(cell))
    text = cell.translate(_SPELLING)
    return {
        mark: float(text.replace(" ", "").replace(_OTHER_MARK[mark], "").replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }


def is_number(cell: Any) -> bool:
    return bool(_readings(cell))


def is_text(cell: Any) -> bool:
    """Whether the cell is neither a number nor a mark for a missing one."""
    return not _is_missing(cell) and not is_number(cell)


def read_numbers(rows: Mapping[int, Sequence[Any]], separator: str | None) -> Floats:
    """The value of each cell, or NaN. One decimal mark holds for the whole table."""
    readings: dict[Any, dict[str, float]] = {}
    evidence: dict[str, str] = {}  # the first cell that allows only one mark, or either
    for number, row in rows.items():
        for cell in row:
            if cell not in readings:
                readings[cell] = found = _readings(cell)
                if len(found) == 1 or len(set(found.values())) > 1:
                    evidence.setdefault("".join(found), f"row {number} has {cell}")
    if "." in evidence and "," in evidence:
        raise ValueError(f"{evidence['.']}, but {evidence[',']}; use one decimal mark")
    mark = "," if "," in evidence else "."
    if set(evidence) == {".,"}:
        # 1.234 is plain unless semicolons suggest decimal commas; 1,234 is plain only if they do.
        doubtful = (cell for cell, found in readings.items() if len(set(found.values())) > 1)
        marks = {"," if "," in cell else "." for cell in doubtful}
        mark = "," if separator == ";" else "."
        if marks != {mark}:
            raise ValueError(
                f"{evidence['.,']}, whose mark may set apart decimals or thousands. "
                "Save the table with commas between cells, decimal points and no thousands marks"
            )
    return np.array([[readings[cell].get(mark, math.nan) for cell in row] for row in rows.values()])


def column_values(name: str, cells: np.ndarray, numbers: Floats, rows: Sequence[int]) -> np.ndarray:
    """The column as numbers, or as text if it is mostly text."""
    gaps = np.flatnonzero(np.isnan(numbers)).tolist()
    texts = [place for place in gaps if not _is_missing(cells[place])]
    if not texts:
        return numbers
    if len(cells) - len(gaps) > len(texts):
        raise ValueError(
            f"row {rows[texts[0]]}, column {name}: {cells[texts[0]]!r} is not a number, "
            "although most of the column is"
        )
    return np.array([math.nan if _is_missing(cell) else str(cell) for cell in cells], dtype=object)

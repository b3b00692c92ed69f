"""Tables and arrays as people save them: CSV, TSV, xlsx, .npy and .npz."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from stablenets.runs.cells import column_values, is_number, is_text, read_numbers

Rows = dict[int, list[Any]]  # cells by row number, counted from 1 as a spreadsheet does

ARRAY_SUFFIXES = (".npy", ".npz")
_SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def read_user_table(path: str | Path) -> pd.DataFrame:
    """The table in a file, with float64 and text columns. Missing cells are NaN.

    The index holds each row's number in the file. Without a header the columns are named "1", "2"
    and so on. A file that can be read in two ways is a ValueError that names the row.
    """
    path = Path(path)
    try:
        if path.suffix.lower() in ARRAY_SUFFIXES:
            return _table_of_arrays(_arrays(path))
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _table(_sheet_rows(path), separator=None)
        return _table(*_text_rows(path))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8 or as .xlsx") from None
    except (ValueError, OSError, EOFError, BadZipFile, csv.Error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_user_array(path: str | Path) -> np.ndarray:
    """The one array in a NumPy file, or the cells of a table that holds only numbers."""
    if Path(path).suffix.lower() in ARRAY_SUFFIXES:
        try:
            arrays = _arrays(Path(path))
        except (ValueError, OSError, EOFError, BadZipFile) as error:
            raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        if len(arrays) != 1:
            raise ValueError(f"{path} must hold one array, but holds: {', '.join(arrays)}")
        return next(iter(arrays.values()))
    table = read_user_table(path)
    for name in table.select_dtypes(exclude="number"):
        cells = table[name].dropna()
        row = next((row for row, cell in cells.items() if is_text(cell)), cells.index[0])
        raise ValueError(f"{path}: row {row}, column {name}: {cells[row]!r} is not a number")
    for row, column in np.argwhere(table.isna().to_numpy())[:1]:
        raise ValueError(f"{path}: row {table.index[row]}, column {table.columns[column]} is empty")
    return table.to_numpy()


def _arrays(path: Path) -> dict[str, np.ndarray]:
    if path.suffix.lower() == ".npy":
        return {path.stem: np.lib.format.open_memmap(path, mode="r")}
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        return dict(archive)


def _table_of_arrays(arrays: dict[str, np.ndarray]) -> pd.DataFrame:
    """A vector is a column with its own name, and a matrix `x` is the columns x1, x2 and so on."""
    shapes = {name: array.shape for name, array in arrays.items()}
    if len({shape[:1] for shape in shapes.values()}) != 1 or any(
        len(shape) not in (1, 2) for shape in shapes.values()
    ):
        raise ValueError(f"a table needs vectors or matrices of one length, not {shapes}")
    parts = []
    for name, array in arrays.items():
        part = pd.DataFrame(array.astype(np.float64) if array.dtype.kind in "biuf" else array)
        stem = name if len(arrays) > 1 else ""
        names = [name] if array.ndim == 1 else [f"{stem}{place + 1}" for place in part]
        parts.append(part if array.dtype.names else part.set_axis(names, axis=1))
    table = pd.concat(parts, axis=1)
    return table.set_axis(table.index + 1)


def _sheet_rows(path: Path) -> Rows:
    options: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    sheets = pd.read_excel(path, sheet_name=None, engine="openpyxl", **options)
    filled = {name: sheet for name, sheet in sheets.items() if sheet.size}
    if len(filled) > 1:
        raise ValueError(f"several sheets hold data ({', '.join(filled)}); keep one")
    return _filled([row for sheet in filled.values() for row in sheet.to_numpy().tolist()])


def _filled(rows: Any) -> Rows:
    """The rows that are not blank, with their text stripped."""
    stripped = ([cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows)
    return {number: row for number, row in enumerate(stripped, 1) if row.count("") < len(row)}


def _text_rows(path: Path) -> tuple[Rows, str]:
    text = path.read_text(encoding="utf-8-sig")
    lines = [line for line in text.split("\n") if line.strip()][-200:]
    # A decimal comma may stand in any cell, so the rarer separators are tried first.
    candidates = "\t" if path.suffix.lower() == ".tsv" else "\t;,"
    for separator in candidates:
        widths = [len(row) for row in csv.reader(lines, delimiter=separator)]
        if 2 * sum(width > 1 for width in widths) >= len(widths):
            break
    else:
        if not any(map(is_text, lines[-1].split())):  # as np.savetxt writes it
            return _filled(line.split() for line in text.split("\n")), " "
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = _filled(reader)
    except csv.Error as error:
        raise ValueError(f"row {reader.line_num}: misplaced quotation mark ({error})") from None
    if separator == ",":
        _refuse_split_numbers(rows)
    return rows, separator


def _refuse_split_numbers(rows: Rows) -> None:
    """One column with decimal commas looks like two columns of whole numbers."""
    pairs = {number: row for number, row in rows.items() if len(row) > 1}
    if all(re.fullmatch(r"[-−+]?\d+,\d+([eE][-+]?\d+)?", ",".join(row)) for row in pairs.values()):
        for number, (whole, rest) in pairs.items():
            if len(pairs) < len(rows) or whole in ("-0", "−0") or re.match(r"0\d", rest):
                raise ValueError(
                    f"row {number}: {whole},{rest} may be one number with a decimal comma, or "
                    "two. Write decimal points, or give each column a name in a header"
                )


def _table(rows: Rows, separator: str | None) -> pd.DataFrame:
    names, rows = _split_header(rows)
    numbers = read_numbers(rows, separator)
    cells = np.array(list(rows.values()), dtype=object)
    index = pd.Index(list(rows), name="row")
    label = cells[-1, 0]
    if _SUMMARY_ROW.fullmatch(str(label)) and label not in cells[:-1, 0]:
        raise ValueError(f"row {index[-1]} ({label}) looks like a summary; remove it")
    columns = {}
    for place, name in enumerate(names):
        if name in columns:
            raise ValueError(f"two columns are named {name!r}")
        if name is not None:
            columns[name] = column_values(name, cells[:, place], numbers[:, place], index)
    return pd.DataFrame(columns, index=index)


def _split_header(rows: Rows) -> tuple[list[str | None], Rows]:
    """A name for each column, or None to leave it out, and the rows below the title and header."""
    # The data begin at the first row with a number or without text, or else below the first row.
    numbered = (
        n for n, row in rows.items() if any(map(is_number, row)) or not any(map(is_text, row))
    )
    start = next(numbered, None) or next(iter(list(rows)[1:]), None)
    if start is None:
        raise ValueError("it holds no data")
    above = {number: row for number, row in rows.items() if number < start}
    body = {number: row for number, row in rows.items() if number >= start}
    width = Counter(map(len, reversed(body.values()))).most_common(1)[0][0]
    for number, row in body.items():
        if len(row) != width:
            if any(cell != "" for cell in row[width:] + row[-1:] * (len(row) < width)):
                raise ValueError(f"row {number} has {len(row)} cells, but most rows have {width}")
            body[number] = (row + [""] * width)[:width]
    used = [place for place in range(width) if any(row[place] != "" for row in body.values())]
    header = _header_above(above, used) or _header_within(body, used)
    if header is None:
        numbering = {place: str(count) for count, place in enumerate(used, 1)}
        return [numbering.get(place) for place in range(width)], body
    names: list[str | None] = [str(cell).removeprefix("#").strip() or None for cell in header]
    # Only the first column may lack a name: there pandas and R put the labels of the rows.
    return (names + [None] * width)[:width], body


def _header_above(above: Rows, used: list[int]) -> list[Any] | None:
    """The row that names the columns. Others above the data are titles."""
    above = {n: row[1:] if row[0] == "#" else row for n, row in above.items()}
    named = {n: {p for p, cell in enumerate(row) if cell != ""} for n, row in above.items()}
    headers = [number for number in above if named[number] >= set(used[1:] or used)]
    if len(headers) > 1 and len(used) > 1 and headers[-2] + 1 == headers[-1]:
        raise ValueError(f"rows {headers[-2]} and {headers[-1]} both look like headers; keep one")
    if headers:
        return above[headers[-1]]
    for number in list(above)[-1:]:
        if len(named[number] & set(used)) > max(1, len(used) / 2):
            raise ValueError(f"row {number} looks like a header, but not every column has a name")
    return None


def _header_within(body: Rows, used: list[int]) -> list[Any] | None:
    """Take out a first row that numbers the columns, as pandas does beside its row labels."""
    first, *others = body
    cells = [str(body[first][place]) for place in used]
    counting = [str(count) for count in range(len(used))]
    if others and cells == ["", *counting[:-1]] and str(body[others[0]][used[0]]) == "0":
        return body.pop(first)
    below = (str(body[number][place]) for number in others for place in used)
    if others and cells == counting and all("." in cell for cell in below):
        raise ValueError(
            f"row {first} may be data or the numbers of the columns. Remove it or name the "
            "columns if it is a header, and write 0.0 for 0 if it is data"
        )
    return None

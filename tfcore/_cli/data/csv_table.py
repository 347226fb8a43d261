"""Finds the header and the data among a CSV file's rows."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tfcore import _dtypes
from tfcore._cli.common import Port, UserError, count_of, note
from tfcore._cli.data.arrays import row_width
from tfcore._cli.data.cells import is_comment, is_label, is_number
from tfcore._cli.data.csv_rows import Row
from tfcore._cli.data.text import TextOptions, find_name, loose_name

# How far down a header may stand.
_MOST_LEADING_ROWS = 50
_USUAL_HEADING = re.compile(
    r"(comment|content|data|input|label|message|name|query|review|sentence|string|text|title"
    r"|value|word)s?"
)
_ASK_FOR_HEADER = "Say whether the file has a header with --header yes or --header no."


class Table(NamedTuple):
    rows: list[Row]
    # For each input, its columns.
    columns: dict[str, list[int]]
    has_header: bool


def columns_named_for(port: Port, headings: list[str]) -> list[int]:
    """The column with the input's name, or those named NAME_0, NAME_1 and so on."""
    if same := find_name(port.name, headings):
        return same
    pattern = re.compile(re.escape(port.name) + r"[_ .\[]?(\d+)\]?", re.IGNORECASE)
    numbered = [
        (int(m[1]), i) for i, h in enumerate(headings) if (m := pattern.fullmatch(h.strip()))
    ]
    return [position for _, position in sorted(numbered)]


def table_by_names(rows: list[Row], ports: list[Port], path: Path) -> Table | None:
    """The data under a header that names inputs, or None if there is no such header."""
    best: tuple[int, dict[str, list[int]]] | None = None
    for position, row in enumerate(rows[:_MOST_LEADING_ROWS]):
        found = {port.name: columns_named_for(port, row.cells) for port in ports}
        found = {name: columns for name, columns in found.items() if columns}
        if found and (best is None or len(found) > len(best[1])):
            best = position, found
        if all(map(is_number, row.filled())):
            break
    if best is None:
        return None
    header, columns = rows[best[0]], best[1]
    for name, positions in columns.items():
        if len({loose_name(header.cells[i]) for i in positions}) < len(positions):
            raise UserError(f"{path}, line {header.line}: two columns are named for '{name}'.")
    body = [row for row in rows[best[0] + 1 :] if row.cells != header.cells]
    _check_widths(body, _width(header), path)
    return Table(body, columns, has_header=True)


def table_by_position(rows: list[Row], port: Port, path: Path, options: TextOptions) -> Table:
    """All columns, for one input."""
    if port.dtype is not _dtypes.string:
        rows = _without_blanks([row for row in rows if not is_comment(row.cells)])
    if not rows:
        raise UserError(f"{path} has no rows of data.")
    widths = Counter(_width(row) for row in rows)
    width = max(widths, key=lambda candidate: (widths[candidate], candidate))
    start = _find_data(rows, width, port, path, options)
    header, body = rows[start - 1] if start else None, rows[start:]
    if header is not None:
        body = [row for row in body if row.cells != header.cells]
    _check_widths(body, width, path)

    # Spreadsheets keep empty columns before a table, and pandas adds an unnamed one of row labels.
    first = min(_indent(row) for row in body)
    if header is not None and _width(header) == width and _is_row_label(header.cells[first]):
        first += row_width(port) != width - first
    if header is not None:
        _refuse_shuffled_series(header, port, path)
    return Table(body, {port.name: list(range(first, width))}, header is not None)


def _refuse_shuffled_series(header: Row, port: Port, path: Path) -> None:
    """Under p2, p0, p1, the order of the file and that of the numbers may each be meant."""
    matches = [re.fullmatch(r"(\D+)(\d{1,9})", cell.strip()) for cell in header.cells if cell]
    series = [(match[1], int(match[2])) for match in matches if match]
    numbers = [number for _, number in series]
    is_series = len(series) == len(matches) and len({stem for stem, _ in series}) == 1
    is_whole = is_series and max(numbers) - min(numbers) + 1 == len(numbers)
    if is_whole and numbers != sorted(numbers):
        raise UserError(
            f"{path}, line {header.line}: the numbered columns are out of order. Name them "
            f"{port.name}_0, {port.name}_1 and so on, in the order that the model takes them."
        )


def _without_blanks(rows: list[Row]) -> list[Row]:
    """Under the header of a single column, an empty cell stays: it is a missing value."""
    if any(len(row.cells) > 1 for row in rows):
        return [row for row in rows if row.filled()]
    leading = rows[:_MOST_LEADING_ROWS]
    header = max((i for i, row in enumerate(leading) if is_label(row.cells[0])), default=0)
    return [row for position, row in enumerate(rows) if position >= header or row.filled()]


def _width(row: Row) -> int:
    """The number of cells, without empty ones at the end."""
    width = len(row.cells)
    while width > 1 and not row.cells[width - 1].strip():
        width -= 1
    return width


def _indent(row: Row) -> int:
    return next((i for i, cell in enumerate(row.cells) if cell.strip()), 0)


def _is_row_label(heading: str) -> bool:
    return heading.strip() in ("", "Unnamed: 0")


def _check_widths(body: list[Row], width: int, path: Path) -> None:
    if not body:
        raise UserError(f"{path} has no rows of data.")
    for row in body:
        if len(row.cells) < width or _width(row) > width:
            raise UserError(
                f"{path}, line {row.line}: the row has {count_of(_width(row), 'cell')}, but the "
                f"table has {count_of(width, 'column')}. A cell that holds the delimiter must be "
                "in quotes."
            )


def _find_data(rows: list[Row], width: int, port: Port, path: Path, options: TextOptions) -> int:
    """The position of the first row of data, which comes after any titles and header."""
    is_text = port.dtype is _dtypes.string
    leading = rows[:_MOST_LEADING_ROWS]
    # A title is narrower than the table, and is not just a row of numbers that lacks some.
    start = 0
    while start < len(leading) - 1 and _is_title(leading[start], width, is_text):
        start += 1
    if options.header is False:
        return start
    if is_text:
        if not options.header:
            _question_text_header(rows[start], path, options)
        return start + bool(options.header)

    after_labels = start
    while after_labels < len(leading) and _is_header(leading[after_labels], port):
        after_labels += 1
    if after_labels == len(leading):
        # Nothing looks like data, so let the conversion say what is wrong with it.
        return start + 1
    if options.header:
        return max(after_labels, start + 1)
    if after_labels > start:
        _question_skipped_rows(rows[start:after_labels], path, options)
        return after_labels
    if _numbers_the_columns(rows[start], rows[start + 1 : start + _MOST_LEADING_ROWS]):
        if not rows[start].cells[0]:
            return start + 1
        raise UserError(
            f"{path}, line {rows[start].line}: this may be data, or the numbers of the columns. "
            + _ASK_FOR_HEADER
        )
    return start


def _is_title(row: Row, width: int, is_text: bool) -> bool:
    filled = row.filled()
    if is_text:
        return len(row.cells) == 1 < width
    return _width(row) != width and not is_number(filled[0])


def _is_header(row: Row, port: Port) -> bool:
    filled = row.filled()
    if port.dtype is _dtypes.bool and any(c.strip().lower() in ("yes", "no") for c in filled):
        return False
    return any(map(is_label, filled)) and not any(map(is_number, filled))


def _numbers_the_columns(row: Row, following: list[Row]) -> bool:
    """Whether it reads 0, 1, 2, as pandas heads unnamed columns, above rows of other numbers."""
    filled = [cell.strip() for cell in row.filled()]
    counts = len(filled) > 1 and filled == [str(i) for i in range(len(filled))]
    has_fractions = any("." in cell or "," in cell for other in following for cell in other.cells)
    return counts and (has_fractions or not row.cells[0])


def _question_skipped_rows(skipped: list[Row], path: Path, options: TextOptions) -> None:
    """In a single column, the last row of text may be a header, or a value gone wrong."""
    line, cells = skipped[-1].line, skipped[-1].filled()
    if len(cells) > 1:
        return
    if re.search(r"(?<![\w.])\d", cells[0]):
        raise UserError(
            f"{path}, line {line}: '{cells[0]}' may be a heading or a mistyped number. "
            "Correct it, or pass --header yes."
        )
    if len(skipped) > 1 and not options.quiet:
        note(f"{path}: '{cells[0]}' on line {line} is taken for the header.")


def _question_text_header(row: Row, path: Path, options: TextOptions) -> None:
    """Nothing tells a heading from a string, so the user hears which it was taken for."""
    if _USUAL_HEADING.fullmatch(loose_name(row.cells[0])):
        raise UserError(
            f"{path}, line {row.line}: '{row.cells[0]}' may be a heading or data. {_ASK_FOR_HEADER}"
        )
    if not options.quiet:
        note(f"{path}: line {row.line} is read as data. If it is a header, pass --header yes.")

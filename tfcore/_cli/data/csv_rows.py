"""Splits a CSV file into rows of cells, whichever delimiter it uses."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfcore._cli.common import UserError
from tfcore._cli.data.cells import is_number
from tfcore._cli.data.text import TextOptions, read_text
from tfcore._cli.progress import Progress

# On a tie the comma loses, because it may be a decimal mark.
_DELIMITERS = ";\t|,"
_LINE = re.compile(r"[^\r\n]*(\r\n?|\n)|[^\r\n]+")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 16
_LINES_PER_UPDATE = 1000


class Row(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


def _split(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    """Leaves out rows that hold nothing. A line of just `""` holds an empty string."""
    csv.field_size_limit(2**31 - 1)
    lines: Iterator[str] = (match[0] for match in _LINE.finditer(text))
    source = map(str.strip, lines) if delimiter == " " else lines
    # Spaces belong to the cells, unless every delimiter at the top of the file has one after it.
    top = re.sub(r'"[^"]*"', '"', text[:_SAMPLE_CHARACTERS])
    followers = set(re.findall(re.escape(delimiter) + r'([^"\r\n])', top))
    is_spaced = delimiter == " " or followers == {" "}
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells == [""] or any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{path}, line {line}: a quoted cell must end with a quotation mark, "
            "and any within it must be doubled."
        ) from None


def _sample(text: str, delimiter: str, path: Path) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in _split(text, delimiter, path):
            rows.append(row)
            if len(rows) == _SAMPLE_ROWS:
                break
    except UserError:
        return []
    return rows


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the most common number of cells, if that is more than one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


def _detect_delimiter(text: str, path: Path) -> str | None:
    """None if no row of data has one."""
    samples = {delimiter: _sample(text, delimiter, path) for delimiter in _DELIMITERS + " "}
    # A title may hold any character, but the last row is surely data.
    splitting = [d for d, rows in samples.items() if rows and len(rows[-1].cells) > 1]
    of_numbers = [d for d in splitting if all(map(is_number, samples[d][-1].filled()))]
    if of_numbers:
        return of_numbers[0]
    best = max(_DELIMITERS, key=lambda delimiter: _evenness(samples[delimiter]))
    return best if _evenness(samples[best]) >= 0.5 else None


def read_rows(path: Path, options: TextOptions) -> tuple[list[Row], str]:
    """The rows and the delimiter."""
    text = read_text(path, options.encoding)
    delimiter = options.delimiter
    # Excel's way to name the delimiter. The line stays, empty, so that lines keep their numbers.
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        delimiter, text = delimiter or declared[1], text[declared.end() :]
    delimiter = delimiter or _detect_delimiter(text, path)
    if delimiter in (None, ",") and options.decimal == "," and not options.delimiter:
        # Numbers with decimal commas can stand in comma-separated columns only in quotes.
        delimiter = "," if delimiter and '"' in text else ";"
    delimiter = delimiter or ","

    rows = []
    with Progress(f"reading {path.name}", text.count("\n"), "lines", options.quiet) as progress:
        for row in _split(text, delimiter, path):
            rows.append(row)
            if len(rows) % _LINES_PER_UPDATE == 0:
                progress.update(row.line - 1)
    return rows, delimiter

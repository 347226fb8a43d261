"""Reads a model's inputs from a CSV file."""

from __future__ import annotations

import re
from itertools import chain
from pathlib import Path

from tfcore import _dtypes
from tfcore._cli.common import Array, Port, UserError, format_names
from tfcore._cli.data.arrays import dtype_of, fit_table, row_width
from tfcore._cli.data.cells import BadCellError, detect_decimal_mark, is_label, parse_cells
from tfcore._cli.data.csv_rows import Row, read_rows
from tfcore._cli.data.csv_table import Table, table_by_names, table_by_position
from tfcore._cli.data.text import TextOptions


def read_csv(path: Path, ports: list[Port], options: TextOptions) -> dict[str, Array]:
    """Gives several inputs the columns named for them, and a single one those or else all."""
    rows, delimiter = read_rows(path, options)
    if (
        delimiter == ","
        and len(ports) == 1
        and _is_column_of_decimals(rows, ports[0], path, options)
    ):
        rows, delimiter = [Row(row.line, [",".join(row.cells)]) for row in rows], ";"
    table = _find_table(rows, ports, path, options)

    present = [port for port in ports if port.name in table.columns]
    cells = {
        name: [row.cells[column] for row in table.rows for column in columns]
        for name, columns in table.columns.items()
    }
    numbers = chain.from_iterable(cells[p.name] for p in present if p.dtype is not _dtypes.string)
    expected_mark = "," if delimiter == ";" else "."
    mark = options.decimal or detect_decimal_mark(numbers, expected_mark, str(path))
    return {port.name: _to_array(cells[port.name], table, port, mark, path) for port in present}


def _is_column_of_decimals(rows: list[Row], port: Port, path: Path, options: TextOptions) -> bool:
    """Whether lines such as "1,5" are single numbers. Raises if nothing in the file settles it."""
    if (
        options.delimiter
        or options.decimal
        or row_width(port) != 1
        or not dtype_of(port).is_floating
    ):
        return False
    lines = [",".join(row.cells) for row in rows if not is_label(row.cells[0])]
    split = [line for line in lines if "," in line]
    if not split or not all(
        re.fullmatch(r"\s*[-+]?\d+,\d+(e[-+]?\d+)?\s*", s, re.I) for s in split
    ):
        return False
    headings = [row for row in rows if is_label(row.cells[0])]
    if headings:
        return len(headings[-1].cells) == 1
    if len(split) < len(lines):
        return True
    raise UserError(
        f"{path}: '{split[0]}' may be one number with a decimal comma, or two numbers. Input "
        f"'{port.name}' is {port}. Say which with --decimal comma or --decimal point."
    )


def _find_table(rows: list[Row], ports: list[Port], path: Path, options: TextOptions) -> Table:
    named = None if options.header is False else table_by_names(rows, ports, path)
    if len(ports) > 1:
        if named is None:
            raise UserError(
                f"{path} has no header with the inputs' names, which are "
                f"{format_names(port.name for port in ports)}. "
                "Add one, or give each input a file with --input NAME=FILE."
            )
        return named
    (port,) = ports
    # In a table of x, y and z for an input x of width 3, the name is a coincidence.
    if named is not None and row_width(port) == len(named.columns[port.name]):
        return named
    if named is not None and port.dtype is _dtypes.string:
        options = options._replace(header=True)
    return table_by_position(rows, port, path, options)


def _to_array(cells: list[str], table: Table, port: Port, mark: str, path: Path) -> Array:
    columns = table.columns[port.name]
    try:
        values = parse_cells(cells, dtype_of(port), mark)
    except BadCellError as error:
        row, column = divmod(error.position, len(columns))
        may_be_header = row == 0 and not table.has_header and len(table.rows) > 1
        hint = " If that line is a header, pass --header yes." if may_be_header else ""
        raise UserError(
            f"{path}, line {table.rows[row].line}, column {columns[column] + 1}: {error}. "
            f"Input '{port.name}' is {port}.{hint}"
        ) from None
    return fit_table(values.reshape(len(table.rows), len(columns)), port, str(path))

"""What all commands share: errors, exit statuses and ways to print."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcore._dtypes import DType
from tfcore._shape import Dims

Array = np.ndarray[Any, Any]

EXIT_OK = 0
EXIT_FINDING = 1  # the command worked, and its answer is no
EXIT_ERROR = 2


class UserError(Exception):
    """A mistake that the user can correct. Its text is the whole report."""


class Port(NamedTuple):
    """An input or output of a model."""

    name: str
    tensor: str
    dtype: DType | None  # None if it comes from an op that tfcore lacks
    dims: Dims
    is_optional: bool = False

    def __str__(self) -> str:
        return f"{self.dtype.name if self.dtype else 'unknown'} {format_dims(self.dims)}"


def format_dims(dims: Iterable[int | None] | None) -> str:
    if dims is None:
        return "[any shape]"
    return "[" + ", ".join("?" if dim is None else str(dim) for dim in dims) + "]"


def format_names(names: Iterable[str], limit: int = 12) -> str:
    quoted = [f"'{name}'" for name in names]
    more = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more or "none"


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def note(message: str) -> None:
    print(f"tfcore: {message}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]], indent: int = 0) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        print(" " * indent + "  ".join(cells).rstrip())

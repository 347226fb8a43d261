"""From text to numbers, as people in different countries write them."""

from __future__ import annotations

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from tfcore import _dtypes
from tfcore._cli.common import Array, UserError
from tfcore._dtypes import DType

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MISSING = {"", "-", "?", "na", "n/a", "null", "none"}
# What a spreadsheet shows in place of a result: #DIV/0!, #NAME?, #N/A and the like.
_FORMULA_ERROR = re.compile(r"#[\w/]+[!?]|#n/[av]|###+", re.IGNORECASE)
# The minus sign, the dash and the apostrophe, which Unicode's normal forms leave as they are.
_TO_ASCII = str.maketrans("\u2212\u2013\u2019", "--'")
_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I)
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:%s\d{3})+"
_OTHER_MARK = {".": ",", ",": "."}


class BadCellError(Exception):
    """One cell cannot be converted. The caller knows where in its file that is."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position


def _plain(cell: str) -> str:
    # Normalising would turn a superscript or a fraction into plain digits.
    if not cell.isascii() and not any(unicodedata.category(c) == "No" for c in cell):
        cell = unicodedata.normalize("NFKC", cell).translate(_TO_ASCII)
    return cell.strip()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def is_label(cell: str) -> bool:
    """Whether the cell could be a heading. A mistyped or missing number could not."""
    text = _plain(cell).lower()
    is_value = is_number(text) or text in _MISSING or text in ("true", "false")
    return not (is_value or _FORMULA_ERROR.fullmatch(text) or re.match(r"\W{0,2}\d", text))


def is_comment(cells: list[str]) -> bool:
    is_marked = cells[0].startswith("#") and not _FORMULA_ERROR.fullmatch(cells[0].strip())
    return is_marked and not any(map(is_number, cells))


def _proven_mark(cell: str) -> str | None:
    """The decimal mark that a number shows. "1,234" shows none, as it may be above a thousand."""
    last = max(cell.rfind("."), cell.rfind(","))
    if last < 0 or not is_number(cell):
        return None
    mark = cell[last]
    if not re.fullmatch(_GROUPED % re.escape(mark), _plain(cell)):
        return mark
    return _OTHER_MARK[mark] if cell.count(mark) > 1 else None


def detect_decimal_mark(cells: Iterable[str], expected: str, source: str) -> str:
    """The mark that the numbers prove, or else the `expected` one if no cell could mean another."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if expected == "." and not any("," in cell for cell in marked):
        return "."
    proofs = {}
    for mark in ".,":
        shown = (cell for cell in marked if mark in cell and _proven_mark(cell) == mark)
        if example := next(shown, None):
            proofs[mark] = example
    if len(proofs) == 2:
        raise UserError(
            f"{source} mixes decimal points ('{proofs['.']}') and decimal commas "
            f"('{proofs[',']}'). Use one or the other."
        )
    if proofs:
        return next(iter(proofs))
    for cell in marked:
        if _OTHER_MARK[expected] in cell and is_number(cell):
            if mark_shown := _proven_mark(cell):
                return mark_shown
            raise UserError(
                f"{source}: in '{cell}', the '{_OTHER_MARK[expected]}' may be a decimal mark or "
                "separate thousands. Name the decimal mark: --decimal point or --decimal comma."
            )
    return expected


def _canonical(cell: str, mark: str) -> str:
    """The number as Python writes it."""
    whole, point, fraction = _plain(cell).partition(mark)
    for separator in (_OTHER_MARK[mark], " ", "'"):
        if separator in whole and re.fullmatch(_GROUPED % re.escape(separator), whole):
            whole = whole.replace(separator, "")
    if "." in whole or "_" in cell:
        raise ValueError("is not a number")
    return whole + ("." if point else "") + fraction


def _parse_inexact(cell: str, mark: str, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(_canonical(cell, mark))
    except ValueError:
        raise ValueError("is not a number") from None


def _parse_integer(cell: str, mark: str, lowest: int, highest: int) -> int:
    try:
        number = Decimal(_canonical(cell, mark))
    except InvalidOperation:
        raise ValueError("is not a number") from None
    if not number.is_finite() or number != number.to_integral_value():
        raise ValueError("is not a whole number")
    if not lowest <= number <= highest:
        raise ValueError(f"is outside the range {lowest} to {highest}")
    return int(number)


def _parse_bool(cell: str) -> bool:
    try:
        return _BOOLEANS[cell.strip().lower()]
    except KeyError:
        raise ValueError("is neither true nor false") from None


def encode_text(cell: str) -> bytes:
    try:
        return cell.encode()
    except UnicodeError:
        raise ValueError("is not UTF-8 (name the encoding, as in --encoding cp1252)") from None


def _parser_for(dtype: DType, mark: str) -> tuple[Callable[[str], Any], Any]:
    """A function of one cell, and the NumPy dtype that holds its results without loss."""
    if dtype is _dtypes.string:
        return encode_text, object
    if dtype.is_bool:
        return _parse_bool, np.bool_
    if dtype.is_complex:
        return lambda cell: _parse_inexact(cell, mark, complex), np.complex128
    if dtype.is_floating:
        return lambda cell: _parse_inexact(cell, mark, float), np.float64
    storage = _dtypes.storage_dtype(dtype)
    limits: Any = np.iinfo(storage) if dtype.is_quantized else dtype
    lowest, highest = int(limits.min), int(limits.max)
    return lambda cell: _parse_integer(cell, mark, lowest, highest), storage


def parse_cells(cells: Sequence[str], dtype: DType, mark: str) -> Array:
    """A vector of the cells' values. Floats come as float64."""
    if dtype.is_floating and mark == "." and not any("_" in cell for cell in cells):
        with contextlib.suppress(ValueError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    parse, storage = _parser_for(dtype, mark)
    values = []
    for position, cell in enumerate(cells):
        try:
            values.append(parse(cell))
        except ValueError as error:
            if dtype is not _dtypes.string and cell.strip().lower() in _MISSING:
                hint = " (write nan if the model takes that)" if dtype.is_floating else ""
                raise BadCellError(position, f"the value is missing{hint}") from None
            shown = cell.encode(errors="surrogateescape").decode(errors="replace")
            raise BadCellError(position, f"{shown[:60]!r} {error}") from None
    return np.array(values, storage)

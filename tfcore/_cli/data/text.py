"""Text files in the encodings that editors and spreadsheets use, and names as people spell them."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from tfcore._cli.common import UserError

# The longer marks come first, since UTF-32's begins as UTF-16's does.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_FORMATS = (
    (b"PK\x03\x04", "a zip archive, such as a spreadsheet or an .npz file"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet"),
    (b"\x93NUMPY", "an .npy file"),
    (b"\x1f\x8b", "compressed with gzip"),
)


class TextOptions(NamedTuple):
    """What the user has said about the text files. None asks for it to be detected."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None  # "." or ","
    header: bool | None = None
    quiet: bool = False


def _detect_encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    if data[:2].count(0) == 1:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def read_text(path: Path, encoding: str | None) -> str:
    """Bytes that are not UTF-8 become surrogates: they matter only if they reach a string input."""
    data = path.read_bytes()
    for magic, kind in _BINARY_FORMATS:
        if data.startswith(magic):
            raise UserError(f"{path} is not a text file: it is {kind}.")
    chosen = encoding or _detect_encoding(data)
    try:
        text = data.decode(chosen, "surrogateescape" if chosen == "utf-8" else "strict")
    except LookupError:
        raise UserError(f"there is no encoding named '{encoding}'.") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {chosen} text. Name its encoding with --encoding."
        ) from None
    # Files that were joined keep their marks, and DOS programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a\0")
    if "\0" in text:
        raise UserError(f"{path} is not a text file: it holds NUL bytes.")
    if not text.strip():
        raise UserError(f"{path} is empty.")
    return text


def loose_name(name: str) -> str:
    """A form in which "Sepal length", "sepal_length" and "SepalLength" are equal."""
    return re.sub(r"[\W_]+", "", name).casefold()


def find_name(name: str, candidates: list[str]) -> list[int]:
    """The positions of the candidates that equal the name, or else of those that loosely do."""
    exact = [i for i, candidate in enumerate(candidates) if candidate.strip() == name]
    key = loose_name(name)
    return exact or [i for i, other in enumerate(candidates) if key and loose_name(other) == key]

"""Writes a model's outputs."""

from __future__ import annotations

import base64
import json
import math
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tfcore._cli.common import Array, UserError, format_dims, format_names

Outputs = dict[str, Array]

# Text that begins with a letter is safe in a spreadsheet, unless it reads as a boolean or a date.
_NOT_PLAIN_TEXT = re.compile(
    r"[\W\d_]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)
_NON_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def portable(array: Array) -> Array:
    """Widens the dtypes that NumPy itself lacks, such as bfloat16."""
    if array.dtype.type.__module__ == "numpy":
        return array
    return array.astype(np.int8 if "int" in array.dtype.name else np.float32)


def _number_texts(array: Array) -> list[str]:
    """The shortest text of each element that reads back as the same value."""
    return [str(value) for value in portable(array).ravel()]


def _json_string(value: bytes) -> Any:
    try:
        return value.decode()
    except UnicodeError:
        return {"b64": base64.b64encode(value).decode()}


def to_json(array: Array) -> Any:
    """Nested lists of what strict JSON allows. Other values become strings."""
    items: list[Any]
    if array.dtype.kind == "O":
        items = list(map(_json_string, array.flat))
    elif array.dtype.kind == "c":
        items = _number_texts(array)
    elif portable(array).dtype.kind == "f":
        items = [_NON_FINITE.get(text) or float(text) for text in _number_texts(array)]
    else:
        return portable(array).tolist()
    return np.array(items, object).reshape(array.shape).tolist()


def json_text(outputs: Outputs) -> str:
    return json.dumps({name: to_json(array) for name, array in outputs.items()}, allow_nan=False)


def _write_json(file: BinaryIO, outputs: Outputs) -> None:
    file.write(json_text(outputs).encode() + b"\n")


def _without_objects(name: str, array: Array) -> Array:
    if array.dtype.kind != "O":
        return portable(array)
    if any(value.endswith(b"\0") for value in array.flat):
        raise UserError(f"NumPy would drop NUL bytes that end strings of '{name}'. Use .json.")
    return array.astype(bytes)


def _write_npy(file: BinaryIO, outputs: Outputs) -> None:
    ((name, array),) = outputs.items()
    np.save(file, _without_objects(name, array), allow_pickle=False)


def _write_npz(file: BinaryIO, outputs: Outputs) -> None:
    # numpy.savez takes names as keywords, and so would mistake an output named "file".
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in outputs.items():
            with archive.open(name + ".npy", "w", force_zip64=True) as member:
                np.save(member, _without_objects(name, array), allow_pickle=False)


def _csv_text(text: str) -> str:
    """A cell that a spreadsheet neither runs as a formula nor turns into a number or a date."""
    if _NOT_PLAIN_TEXT.match(text):
        text = "'" + text
    needs_quotes = not text or re.search(r'[,;"\t\r\n]', text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _csv_cells(name: str, array: Array) -> list[str]:
    if array.dtype.kind != "O":
        return _number_texts(array)
    try:
        return [_csv_text(value.decode()) for value in array.flat]
    except UnicodeError:
        raise UserError(f"'{name}' holds bytes that are not text. Use .json or .npz.") from None


def _csv_lines(outputs: Outputs) -> Iterator[str]:
    lengths = {len(np.atleast_1d(array)) for array in outputs.values()}
    if len(lengths) > 1:
        shapes = ", ".join(f"'{name}' {format_dims(a.shape)}" for name, a in outputs.items())
        raise UserError(
            f"the outputs differ in their number of rows ({shapes}), so they cannot share a table. "
            "Use .npz or .json, or choose outputs with --fetch."
        )
    widths = {name: math.prod(array.shape[1:]) for name, array in outputs.items()}
    headings = [n if w == 1 else f"{n}_{i}" for n, w in widths.items() for i in range(w)]
    yield ",".join(map(_csv_text, headings))
    cells = {name: _csv_cells(name, array) for name, array in outputs.items()}
    for row in range(lengths.pop()):
        yield ",".join(c for n, w in widths.items() for c in cells[n][row * w : (row + 1) * w])


def _write_csv(file: BinaryIO, outputs: Outputs) -> None:
    text = "".join(line + "\n" for line in _csv_lines(outputs))
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))


_WRITERS: dict[str, Callable[[BinaryIO, Outputs], None]] = {
    ".npy": _write_npy,
    ".npz": _write_npz,
    ".json": _write_json,
    ".csv": _write_csv,
}


def check_destination(path: Path, names: list[str], sources: list[Path]) -> None:
    """Refuses, before a long run, what would fail or do harm after it."""
    if path.is_dir():
        raise UserError(f"--output must name a file, and {path} is a folder.")
    if path.suffix.lower() not in _WRITERS:
        raise UserError(f"cannot write {path}: the name must end in .npy, .npz, .json or .csv.")
    if path.suffix.lower() == ".npy" and len(names) > 1:
        raise UserError(
            f"an .npy file holds one array, but the outputs are {format_names(names)}. "
            "Use .npz, or choose one with --fetch."
        )
    check_writable(path, sources)


def check_writable(path: Path, sources: list[Path]) -> None:
    if path.is_dir():
        raise UserError(f"cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise UserError(f"cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UserError(f"cannot write {path}: permission denied.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise UserError(f"{path} is an input too. Write the output to another file.")


def write_outputs(path: Path, outputs: Outputs) -> None:
    write_whole(path, lambda file: _WRITERS[path.suffix.lower()](file, outputs))


def write_whole(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """A file that is there already is replaced only by a complete one."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            write(file)
        draft.replace(target)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)

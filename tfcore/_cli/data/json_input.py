"""Reads a model's inputs from JSON: nested lists, lists by name, or a list of records."""

from __future__ import annotations

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np

from tfcore import _dtypes
from tfcore._cli.common import Array, Port, UserError, format_names
from tfcore._cli.data.arrays import dtype_of, fit_array
from tfcore._cli.data.cells import BadCellError, detect_decimal_mark, encode_text, parse_cells
from tfcore._cli.data.text import TextOptions, find_name, read_text

# The keys under which a request to TensorFlow Serving has its data.
_ENVELOPES = ("instances", "inputs")


def read_json(path: Path, ports: list[Port], options: TextOptions) -> dict[str, Array]:
    document = _parse(read_text(path, options.encoding), path)
    values = _by_input(document, ports, path)
    return {p.name: _to_array(values[p.name], p, path, options) for p in ports if p.name in values}


def _parse(text: str, path: Path) -> Any:
    """Several documents in a row, as in JSON Lines, make a list."""

    def unique_keys(pairs: list[tuple[str, Any]]) -> Any:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            keys = [key for key, _ in pairs]
            raise UserError(f"{path} has the key '{max(keys, key=keys.count)}' twice in an object.")
        if entries.keys() == {"b64"}:
            return base64.b64decode(entries["b64"], validate=True)
        return entries

    decoder = json.JSONDecoder(object_pairs_hook=unique_keys)
    documents, position = [], 0
    try:
        while (position := _skip_space(text, position)) < len(text):
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        found = text[error.pos : error.pos + 12].splitlines()
        at = f"at {found[0]!r}" if found else "at the end"
        raise UserError(f"{path}, {where}: this is not JSON ({error.msg} {at}).") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{path} cannot be read: {error}.") from None
    return documents[0] if len(documents) == 1 else documents


def _skip_space(text: str, position: int) -> int:
    while position < len(text) and text[position].isspace():
        position += 1
    return position


def _pick(entries: dict[str, Any], ports: list[Port], path: Path) -> dict[str, Any]:
    keys = list(entries)
    picked = {}
    for port in ports:
        matches = [keys[i] for i in find_name(port.name, keys)]
        if len(matches) > 1:
            raise UserError(f"{path}: each of {format_names(matches)} may be '{port.name}'.")
        if matches:
            picked[port.name] = entries[matches[0]]
    return picked


def _by_input(document: Any, ports: list[Port], path: Path) -> dict[str, Any]:
    names = format_names(port.name for port in ports)
    if isinstance(document, list) and document and all(isinstance(r, dict) for r in document):
        return _from_records(document, ports, path)
    if not isinstance(document, dict):
        if len(ports) > 1:
            raise UserError(f"{path} must hold an object with a key for each input: {names}.")
        return {ports[0].name: document}
    if picked := _pick(document, ports, path):
        return picked
    for key in _ENVELOPES:
        if key in document:
            return _by_input(document[key], ports, path)
    raise UserError(f"{path} has the keys {format_names(document)}, but none for input {names}.")


def _from_records(records: list[dict[str, Any]], ports: list[Port], path: Path) -> dict[str, Any]:
    picked = [_pick(record, ports, path) for record in records]
    present = {name for record in picked for name in record}
    if not present:
        raise UserError(
            f"{path}: the records have the keys {format_names(records[0])}, but none for input "
            f"{format_names(port.name for port in ports)}."
        )
    for number, record in enumerate(picked, 1):
        if absent := present - record.keys():
            raise UserError(f"{path}: record {number} lacks {format_names(sorted(absent))}.")
    return {name: [record[name] for record in picked] for name in present}


def _flatten(value: Any, source: str) -> tuple[list[Any], list[int]]:
    level, dims = [value], list[int]()
    while any(isinstance(item, list) for item in level):
        lengths = [len(item) if isinstance(item, list) else None for item in level]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        if odd is not None:
            raise UserError(f"{source}: item {_index(odd, dims)} is not as long as the first one.")
        dims.append(len(level[0]))
        level = [item for items in level for item in items]
    return level, dims


def _index(position: int, dims: list[int]) -> str:
    return "".join(f"[{i}]" for i in np.unravel_index(position, dims)) if dims else "[0]"


def _to_array(value: Any, port: Port, path: Path, options: TextOptions) -> Array:
    source = f"'{port.name}' in {path}"
    leaves, dims = _flatten(value, source)
    try:
        values = _parse_leaves(leaves, dtype_of(port), source, options)
    except BadCellError as error:
        where = f"{source}, item {_index(error.position, dims)}"
        raise UserError(f"{where}: {error}. The input is {port}.") from None
    # A list of single values will do for a column.
    if port.dims is not None and len(dims) == 1 and port.dims[1:] == (1,):
        dims.append(1)
    return fit_array(values.reshape(dims), port, source)


def _parse_leaves(
    leaves: list[Any], dtype: _dtypes.DType, source: str, options: TextOptions
) -> Array:
    if dtype is _dtypes.string:
        strings = np.empty(len(leaves), object)
        for position, leaf in enumerate(leaves):
            if not isinstance(leaf, str | bytes):
                raise BadCellError(
                    position, f"{json.dumps(leaf, default=str)[:60]} is not a string"
                )
            try:
                strings[position] = leaf if isinstance(leaf, bytes) else encode_text(leaf)
            except ValueError as error:
                raise BadCellError(position, f"the string {error}") from None
        return strings
    # Numbers go by the same rules as in CSV, since people also write them as strings.
    quoted = [leaf for leaf in leaves if isinstance(leaf, str)]
    mark = options.decimal or detect_decimal_mark(quoted, ".", source)
    cells = [leaf if isinstance(leaf, str) else str(leaf).replace(".", mark) for leaf in leaves]
    return parse_cells(cells, dtype, mark)

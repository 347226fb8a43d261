"""The ops that a model-sized build needs.

Reads only the op names in a model's file, so that it works before any tfcore has been built.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .project import ROOT, BuildError, pyproject

_REWRITES = ROOT / "csrc" / "passes" / "added_ops.inc"
_OP_NAME = re.compile(r"_?[A-Za-z][A-Za-z0-9_]*")
# Loading never runs the function that wrote a SavedModel's checkpoint.
_SAVE_FUNCTION = re.compile(r"__inference__traced_save_\d+")
# Paths of field numbers. A MetaGraphDef has its GraphDef in field 2, as a SavedModel has those.
_GRAPH_IN_FILE = {".meta": (2,), "saved_model.pb": (2, 2)}
_GRAPH_NODES, _GRAPH_FUNCTIONS = (1,), (2, 1)
_FUNCTION_NAME, _FUNCTION_NODES = (1, 1), (3,)
_NODE_OP = (2,)


def ops_for_models(models: Iterable[Path]) -> list[str]:
    """Return the models' ops, with those that loading and graph rewriting bring in."""
    ops = set(pyproject()["tool"]["tfcore"]["always-built-ops"])
    for model in models:
        ops |= ops_in_model(model)
    return sorted(with_rewrites(ops, _REWRITES.read_text(encoding="utf-8")))


def with_rewrites(ops: set[str], rules: str) -> set[str]:
    """Close a set of ops under lines of the form `TFC_REWRITE_ADDS(Trigger, Added)`."""
    pairs = re.findall(r"^TFC_REWRITE_ADDS\(\s*(\w+),\s*(\w+)\s*\)", rules, re.MULTILINE)
    while added := {new for trigger, new in pairs if trigger in ops | {"Always"}} - ops:
        ops = ops | added
    return ops


def ops_in_model(model: Path) -> set[str]:
    """Return the ops in a SavedModel, MetaGraph or GraphDef, in binary or text form."""
    file = _model_file(model)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise BuildError(f"cannot read the model {model}: {error.strerror}.") from None
    likely = _GRAPH_IN_FILE.get(file.name) or _GRAPH_IN_FILE.get(file.suffix, ())
    for path in (likely, (), *_GRAPH_IN_FILE.values()):
        try:
            if ops := {op for graph in _find(memoryview(data), path) for op in _graph_ops(graph)}:
                return ops
        except ValueError:
            continue  # It is not that kind of message.
    if b"\0" not in data and (names := re.findall(rb"""\bop\s*:\s*["'](\w+)["']""", data)):
        return {name.decode() for name in names}
    raise BuildError(f"{file} is not a SavedModel, MetaGraph or GraphDef, or it is damaged.")


def _model_file(model: Path) -> Path:
    if not model.is_dir():
        return model
    for name in ("saved_model.pb", "saved_model.pbtxt"):
        if (model / name).is_file():
            return model / name
    raise BuildError(f"{model} is not a SavedModel: it holds no saved_model.pb.")


def _graph_ops(graph: memoryview) -> set[str]:
    nodes = list(_find(graph, _GRAPH_NODES))
    functions = set()
    for function in _find(graph, _GRAPH_FUNCTIONS):
        name = "".join(_texts(function, _FUNCTION_NAME))
        functions.add(name)
        if not _SAVE_FUNCTION.fullmatch(name):
            nodes += _find(function, _FUNCTION_NODES)
    ops = {op for node in nodes for op in _texts(node, _NODE_OP)} - functions
    if not all(_OP_NAME.fullmatch(op.replace(">", "_")) for op in ops):
        raise ValueError("not the name of an op")
    return ops


def _texts(message: memoryview, path: tuple[int, ...]) -> list[str]:
    return [str(value, "utf-8") for value in _find(message, path)]


def _find(message: memoryview, path: tuple[int, ...]) -> Iterator[memoryview]:
    """Yield the length-delimited values at a path of field numbers in a protobuf message."""
    if not path:
        yield message
        return
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        number, wire_type = divmod(key, 8)
        size = {1: 8, 5: 4}.get(wire_type, 0)
        if wire_type == 0:
            _, position = _varint(message, position)
        elif wire_type == 2:
            size, position = _varint(message, position)
        elif not size:
            raise ValueError("unknown wire type")
        if position + size > len(message):
            raise ValueError("truncated field")
        if wire_type == 2 and number == path[0]:
            yield from _find(message[position : position + size], path[1:])
        position += size


def _varint(message: memoryview, position: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[position : position + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError("truncated varint")

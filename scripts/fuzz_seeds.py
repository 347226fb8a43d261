"""The fuzzers' first inputs, made from our fixtures, op declarations and differential cases.

Each target in fuzz/ says how it reads an input.
"""

from __future__ import annotations

import gzip
import importlib
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

from google.protobuf import text_format

import tfcore as tf
from tfcore import _core
from tfcore._attrs import decode_attr
from tfcore._protos import message_class
from tfcore._schema import get_schema
from tfcore_build.project import ROOT

_FIXTURES = ROOT / "tests" / "fixtures"
_ROUNDS_OF_A_CASE = 3


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _field(number: int, payload: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _meta_graphs() -> Iterator[Any]:
    for file in sorted(_FIXTURES.glob("tf*/saved_model/saved_model.pb")):
        yield message_class("SavedModel").FromString(file.read_bytes()).meta_graphs[0]


def _small_graphs(graph_def: Any) -> Iterator[Any]:
    """A graph for each function, with those that it names, and one for every few nodes."""
    graph_class = message_class("GraphDef")
    functions = {function.signature.name: function for function in graph_def.library.function}
    for name in functions:
        names = [name]
        for caller in names:
            text = functions[caller].SerializeToString()
            names += [other for other in functions if other not in names and other.encode() in text]
        yield graph_class(library={"function": [functions[each] for each in names]})
    nodes = {node.name: node for node in graph_def.node}
    for last in graph_def.node[::-3]:
        names = [last.name]
        for name in names:
            sources = dict.fromkeys(each.lstrip("^").split(":")[0] for each in nodes[name].input)
            names += [source for source in sources if source not in names]
        yield graph_class(node=[nodes[name] for name in reversed(names)])


def wire() -> Iterator[bytes]:
    frozen = (_FIXTURES / "tf1_control_flow" / "graph.pb").read_bytes()
    graphs = [message_class("GraphDef").FromString(frozen)]
    for meta in _meta_graphs():
        graphs.append(message_class("GraphDef").FromString(meta.graph_def.SerializeToString()))
        meta.ClearField("graph_def")
        meta.meta_info_def.ClearField("stripped_op_list")
        yield _field(2, _field(2, meta.SerializeToString()))
        yield _field(4, meta.SerializeToString())
    for graph in graphs:
        yield from (_field(1, part.SerializeToString()) for part in _small_graphs(graph))
        constants = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
        yield from (_field(3, tensor.SerializeToString()) for tensor in constants)


def text() -> Iterator[bytes]:
    yield b"CheckpointState\n" + (_FIXTURES / "checkpoint_v1" / "checkpoint").read_bytes()
    yield b"TensorProto\n#\nfloat_val: [1e3f, -inf]; int_val: 0x1f, string_val: 'a' \"\\u00e9\""
    for meta in _meta_graphs():
        parts = [*meta.graph_def.node[::6], *meta.signature_def.values(), meta.saver_def]
        for part in [*parts, *meta.object_graph_def.nodes[::3]]:
            yield f"{part.DESCRIPTOR.name}\n{text_format.MessageToString(part)}".encode()


def checkpoint() -> Iterator[bytes]:
    for index in sorted(_FIXTURES.rglob("*.index")):
        shards = sorted(index.parent.glob(f"{index.stem}.data-*"))
        yield _field(1, index.read_bytes()) + b"".join(_field(4, s.read_bytes()) for s in shards)
    for table in sorted((_FIXTURES / "checkpoint_v1").glob("*-of-*")):
        yield _field(1, table.read_bytes())


def snappy() -> Iterator[bytes]:
    """A literal, then a copy of each of the three kinds."""
    literal = (_FIXTURES / "checkpoint_v1" / "checkpoint").read_bytes()
    copies = b"\x05\x08" + b"\x26\x10\x00" + b"\x0f\x02\x00\x00\x00"
    yield _varint(len(literal) + 19) + bytes([60 << 2, len(literal) - 1]) + literal + copies


def tfrecord() -> Iterator[bytes]:
    features = {
        "f": {"float_list": {"value": [0.5, 2]}},
        "i": {"int64_list": {"value": [1, -2, 300]}},
        "s": {"bytes_list": {"value": [b"word"]}},
    }
    example = message_class("Example")(features={"feature": features}).SerializeToString()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records"
        with tf.io.TFRecordWriter(path) as writer:
            for record in (example, b"", example):
                writer.write(record)
        plain = path.read_bytes()
    for mode, file in enumerate([plain, plain, zlib.compress(plain), gzip.compress(plain)]):
        yield bytes([mode]) + file


def op_spec() -> Iterator[bytes]:
    for source in sorted((ROOT / "csrc" / "ops").glob("*/*_ops.cc")):
        for declaration in source.read_text(encoding="utf-8").split(";"):
            specs = re.findall(r'\.([AIO])(?:ttr|n|ut)\("(.*?)"\)', declaration)
            if specs:
                yield "\n".join(sorted(map("".join, specs))).encode()


def kernels() -> Iterator[bytes]:
    """The nodes that each differential case adds to a graph, until it ends or wants a value."""
    sys.path.append(str(ROOT))
    declare, draw, observe = (
        importlib.import_module(f"tests.compat.{name}") for name in ("declare", "draw", "observe")
    )
    usual = list(dict.fromkeys(["float32", "int32", "string", "complex64", "int64", *draw.COMMON]))
    usual += draw.QUANTIZED
    for case in declare.load_cases():
        if case.family == "io":
            continue
        dtypes = {op: _dtypes_of(op, usual) for op in case.ops}
        for round_ in range(_ROUNDS_OF_A_CASE):
            g = draw.Draw(case.name, 0, round_, dtypes)
            with _graphs_made() as graphs, suppress(Exception), tf.Graph().as_default():
                if case.is_scenario:
                    case.function(tf, g)
                else:
                    given = {k: observe._to_module(tf, v) for k, v in case.function(g).items()}
                    getattr(tf.raw_ops, g.op)(**given)
            if case.is_scenario and not graphs[0].get_operations():  # It may need eager mode first.
                with _graphs_made() as graphs, suppress(Exception):
                    case.function(tf, draw.Draw(case.name, 0, round_, dtypes))
            yield from (graph.as_graph_def().SerializeToString() for graph in graphs)


@contextmanager
def _graphs_made() -> Iterator[list[Any]]:
    graphs = []
    initialize = tf.Graph.__init__

    def record(graph: Any) -> None:
        initialize(graph)
        graphs.append(graph)

    with mock.patch.object(tf.Graph, "__init__", record):
        yield graphs


def _dtypes_of(op: str, usual: list[str]) -> dict[str, list[str]]:
    """For each type attribute, the usual dtypes that both the schema and the kernels take."""
    choices = {}
    for name, attr in get_schema(op).attrs.items():
        allowed = [dtype.name for dtype in decode_attr(attr.allowed) if isinstance(dtype, tf.DType)]
        limits = [kernel[name] for _, kernel in _core.op_kernels(op) if name in kernel]
        taken = [tf.as_dtype(number).name for limit in limits for number in limit]
        choices[name] = [d for d in usual if d in (allowed or usual) and d in (taken or usual)]
    return choices


def elf() -> Iterator[bytes]:
    source = ROOT / "plugins" / "example_kernel" / "example_kernel.c"
    flags = ["-shared", "-fPIC", "-s", "-Os", f"-I{ROOT / 'csrc' / 'include'}"]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "library.so"
        for style in ("gnu", "sysv"):
            linking = f"-Wl,--hash-style={style},-z,noseparate-code,-z,norelro,-rpath,lib"
            subprocess.run(["cc", *flags, linking, source, "-o", library], check=True)
            yield library.read_bytes()


_MAKERS: list[Callable[[], Iterator[bytes]]] = [
    wire,
    text,
    checkpoint,
    snappy,
    tfrecord,
    op_spec,
    kernels,
    elf,
]


def write(target: str, folder: Path) -> None:
    seeds = dict.fromkeys(next(make for make in _MAKERS if make.__name__ == target)())
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed)

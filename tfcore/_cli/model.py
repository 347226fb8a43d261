"""A SavedModel or a frozen graph, seen the same way: a graph with signatures, run in a session."""

from __future__ import annotations

import argparse
import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tfcore import _core, _protos
from tfcore._cli import guess
from tfcore._cli.common import Port, UserError, format_names
from tfcore._cli.graph_walk import Node, data_inputs, needed_nodes, nodes_of, tensor_of
from tfcore._graph import Graph
from tfcore._model_file import (
    StoredModel,
    flatten_infos,
    read_graph,
    read_meta_graphs,
    reporting_damage,
)
from tfcore._operation import Operation
from tfcore._schema import find_schema
from tfcore._session import Session
from tfcore._spec import TensorSpec
from tfcore.io import gfile

_DEFAULT_SIGNATURE = "serving_default"


class Signature(NamedTuple):
    inputs: list[Port]
    outputs: list[Port]
    # Outputs that are operations, which run but have no value.
    effects: tuple[str, ...] = ()


def _suggest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


class Model:
    """By itself, a frozen graph. Its one signature is a guess."""

    def __init__(self, path: str, graph: Graph) -> None:
        self.path = path
        self.graph = graph
        self.tags: list[str] = []

    @cached_property
    def nodes(self) -> list[Node]:
        return nodes_of(self.graph)

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        return {}

    def guess_signature(self) -> Signature:
        inputs = guess.likely_inputs(self.nodes)
        outputs = guess.likely_outputs(self.graph, self.nodes)
        return Signature(
            list(map(self._tensor_port, inputs)), list(map(self._tensor_port, outputs))
        )

    def choose_signature(self, key: str | None, fetches: list[str]) -> Signature:
        """With `fetches`, those are its outputs: some of its own, or any tensors of the graph."""
        signature = self._find_signature(key)
        if fetches:
            chosen = [self._find_port(name, signature.outputs, "output") for name in fetches]
            return Signature(signature.inputs, list(dict.fromkeys(chosen)))
        if not signature.outputs:
            raise UserError(f"{self.path} has no evident outputs. Name tensors with --fetch.")
        return signature

    def _find_signature(self, key: str | None) -> Signature:
        listed = format_names(self.signatures)
        if key is None and not self.signatures:
            return self.guess_signature()
        if key is None and len(self.signatures) > 1 and _DEFAULT_SIGNATURE not in self.signatures:
            raise UserError(f"choose one of the model's signatures with --signature: {listed}.")
        if key is None:
            return self.signatures.get(_DEFAULT_SIGNATURE) or next(iter(self.signatures.values()))
        if key not in self.signatures:
            raise UserError(f"the model has no signature '{key}'. It has: {listed}.")
        return self.signatures[key]

    def find_input(self, signature: Signature, name: str) -> Port:
        return self._find_port(name, signature.inputs, "input")

    def _find_port(self, name: str, ports: list[Port], role: str) -> Port:
        for port in ports:
            if name == port.name:
                return port
        for port in ports:
            if tensor_of(name) == port.tensor:
                return port
        try:
            return self._tensor_port(name)
        except (KeyError, ValueError):
            names = [port.name for port in ports]
            raise UserError(
                f"the model has no {role} '{name}'. Its {role}s are: {format_names(names)}."
                + _suggest(name, names)
            ) from None

    def _tensor_port(self, name: str) -> Port:
        tensor = self.graph.get_tensor_by_name(tensor_of(name))
        op = tensor.op.type
        is_known = find_schema(op) is not None or self.graph._core.library().signature(op)
        # All that tells the dtype of an unknown op's output is what its consumers take.
        dtype = tensor.dtype.base_dtype if is_known or tensor.consumers() else None
        has_default = op == "PlaceholderWithDefault"
        return Port(name.removesuffix(":0"), tensor.name, dtype, tensor.shape._dims, has_default)

    def needed_inputs(self, signature: Signature, fed: Collection[str]) -> list[Port]:
        """Those without a value yet that the outputs depend on."""
        required = [p for p in signature.inputs if not p.is_optional and p.tensor not in fed]
        fetches = [*(port.tensor for port in signature.outputs), *signature.effects]
        nodes = needed_nodes(self.nodes, fetches, {*fed, *(port.tensor for port in required)})
        used = {*fetches, *(tensor for node in nodes for tensor in data_inputs(node))}
        return [port for port in required if port.tensor in used]

    def add_loading(self, requirements: _core.Requirements) -> None:
        """Adds the ops that `open_session` runs."""

    def add_run(
        self, requirements: _core.Requirements, signature: Signature, fed: Iterable[str]
    ) -> None:
        feeds = {self.graph.get_tensor_by_name(tensor)._id for tensor in fed}
        fetches = [self.graph.get_tensor_by_name(port.tensor)._id for port in signature.outputs]
        targets = [self.graph.get_operation_by_name(name)._id for name in signature.effects]
        requirements.add_graph(self.graph._core, sorted(feeds), fetches, targets)

    def function_names(self) -> list[str]:
        """The library's functions that Python can call directly."""
        return []

    def require_ops(self, signature: Signature, fed: Iterable[str]) -> None:
        """Raises one error that lists all of the missing ops."""
        requirements = _core.Requirements()
        self.add_loading(requirements)
        self.add_run(requirements, signature, fed)
        requirements.raise_if_missing()

    def open_session(self) -> Session:
        return Session(graph=self.graph)

    def graph_def(self) -> Any:
        """The file's own `GraphDef`, so that a fault in our import cannot reach TensorFlow too."""
        if self.path.endswith(".meta"):
            serialized = _protos.read_file("MetaGraphDef", self.path)
            return _protos.message_class("MetaGraphDef").FromString(serialized).graph_def
        return _protos.message_class("GraphDef").FromString(
            _protos.read_file("GraphDef", self.path)
        )

    def save_copy(self, graph_def: Any, folder: Path) -> Path:
        """Writes the model with another graph in place of its own, and returns the path."""
        path = folder / "graph.pb"
        path.write_bytes(graph_def.SerializeToString())
        return path


class SavedModel(Model):
    def __init__(self, path: str, tags: list[str]) -> None:
        self.stored = StoredModel(path, tags)
        super().__init__(path, self.stored.graph)
        self.tags = self.stored.tags

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        return {key: self._signature(key) for key in self.stored.signatures}

    def _signature(self, key: str) -> Signature:
        stored = self.stored.signatures[key]
        infos = flatten_infos(self.stored.signature_defs[key].outputs)
        with reporting_damage(self.path):
            elements = {name: self.stored.element(info) for name, info in infos.items()}
            effects = {name: e.name for name, e in elements.items() if isinstance(e, Operation)}
            values = {name: spec for name, spec in stored.outputs.items() if name not in effects}
            return Signature(self._ports(stored.inputs), self._ports(values), (*effects.values(),))

    def _ports(self, specs: Mapping[str, TensorSpec]) -> list[Port]:
        ports = []
        for key, spec in specs.items():
            port = self._tensor_port(spec.name or "")
            dims = spec.shape._dims if spec.shape else port.dims
            ports.append(port._replace(name=key, dtype=spec.dtype, dims=dims))
        return ports

    def guess_signature(self) -> Signature:
        if self.stored.object_graph is not None:
            raise UserError(
                f"{self.path} has no signatures. Call its functions from Python, after "
                "tfcore.saved_model.load, or export it again with signatures."
            )
        return super().guess_signature()

    def add_loading(self, requirements: _core.Requirements) -> None:
        self.stored.core.add_initialization(requirements, self.graph._core)

    def function_names(self) -> list[str]:
        nodes = self.stored.object_graph.nodes if self.stored.object_graph else ()
        return [name for n in nodes if n.function for name in n.function.concrete_functions]

    def open_session(self) -> Session:
        session = super().open_session()
        self.stored.core.initialize(session._open_core(), "")
        return session

    def graph_def(self) -> Any:
        return _protos.message_class("GraphDef").FromString(self.stored.meta.graph_def or b"")

    def save_copy(self, graph_def: Any, folder: Path) -> Path:
        copy = folder / "saved_model"
        if not copy.exists():
            copy.mkdir()
            for name in ("variables", "assets"):
                _mirror(gfile.join(self.path, name), copy / name)
        message = _protos.message_class("SavedModel")(saved_model_schema_version=1)
        meta_graph = message.meta_graphs.add()
        meta_graph.ParseFromString(self.stored.core.serialized())
        meta_graph.graph_def.CopyFrom(graph_def)
        (copy / "saved_model.pb").write_bytes(message.SerializeToString())
        return copy


def _mirror(source: str, target: Path) -> None:
    """Makes a folder, if it exists, appear at a local path."""
    if "://" not in source:
        if os.path.exists(source):
            target.symlink_to(os.path.abspath(source))
    elif gfile.isdir(source):
        target.mkdir()
        for name in gfile.listdir(source):
            _mirror(gfile.join(source, name), target / name)
    elif gfile.exists(source):
        gfile.copy(source, target)


def add_model_arguments(parser: argparse.ArgumentParser, *, runs: bool = True) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a SavedModel's folder, or a .pb or .pbtxt graph"
    )
    parser.add_argument(
        "--tags", metavar="TAG,...", help="of the MetaGraph (default: serve, or the only one)"
    )
    if runs:
        parser.add_argument(
            "--signature", metavar="KEY", help="(default: serving_default, or the only one)"
        )
        parser.add_argument(
            "--fetch",
            action="append",
            default=[],
            metavar="NAME",
            help="an output or any tensor to compute, instead of all outputs; may be repeated",
        )


def _choose_tags(path: str, given: str | None) -> list[str]:
    try:
        choices = [meta_graph.tags() for meta_graph in read_meta_graphs(path)]
    except OSError as error:
        raise UserError(str(error)) from None
    if given is None and len(choices) == 1:
        return choices[0]
    wanted = {"serve"} if given is None else {tag.strip() for tag in given.split(",")} - {""}
    for tags in choices:
        if set(tags) == wanted:
            return tags
    listed = format_names(",".join(tags) for tags in choices)
    raise UserError(
        f"{path} has no MetaGraph tagged '{given or 'serve'}'. --tags may be: {listed}."
    )


def open_model(arguments: argparse.Namespace) -> Model:
    path: str = arguments.model
    if not gfile.exists(path):
        raise UserError(f"there is no model at {path}: it does not exist.")
    if os.path.basename(path) in ("saved_model.pb", "saved_model.pbtxt") and not gfile.isdir(path):
        path = os.path.dirname(path) or "."
    if gfile.isdir(path):
        return SavedModel(path, _choose_tags(path, arguments.tags))
    if arguments.tags is not None:
        raise UserError(f"--tags is for SavedModels, and {path} is a single graph.")
    return Model(path, read_graph(path))

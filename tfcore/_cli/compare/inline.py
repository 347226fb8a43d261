"""Copies functions' bodies into a `GraphDef`, so that a session can fetch their values."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tfcore._cli.graph_walk import data_inputs, node_of
from tfcore._schema import get_schema

_CALLS = ("PartitionedCall", "StatefulPartitionedCall")


class Origin(NamedTuple):
    """Where a copied node came from."""

    function: str
    node: str


class Inliner:
    """Edits the GraphDef. A node that is expanded keeps its name and outputs."""

    def __init__(self, graph_def: Any) -> None:
        self.graph_def = graph_def
        self.origins: dict[str, Origin] = {}
        self.functions = {f.signature.name: f for f in graph_def.library.function}
        self._names = {node.name for node in graph_def.node}

    def is_call(self, node: Any) -> bool:
        return node.op in _CALLS or node.op in self.functions

    def expand_call(self, node: Any) -> None:
        if node.op in _CALLS:
            self.replace_with_body(node, node.attr["f"].func, data_inputs(node))
        else:
            results = self._copy_body(node, node.op, node.attr, data_inputs(node), node.name)
            self._forward(node, node.op, node.attr, *results)

    def replace_with_body(self, node: Any, function: Any, arguments: Sequence[str]) -> None:
        results = self._copy_body(node, function.name, function.attr, arguments, node.name)
        self._forward(node, function.name, function.attr, *results)

    def peel_loop(self, node: Any, iterations: int) -> None:
        """Puts the first iterations before the `While` node, which then runs the rest."""
        body = node.attr["body"].func
        for iteration in range(iterations):
            scope = f"{node.name}/iteration_{iteration}"
            values, effects = self._copy_body(node, body.name, body.attr, data_inputs(node), scope)
            node.input[:] = values + (effects or _control_inputs(node))

    def _copy_body(
        self, caller: Any, name: str, attrs: Mapping[str, Any], arguments: Sequence[str], scope: str
    ) -> tuple[list[str], list[str]]:
        """Returns the tensors that are the results, and the control inputs for the effects."""
        function = self.functions[name]
        parameters = [arg.name for arg in function.signature.input_arg]
        passed = dict(zip(parameters, arguments, strict=True))
        copies = {}
        for original in function.node_def:
            copy = copies[original.name] = self.graph_def.node.add()
            copy.CopyFrom(original)
            copy.name, copy.device = self._unique_name(f"{scope}/{original.name}"), ""
            self.origins[copy.name] = Origin(name, original.name)
            # Colocation names nodes, and no longer finds them.
            copy.attr.pop("_class", None)
            for key, value in original.attr.items():
                if value.placeholder:
                    copy.attr[key].CopyFrom(attrs[value.placeholder])

        def resolve(reference: str) -> str:
            source, _, output = reference.removeprefix("^").partition(":")
            if reference.startswith("^"):
                return "^" + (copies[source].name if source in copies else node_of(passed[source]))
            if not output:
                return passed[source]
            return f"{copies[source].name}:{self._flat_index(copies[source], output)}"

        for copy in copies.values():
            copy.input[:] = [*map(resolve, copy.input), *_control_inputs(caller)]
        results = [resolve(function.ret[arg.name]) for arg in function.signature.output_arg]
        return results, sorted(resolve("^" + node) for node in function.control_ret.values())

    def _unique_name(self, name: str) -> str:
        while name in self._names:
            name += "_"
        self._names.add(name)
        return name

    def _flat_index(self, node: Any, output: str) -> int:
        """From a function's way to name an output, "argument:index", to a graph's."""
        argument, _, index = output.partition(":")
        if node.op in self.functions:
            declared = self.functions[node.op].signature.output_arg
        else:
            declared = get_schema(node.op).outputs
        position = int(index or 0)
        for arg in itertools.takewhile(lambda arg: arg.name != argument, declared):
            if arg.number_attr:
                position += node.attr[arg.number_attr].i if arg.number_attr in node.attr else 0
            elif arg.type_list_attr in node.attr:
                position += len(node.attr[arg.type_list_attr].list.type)
            elif not arg.type_list_attr:
                position += 1
        return position

    def _forward(
        self, node: Any, name: str, attrs: Mapping[str, Any], results: list[str], effects: list[str]
    ) -> None:
        """Turns the node into one that passes on the results of the function."""
        outputs = self.functions[name].signature.output_arg
        types = [attrs[arg.type_attr].type if arg.type_attr else arg.type for arg in outputs]
        node.input[:] = results + effects + _control_inputs(node)
        node.op = "IdentityN" if results else "NoOp"
        node.ClearField("attr")
        node.DiscardUnknownFields()
        if results:
            node.attr["T"].list.type.extend(types)


def _control_inputs(node: Any) -> list[str]:
    return [name for name in node.input if name.startswith("^")]

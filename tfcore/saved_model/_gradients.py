"""Custom gradients in a SavedModel.

Each is a function of the library, listed under the name that its IdentityN node asks for. What it
reads of the forward function is bound to it as `captured_tensor` nodes of the object graph.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from tfcore import _core, _nest
from tfcore._graph import Graph
from tfcore._model_file import StoredModel
from tfcore._operation import Operation
from tfcore._spec import TensorSpec
from tfcore._tracing.definition import Definition, TracedDefinition
from tfcore.saved_model._encoding import encode_structure
from tfcore.saved_model._functions import FunctionScope, Trace
from tfcore.saved_model._objects import captured_tensor

if TYPE_CHECKING:
    from tfcore._autodiff.replay import Body


class CapturedTensor(NamedTuple):
    function: str
    name: str


class SavedGradient:
    """It takes a gradient for each output of the node, and then what `captures` finds."""

    def __init__(self, scope: FunctionScope, name: str) -> None:
        self._trace = Trace(scope, name, None)
        self._library = scope.library
        self.definition = Definition(scope.library, name, [])

    @property
    def has_results(self) -> list[bool]:
        """For each input of the node, whether the function gives a gradient."""
        return [spec is not None for spec in _nest.flatten(self._trace.structured_outputs)]

    def captures(self, body: Body) -> list[Any] | None:
        """Tensors of the body that holds the node, or eager ones. None if some are elsewhere."""
        found: list[Any] = []
        for item in self._trace._description[2]:
            if not isinstance(item, CapturedTensor):
                found.append(captured_tensor(item))
                continue
            declared = self._library.signature(item.function)
            if item.function != body.name or declared is None:
                return None
            arguments = [f"{argument[0]}:0" for argument in declared[0]]
            node, _, position = f"{body.name}/{item.name}".rpartition(":")
            owner = next((op for op in body.graph.get_operations() if op.name == node), None)
            if item.name in arguments:
                found.append(body.inputs[arguments.index(item.name)])
            elif owner is not None:
                found.append(owner.outputs[int(position)])
            else:
                return None
        return found


def load_gradients(model: StoredModel, scope: FunctionScope) -> None:
    graph_def = model.meta.graph_def or b""
    if b"CustomGradient" not in graph_def:
        return
    library = _core.decode_message("GraphDef", graph_def, ["NodeDef", "FunctionDef"]).library
    for entry in library.registered_gradients if library is not None else ():
        if entry.gradient_func in scope.descriptions:
            scope.gradients[entry.registered_op_type] = SavedGradient(scope, entry.gradient_func)


def _traced_functions(graph: Graph) -> Iterator[TracedDefinition]:
    seen: set[Definition] = set()
    pending = list(graph._callees)
    while pending:
        definition = pending.pop()
        if isinstance(definition, TracedDefinition) and definition not in seen:
            seen.add(definition)
            pending += definition.graph._callees
            yield definition


def save_gradients(graph: Graph, objects: Any) -> list[tuple[str, str]]:
    """Adds the custom gradients of the graph's functions to it and to a SavedObjectGraph.

    Returns the pairs of a function and the name that nodes know it by.
    """
    from tfcore._autodiff import custom, replay, rules

    registered = {}
    for definition in list(_traced_functions(graph)):
        if not hasattr(definition.graph, "_custom_gradients"):
            continue
        body = replay.Body.of(definition)
        for operation in (instruction.operation for instruction in body.instructions):
            if custom.backward_of(operation) is None:
                continue
            try:
                registered[rules.override_of(operation)] = _save(
                    operation, definition, graph, objects
                )
            except Exception as error:  # The user's function may do anything.
                warnings.warn(
                    f"A custom gradient in '{definition.graph.name}' is not saved: {error}",
                    stacklevel=4,
                )
    return [(function, name) for name, function in registered.items()]


def _save(operation: Operation, owner: TracedDefinition, graph: Graph, objects: Any) -> str:
    from tfcore._autodiff import custom, replay

    traced, results = custom.trace_for_saving(operation)
    owner_name, body = graph._add_definition(owner), replay.Body.of(owner)
    declared = owner.library.signature(owner.name)
    assert declared is not None
    names = {id(y): y.name for instruction in body.instructions for y in instruction.outputs}
    for tensor, argument in zip(owner.inputs, declared[0], strict=True):
        names[id(tensor)] = f"{argument[0]}:0"
        if tensor._external is not None:
            names[id(tensor._external)] = names[id(tensor)]
    if not all(id(tensor) in names for tensor in traced.external_captures):
        raise ValueError("it uses a tensor that the function itself does not.")

    name = graph._add_definition(traced.define([g for g in results if g is not None]))
    saved = objects.concrete_functions[name]
    for read in traced.external_captures:
        saved.bound_inputs.append(len(objects.nodes))
        captured = objects.nodes.add().captured_tensor
        captured.name, captured.concrete_function = names[id(read)], owner_name
    arguments = tuple(TensorSpec(x.shape, x.dtype) for x in traced.parameters)
    encode_structure((arguments, {}), saved.canonicalized_input_signature)
    specs = [None if g is None else TensorSpec(g.shape, g.dtype) for g in results]
    encode_structure(specs, saved.output_signature)
    return name

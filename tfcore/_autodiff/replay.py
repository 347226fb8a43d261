"""Applying the ops of a function's body anew, at once or in another graph, with calls inlined."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tfcore import _callbacks, _context, _core, _dtypes
from tfcore._attrs import Attr
from tfcore._autodiff.values import run_op
from tfcore._convert import constant
from tfcore._graph import Graph
from tfcore._operation import Operation, SymbolicTensor
from tfcore._schema import get_schema
from tfcore._tracing.definition import Definition, TracedDefinition, copy_handle_data
from tfcore._tracing.graph import FuncGraph

CALLS = ("PartitionedCall", "StatefulPartitionedCall")
LOOPS = ("While", "StatelessWhile")
# TensorFlow 1's conditionals: a Switch leaves one output without a value, as does each op that
# lacks an input, up to a Merge.
_SWITCHES, _MERGES = ("Switch", "RefSwitch"), ("Merge", "RefMerge")
_DEAD: Any = object()


class _Instruction(NamedTuple):
    operation: Operation
    inputs: tuple[SymbolicTensor, ...]
    outputs: list[SymbolicTensor]
    attrs: dict[str, Attr]
    is_call: bool


class Body:
    """A function as a graph: the one that it was traced into, or one read from its library."""

    #: For one that was read: its name, and the custom gradients of the model that it came with.
    name = ""
    saved_gradients: Mapping[str, Any] = {}

    def __init__(
        self,
        graph: Graph,
        inputs: Sequence[SymbolicTensor],
        outputs: Sequence[SymbolicTensor],
        targets: Sequence[int],
    ) -> None:
        self.graph = graph
        self.inputs = list(inputs)
        self.outputs = list(outputs)
        feeds, fetches = [x._id for x in inputs], [y._id for y in outputs]
        needed = map(graph._operation, graph._core.prune(feeds, fetches, targets))
        self.instructions = list(self.schedule(list(needed), set(feeds)))
        ops = {instruction.operation.type for instruction in self.instructions}
        self.has_v1_branches = not ops.isdisjoint(_SWITCHES)
        self.has_v1_loops = not ops.isdisjoint(("Enter", "RefEnter"))
        self._callees: dict[tuple[str, _core.Attrs], Body] = {}

    @classmethod
    def read(cls, library: _core.FunctionLibrary, function: tuple[str, _core.Attrs]) -> Body:
        core, feeds, fetches, targets = _core.instantiate(library, ("func", function))
        graph = Graph._wrap(core)
        body = cls(graph, [*map(graph._tensor, feeds)], [*map(graph._tensor, fetches)], targets)
        body.name = function[0]
        return body

    @classmethod
    def of(cls, definition: Definition) -> Body:
        if definition not in _bodies:
            if isinstance(definition, TracedDefinition):
                effects = definition.graph._core.nodes_with_effects()
                body = cls(definition.graph, definition.inputs, definition.outputs, effects)
            else:
                body = cls.read(definition.library, (definition.name, ()))
                body.saved_gradients = definition.saved_gradients
            _bodies[definition] = body
        return _bodies[definition]

    def callees(self, operation: Operation) -> list[Body]:
        """The bodies of `functions_of(operation)`, for a node of this one."""
        functions = functions_of(operation)
        for function in functions:
            if function not in self._callees:
                definition = None if function[1] else self.definition_of(function[0])
                self._callees[function] = (
                    body_of(self.graph, function) if definition is None else Body.of(definition)
                )
        return [self._callees[function] for function in functions]

    def definition_of(self, name: str) -> Definition:
        """A function that a node of this one names."""
        definition = _definition_in(self.graph, name)
        if definition is None:
            definition = Definition(self.graph._core.library(), name, [])
            definition.saved_gradients = self.saved_gradients
            self.graph._callees[definition] = name
        return definition

    def schedule(self, roots: list[Operation], known: Any) -> Iterator[_Instruction]:
        """The roots in order, each after what it needs beyond the tensors whose ids are known."""
        core = self.graph._core
        seen: set[Operation] = set()
        pending = [(root, False) for root in reversed(roots)]
        while pending:
            operation, is_ready = pending.pop()
            if is_ready:
                op = operation.type
                is_call = op in CALLS or core.library().signature(op) is not None
                attrs = dict(core.node_attrs(operation._id))
                yield _Instruction(operation, operation.inputs, operation.outputs, attrs, is_call)
            elif operation not in seen:
                seen.add(operation)
                pending.append((operation, True))
                pending += [(x.op, False) for x in operation.inputs if x._id not in known]
                before = [op for op in operation.control_inputs if (op._id, 0) not in known]
                pending += [(op, False) for op in before]


_bodies: weakref.WeakKeyDictionary[Definition, Body] = weakref.WeakKeyDictionary()


def functions_of(operation: Operation) -> list[tuple[str, _core.Attrs]]:
    """A call's function; an If's else and then branches; a Case's; a loop's condition and body."""
    attrs = dict(operation.graph._core.node_attrs(operation._id))
    if operation.type in CALLS:
        return [attrs["f"][1]]
    if operation.type in LOOPS:
        return [attrs["cond"][1], attrs["body"][1]]
    if operation.type in ("If", "StatelessIf"):
        return [attrs["else_branch"][1], attrs["then_branch"][1]]
    if operation.type in ("Case", "StatelessCase"):
        return [branch for _, branch in attrs["branches"][1]]
    return [(operation.type, tuple(item for item in attrs.items() if item[0][0] != "_"))]


def _definition_in(graph: Graph, name: str) -> Definition | None:
    return next((found for found, alias in graph._callees.items() if alias == name), None)


def body_of(graph: Graph, function: tuple[str, _core.Attrs]) -> Body:
    """A traced function's own graph is preferred, since custom gradients refer to it."""
    definition = _definition_in(graph, function[0])
    if definition is not None and not function[1]:
        return Body.of(definition)
    return Body.read(graph._core.library(), function)


def v1_control_flow_error() -> LookupError:
    return LookupError(
        "No gradient defined for a function with the control flow of TensorFlow 1, except for "
        "conditionals that are called eagerly. Use tf.stop_gradient on its results."
    )


class Replay:
    """One run of a body. `results` holds what it gave."""

    def __init__(self, body: Body, arguments: Sequence[Any]) -> None:
        self.body = body
        self._graph = _context.building_graph()
        self._values = {x._id: value for x, value in zip(body.inputs, arguments, strict=True)}
        if body.has_v1_loops or (body.has_v1_branches and self._graph is not None):
            raise v1_control_flow_error()
        self._skipped: set[Operation] = set()
        for instruction in body.instructions:
            if not (body.has_v1_branches and self._route(instruction)):
                self._apply(instruction)
        self.results = [self._values[y._id] for y in body.outputs]

    def counterpart(self, tensor: Any) -> Any:
        """What a tensor of the body, or one that the body captures, is in this run."""
        if not isinstance(tensor, SymbolicTensor):
            return tensor
        if tensor.graph is not self.body.graph:
            inner = next((x for x in self.body.inputs if x._external is tensor), None)
            return tensor if inner is None else self._values[inner._id]
        if tensor._id not in self._values:  # No result needed it.
            self._graph = _context.building_graph()
            for instruction in list(self.body.schedule([tensor.op], self._values)):
                self._apply(instruction)
        return self._values[tensor._id]

    def _route(self, instruction: _Instruction) -> bool:
        """Settles the outputs of a Switch, a Merge or an op of a branch that is not taken."""
        operation = instruction.operation
        inputs = [self._values[x._id] for x in instruction.inputs]
        alive = [position for position, value in enumerate(inputs) if value is not _DEAD]
        if operation.type in _MERGES and alive:
            outputs = [inputs[alive[0]], constant(alive[0])]
        elif len(alive) < len(inputs) or not self._skipped.isdisjoint(operation.control_inputs):
            self._skipped.add(operation)
            outputs = [_DEAD] * len(instruction.outputs)
        elif operation.type in _SWITCHES:
            outputs = [_DEAD, inputs[0]] if inputs[1] else [inputs[0], _DEAD]
        else:
            return False
        self._values.update(zip((y._id for y in instruction.outputs), outputs, strict=True))
        return True

    def _apply(self, instruction: _Instruction) -> None:
        from tfcore._autodiff import custom  # which replays gradient functions in turn

        operation, attrs = instruction.operation, instruction.attrs
        inputs = [self._values[x._id] for x in instruction.inputs]
        if "_gradient_op_type" in attrs and (replayed := custom.replay(operation, inputs, self)):
            outputs = replayed
        elif operation.type == "Identity" and "_gradient_op_type" not in attrs:
            outputs = inputs
        elif instruction.is_call:
            outputs = Replay(self.body.callees(operation)[0], inputs).results
        elif self._graph is None:
            outputs = self._run(instruction, inputs)
        else:
            outputs = self._copy(instruction, inputs, self._graph)
        for old, new in zip(instruction.outputs, outputs, strict=False):
            self._values.setdefault(old._id, new)

    def _run(self, instruction: _Instruction, inputs: list[Any]) -> list[Any]:
        from tfcore._autodiff import custom

        operation, attrs = instruction.operation, instruction.attrs
        op = operation.type
        if op == "Const":
            return [attrs["value"][1]]
        if op in LOOPS:
            condition, body = self.body.callees(operation)
            while _is_true(Replay(condition, inputs).results[0]):
                inputs = Replay(body, inputs).results
            return inputs
        if op in ("If", "StatelessIf", "Case", "StatelessCase"):
            branches = self.body.callees(operation)
            choice = int(_is_true(inputs[0]) if op.endswith("If") else inputs[0])
            return Replay(
                branches[choice if 0 <= choice < len(branches) else -1], inputs[1:]
            ).results
        if op == "EagerPyFunc":
            return _callbacks.call(attrs["token"][1].decode(), inputs)
        if any(kind == "func" for kind, _ in attrs.values()):  # Only a graph has a library.
            graph = FuncGraph(op, None)
            parameters = [graph.add_parameter(x.dtype, x.shape) for x in inputs]
            with graph.as_default():
                return graph.define(self._copy(instruction, parameters, graph)).run(inputs)
        names = get_schema(op).attrs
        declared = {k: v for k, v in attrs.items() if k in names or k == _core.CONFINEMENT_ATTR}
        if "_gradient_op_type" in attrs:
            return custom.run_with_override(operation, inputs, declared)
        return run_op(op, inputs, declared)

    def _copy(self, instruction: _Instruction, inputs: list[Any], graph: Graph) -> list[Any]:
        attrs = {
            key: self._with_functions_in(graph, value)
            for key, value in instruction.attrs.items()
            if key not in ("_class", "_output_shapes")
        }
        outputs = run_op(instruction.operation.type, inputs, attrs)
        for old, new in zip(instruction.outputs, outputs, strict=False):
            with suppress(ValueError):  # A file may record shapes wrongly.
                new.set_shape(old.shape)
            if old.dtype is _dtypes.variant:
                copy_handle_data(old, new)
        return outputs

    def _with_functions_in(self, graph: Graph, attr: Attr) -> Attr:
        kind, value = attr
        if kind == "list" and value and value[0][0] == "func":
            return kind, tuple(self._with_functions_in(graph, item) for item in value)
        if kind != "func":
            return attr
        return kind, (graph._add_definition(self.body.definition_of(value[0])), value[1])


def _is_true(predicate: Any) -> bool:
    """As If and While take it: a scalar by its value, and any other tensor unless it is empty."""
    return bool(predicate) if predicate.shape.rank == 0 else predicate.shape.num_elements() != 0

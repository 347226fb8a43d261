"""The gradient of an If, a Case or a call in a graph. A call is a choice among one branch."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_op, apply_single
from tfcore._attrs import Attr
from tfcore._autodiff.functions import (
    BackwardGraph,
    Forward,
    describe_like,
    differentiable_outputs,
    function_attr,
    index_of,
    shapes_attr,
    types_attr,
)
from tfcore._autodiff.replay import body_of, functions_of
from tfcore._autodiff.values import dense, filled, flatten_gradients, pack_gradients
from tfcore._convert import constant
from tfcore._operation import Operation
from tfcore._shape import TensorShape
from tfcore._tracing.definition import Definition


def branch_gradient(operation: Operation, gradients: list[Any], wanted: list[bool]) -> list[Any]:
    kind = next((k for k in ("If", "Case") if operation.type in (k, "Stateless" + k)), "Call")
    first = 0 if kind == "Call" else 1
    graph, arguments = operation.graph, operation.inputs[first:]
    shapes = [x.shape for x in arguments]
    forwards = [
        Forward(body_of(graph, f), arguments, shapes, graph) for f in functions_of(operation)
    ]
    seeded = differentiable_outputs(operation.outputs, gradients)
    asked = [i for i in range(len(arguments)) if wanted[first + i]]

    backwards = [BackwardGraph(forward) for forward in forwards]
    results = [backward.differentiate(seeded, asked) for backward in backwards]
    if kind != "Call":
        _make_alike(backwards, results, asked)
    outputs = [
        [backward._adopt(tensor) for tensor in flatten_gradients(result)]
        for backward, result in zip(backwards, results, strict=True)
    ]
    if not outputs[0]:
        return [None] * len(wanted)

    inputs = [gradients[i] for i in seeded] + _supply_captures(operation, kind, backwards)
    definitions = [_define(b, backwards, ys) for b, ys in zip(backwards, outputs, strict=True)]
    if kind == "Call":
        values = definitions[0].call(inputs)
    else:
        values = _add_choice(kind, operation.inputs[0], inputs, definitions)
    by_argument = dict(zip(asked, pack_gradients(results[0], values), strict=True))
    return [by_argument.get(i - first) for i in range(len(wanted))]


def _make_alike(backwards: list[BackwardGraph], results: list[list[Any]], asked: list[int]) -> None:
    """Makes every branch give a dense gradient for each input for which one of them has any."""
    for position, argument in enumerate(asked):
        dtype = next((r[position].dtype for r in results if r[position] is not None), None)
        for backward, result in zip(backwards, results, strict=True) if dtype else ():
            with backward.as_default():
                if result[position] is None:
                    result[position] = filled(backward.forward.inputs[argument], 0, dtype)
                result[position] = dense(result[position])


def _supply_captures(operation: Operation, kind: str, backwards: list[BackwardGraph]) -> list[Any]:
    """A tensor from outside for each capture of each branch. The node gains outputs as needed."""
    forwards = [backward.forward for backward in backwards]
    count = len(operation.outputs)
    for backward in backwards:
        own = backward.forward
        for tensor in backward.external_captures:
            is_inner = backward.is_forward(tensor) and not backward.is_free_to_read(tensor)
            if is_inner and index_of(tensor, own.outputs) is None:
                for forward in forwards:
                    forward.outputs.append(tensor if forward is own else _stand_in(forward, tensor))
    if len(forwards[0].outputs) > count:
        operation.graph._core.extend_node(operation._id, _changes(operation, kind, forwards), [])

    arguments, outputs = operation.inputs[kind != "Call" :], operation.outputs
    supplied: list[Any] = []
    for backward in backwards:
        for tensor in backward.external_captures:
            if (position := backward.forward.position_of(tensor)) is not None:
                supplied.append(arguments[position])
            elif (position := index_of(tensor, backward.forward.outputs)) is not None:
                output = outputs[position]
                supplied.append(describe_like(output, tensor) if kind == "Call" else output)
            else:
                supplied.append(tensor)
    return supplied


def _stand_in(forward: Forward, tensor: Any) -> Any:
    """What a branch gives in place of a value that only another branch's gradient reads."""
    with forward.graph.as_default():
        if tensor.dtype is _dtypes.variant:
            return apply_single("OptionalNone")
        if tensor.dtype is _dtypes.resource:
            return next(x for x in forward.inputs if x.dtype is _dtypes.resource)
        return constant([], tensor.dtype)


def _common_shapes(outputs: Sequence[Sequence[Any]]) -> list[TensorShape]:
    return [
        reduce(TensorShape.most_specific_compatible_shape, [y.shape for y in column])
        for column in zip(*outputs, strict=True)
    ]


def _changes(
    operation: Operation, kind: str, forwards: list[Forward]
) -> tuple[tuple[str, Attr], ...]:
    functions = [function_attr(operation, forward.define()) for forward in forwards]
    changes = {"Tout": types_attr(forwards[0].outputs)}
    if kind == "Call":
        changes["f"] = functions[0]
    else:
        changes["output_shapes"] = shapes_attr(_common_shapes([f.outputs for f in forwards]))
    if kind == "If":
        changes["else_branch"], changes["then_branch"] = functions
    elif kind == "Case":
        changes["branches"] = ("list", tuple(functions))
    return tuple(changes.items())


def _define(own: BackwardGraph, backwards: list[BackwardGraph], outputs: list[Any]) -> Definition:
    """Each branch takes the gradients, and then the captures of all branches."""
    inputs = list(own.parameters)
    for backward in backwards:
        for capture in backward.internal_captures:
            inputs.append(capture if backward is own else own.add_parameter(capture.dtype, None))
    return own.define(outputs, inputs)


def _add_choice(kind: str, choice: Any, inputs: list[Any], branches: list[Definition]) -> list[Any]:
    functions: dict[str, Any] = {"branches": branches}
    if kind == "If":
        functions = {"else_branch": branches[0], "then_branch": branches[1]}
    op = kind if any(branch.is_stateful for branch in branches) else "Stateless" + kind
    shapes = _common_shapes([branch.outputs for branch in branches])
    dtypes = branches[0].output_dtypes
    return list(apply_op(op, choice, inputs, Tout=dtypes, output_shapes=shapes, **functions))

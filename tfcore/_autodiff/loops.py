"""The gradient of a While node: a second loop that runs through the iterations in reverse.

The first loop gains a counter, and a list for each tensor of its body that the second one reads.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce
from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_op, apply_single
from tfcore._autodiff.functions import (
    BackwardGraph,
    Forward,
    describe_like,
    differentiable_outputs,
    function_attr,
    shapes_attr,
    types_attr,
)
from tfcore._autodiff.graphs import GraphHistory
from tfcore._autodiff.replay import body_of, functions_of
from tfcore._autodiff.values import dense, filled
from tfcore._convert import constant
from tfcore._indexed_slices import IndexedSlices
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tracing.graph import FuncGraph

_SCALAR = TensorShape([])
_SLICE_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


class _BackwardBody(BackwardGraph):
    """Reads the forward body's tensors from lists, at the iteration that it is undoing."""

    def __init__(self, forward: Forward, fixed: Collection[int]) -> None:
        super().__init__(forward)
        self._fixed = fixed
        remaining = self.add_parameter(_dtypes.int32, [], "remaining")
        with self.as_default():
            self.iteration = remaining - 1
        #: By id: a forward tensor, the parameter for its list, and its value here.
        self.saved: dict[int, tuple[SymbolicTensor, SymbolicTensor, SymbolicTensor]] = {}

    def is_free_to_read(self, tensor: Any) -> bool:
        return self.forward.position_of(tensor) in self._fixed

    def capture(self, tensor: Any) -> SymbolicTensor:
        if not self.is_forward(tensor) or self.is_free_to_read(tensor):
            return super().capture(tensor)
        if id(tensor) not in self.saved:
            history = self._placeholder(_dtypes.variant, [], "history", None)
            with self.as_default(), self.control_dependencies(None):
                item = apply_op(
                    "TensorListGetItem", history, self.iteration, -1, element_dtype=tensor.dtype
                )
            self.saved[id(tensor)] = tensor, history, describe_like(item, tensor)
        return self.saved[id(tensor)][2]


def loop_gradient(operation: Operation, gradients: list[Any], wanted: list[bool]) -> list[Any]:
    graph, starts, ends = operation.graph, operation.inputs, operation.outputs
    shapes = [y.shape for y in ends]
    condition, body = (
        Forward(body_of(graph, f), starts, shapes, graph) for f in functions_of(operation)
    )
    fixed = {
        i
        for i, (x, y) in enumerate(zip(body.inputs, body.outputs, strict=True))
        if x is y or x.dtype is _dtypes.resource
    }
    seeded = set(differentiable_outputs(ends, gradients)) - fixed
    involved = _between(body, {i for i, wants in enumerate(wanted) if wants}, seeded)
    carried, summed = sorted(involved - fixed), sorted(involved & fixed)
    results = [gradients[i] if i in fixed else None for i in range(len(starts))]
    if not carried:
        return results

    backward = _BackwardBody(body, fixed)
    found = backward.differentiate(carried, carried + summed)
    initial = [filled(ends[i], 0) if gradients[i] is None else gradients[i] for i in carried]
    for parameter, i in zip(backward.parameters[1:], carried, strict=True):
        # A value's shape may change from one iteration to the next, and its gradient's with it.
        shapes[i] = parameter.shape.most_specific_compatible_shape(body.inputs[i].shape)
    with backward.as_default():
        updated = [
            filled(body.inputs[i], 0) if g is None else dense(g)
            for i, g in zip(carried, found, strict=False)
        ]
    positions = list(carried)
    for i, gradient in zip(summed, found[len(carried) :], strict=True):
        if gradient is not None:
            positions.append(i)
            initial.append(
                filled(starts[i], 0, gradient.dtype) if results[i] is None else results[i]
            )
            shapes[i] = initial[-1].shape
            with backward.as_default():
                total = backward.add_parameter(gradient.dtype, shapes[i], "total")
                updated.append(_add_in_place(total, gradient))
    updated = [backward._adopt(tensor) for tensor in updated]

    count, *lists = _extend(
        operation, condition, body, [saved[0] for saved in backward.saved.values()]
    )
    constants: list[Any] = lists
    for tensor in backward.external_captures:
        position = body.position_of(tensor)
        constants.append(tensor if position is None else starts[position])
    changing = [_SCALAR] + [shapes[i] for i in positions]
    totals = _add_loop(backward, [count, *initial], updated, changing, constants)
    for i, total in zip(positions, totals[1:], strict=False):
        if total.dtype is not _dtypes.variant and starts[i].dtype is not _dtypes.resource:
            total.set_shape(starts[i].shape)
        results[i] = total
    return results


def _between(body: Forward, wanted: set[int], seeded: set[int]) -> set[int]:
    """The loop variables that, in some iteration, lie on a way from a wanted to a seeded one."""
    history = GraphHistory()
    positions = {history.source(x): i for i, x in enumerate(body.inputs)}
    edges = set()
    for after, output in enumerate(body.outputs):
        seen, pending = set(), [history.source(output)]
        while pending:
            if (source := pending.pop()) is not None and source not in seen:
                seen.add(source)
                pending += source[0].sources
        edges |= {(positions[source], after) for source in seen if source in positions}
    while more := {after for before, after in edges if before in wanted} - wanted:
        wanted = wanted | more
    while more := {before for before, after in edges if after in seeded} - seeded:
        seeded = seeded | more
    return wanted & seeded


def _add_in_place(total: Any, gradient: Any) -> Any:
    """A gradient that is zero but for a few rows, a slice or an item changes only those, so that a
    loop over a sequence does not take time in proportion to the square of its length."""
    if isinstance(gradient, IndexedSlices):
        rows = apply_single("ExpandDims", gradient.indices, 1)
        return apply_single("TensorScatterAdd", total, rows, gradient.values)
    op = gradient.op
    if op.type == "AddN":
        return reduce(_add_in_place, op.inputs, total)
    if op.type == "StridedSliceGrad":
        _, *bounds, values = op.inputs
        masks = {name: op.get_attr(name) for name in _SLICE_MASKS}
        part = apply_single("StridedSlice", total, *bounds, **masks) + values
        return apply_single("TensorStridedSliceUpdate", total, *bounds, part, **masks)
    if op.type == "TensorListSetItem" and op.inputs[0].op.type == "TensorListReserve":
        _, index, item = op.inputs
        if item.dtype is not _dtypes.variant:
            shape = apply_single("Shape", item)
            item += apply_single("TensorListGetItem", total, index, shape, element_dtype=item.dtype)
            return apply_single("TensorListSetItem", total, index, item)
    return apply_single("AddN", [total, gradient])


def _extend(
    operation: Operation, condition: Forward, body: Forward, saved: list[SymbolicTensor]
) -> list[SymbolicTensor]:
    """Makes the loop count its iterations and list each saved tensor, and returns those outputs."""
    graph, shapes = operation.graph, [y.shape for y in operation.outputs]
    with graph.as_default(), graph.control_dependencies(None):
        starts: list[Any] = [constant(0)]
        starts += [apply_single("EmptyTensorList", -1, -1, element_dtype=x.dtype) for x in saved]
    for forward in (condition, body):
        forward.inputs += [forward.graph.add_parameter(x.dtype, []) for x in starts]
    counter, *lists = body.inputs[len(shapes) :]
    with body.graph.as_default():
        body.outputs.append(counter + 1)
        body.outputs += [
            apply_single("TensorListPushBack", *p) for p in zip(lists, saved, strict=True)
        ]
    changes = {
        "T": types_attr(body.inputs),
        "cond": function_attr(operation, condition.define()),
        "body": function_attr(operation, body.define()),
        "output_shapes": shapes_attr(shapes + [_SCALAR] * len(starts)),
    }
    graph._core.extend_node(operation._id, tuple(changes.items()), [x._id for x in starts])
    return [
        describe_like(y, x) for y, x in zip(operation.outputs[len(shapes) :], starts, strict=True)
    ]


def _add_loop(
    backward: _BackwardBody,
    initial: list[Any],
    updated: list[Any],
    shapes: list[TensorShape],
    constants: list[Any],
) -> list[Any]:
    unchanged = [saved[1] for saved in backward.saved.values()] + backward.internal_captures
    inputs = backward.parameters + unchanged
    body = backward.define([backward.iteration, *updated, *unchanged], inputs)
    test = FuncGraph("backward_condition", None)
    remaining, *_ = [test.add_parameter(x.dtype, None) for x in inputs]
    with test.as_default():
        condition = test.define([remaining > 0], test.parameters)
    shapes = shapes + [x.shape for x in unchanged]
    op = "While" if body.is_stateful else "StatelessWhile"
    return list(apply_op(op, initial + constants, cond=condition, body=body, output_shapes=shapes))

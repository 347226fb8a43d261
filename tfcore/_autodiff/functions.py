"""What the gradients of calls, conditionals and loops share.

A function is copied, and its gradient is built as another function that reads tensors of the copy.
Those then become further results of the copy, which takes the original's place.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcore import _dtypes
from tfcore._attrs import Attr
from tfcore._autodiff.graphs import GraphHistory
from tfcore._autodiff.replay import Body, Replay
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import Tensor
from tfcore._tracing.definition import Definition, copy_handle_data
from tfcore._tracing.graph import FuncGraph

# These are computed going forwards, since their results are smaller than their inputs.
_MEASURES = ("Shape", "Size", "Rank", "TensorListLength")


class Forward:
    """A private copy of a function's body, for arguments like these, of these shapes."""

    def __init__(
        self, body: Body, arguments: Sequence[Any], shapes: Sequence[TensorShape], outer: Any
    ) -> None:
        self.graph = FuncGraph("forward", outer)
        self.graph.jit_compile = getattr(body.graph, "jit_compile", None)
        self.inputs: list[SymbolicTensor] = []
        for declared, argument, shape in zip(body.inputs, arguments, shapes, strict=True):
            known = shape if declared.shape.rank is None else declared.shape
            self.inputs.append(self.graph.add_parameter(declared.dtype, known, like=argument))
        with self.graph.as_default():
            self.outputs: list[Any] = Replay(body, self.inputs).results
        self.measures: dict[Any, Operation] = {}

    def position_of(self, tensor: Any) -> int | None:
        """Which input it is, if any."""
        return index_of(tensor, self.inputs)

    def define(self) -> Definition:
        return self.graph.define(self.outputs, self.inputs)


def index_of(tensor: Any, tensors: Sequence[Any]) -> int | None:
    return next((i for i, other in enumerate(tensors) if other is tensor), None)


class BackwardGraph(FuncGraph):
    """The gradient of a `Forward`, whose tensors it captures."""

    def __init__(self, forward: Forward) -> None:
        super().__init__("backward", forward.graph)
        self.forward = forward
        self.jit_compile = forward.graph.jit_compile

    def differentiate(self, outputs: Sequence[int], inputs: Sequence[int]) -> list[Any]:
        """Adds a parameter for the gradient of each output, and gives those of the inputs."""
        targets = [self.forward.outputs[i] for i in outputs]
        seeds = [self.add_parameter(y.dtype, y.shape, "gradient") for y in targets]
        with self.as_default():
            return GraphHistory().gradient(targets, seeds, [self.forward.inputs[i] for i in inputs])

    def is_forward(self, tensor: Any) -> bool:
        return isinstance(tensor, SymbolicTensor) and tensor.graph is self.forward.graph

    def is_free_to_read(self, tensor: Any) -> bool:
        """Whether a forward tensor is at hand without being saved."""
        return self.forward.position_of(tensor) is not None

    def _adopt(self, tensor: Any) -> SymbolicTensor:
        if self.is_forward(tensor) and tensor.op.type == "Const":
            attrs = dict(tensor.graph._core.node_attrs(tensor.op._id))
            return self._add_node("Const", (), attrs, None)._output(0)
        return super()._adopt(tensor)

    def _add_node(
        self, op: str, inputs: Sequence[Tensor], attrs: dict[str, Attr], name: str | None
    ) -> Operation:
        if op not in _MEASURES or not self.is_forward(inputs[0]) or self.is_free_to_read(inputs[0]):
            return super()._add_node(op, inputs, attrs, name)
        key, measures = (op, id(inputs[0]), attrs.get("out_type")), self.forward.measures
        if key not in measures:
            measures[key] = self.forward.graph._add_node(op, inputs, attrs, None)
        return measures[key]


def differentiable_outputs(outputs: Sequence[Any], gradients: Sequence[Any]) -> list[int]:
    """The positions of the outputs that have a gradient. A handle's goes straight to its input."""
    return [
        i for i, g in enumerate(gradients) if g is not None and outputs[i].dtype != _dtypes.resource
    ]


def function_attr(operation: Operation, definition: Definition) -> Attr:
    return "func", (operation.graph._add_definition(definition), ())


def types_attr(tensors: Sequence[Any]) -> Attr:
    return "list", tuple(("type", tensor.dtype.base_dtype._number) for tensor in tensors)


def shapes_attr(shapes: Sequence[TensorShape]) -> Attr:
    return "list", tuple(("shape", shape._dims) for shape in shapes)


def describe_like(tensor: SymbolicTensor, model: Any) -> SymbolicTensor:
    """Gives a tensor what is known of another with the same value."""
    tensor.set_shape(model.shape)
    copy_handle_data(model, tensor)
    return tensor

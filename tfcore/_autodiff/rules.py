"""Going back through one step."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from tfcore import _context, _core, _recording, errors
from tfcore._attrs import Attr, decode_attr
from tfcore._autodiff.history import Step, alias
from tfcore._autodiff.registry import python_rules, rule_of
from tfcore._autodiff.values import dense, dtype_number, is_differentiable, run_op, zeros_where_none
from tfcore._convert import to_tensor
from tfcore._indexed_slices import IndexedSlices
from tfcore._operation import Operation
from tfcore._schema import get_schema
from tfcore._tensor import EagerTensor


class Bridge:
    """What the runtime's rules call when their ops must be recorded, or join a graph."""

    @staticmethod
    def apply(op: str, attrs: _core.Attrs, inputs: list[Any]) -> list[Any]:
        return run_op(op, inputs, dict(attrs))

    @staticmethod
    def describe(tensor: Any) -> tuple[int, _core.Dims]:
        return dtype_number(tensor), tensor.shape._dims

    @staticmethod
    def value(tensor: Any) -> EagerTensor | None:
        # A float constant may turn out to be a captured tensor, or be fed.
        if is_differentiable(tensor):
            return None
        known: EagerTensor | None = tensor.graph._core.value_of(tensor._id)
        return known


class EagerOperation:
    """An op that has run, as a registered gradient function sees it."""

    def __init__(self, step: Step, outputs: Sequence[Any]) -> None:
        self.type = self.name = step.op
        self.inputs = tuple(step.inputs)
        self.outputs = list(outputs)
        self._attrs = step.attrs

    def get_attr(self, name: str) -> Any:
        if name in self._attrs:
            return decode_attr(self._attrs[name])
        schema = get_schema(self.type)
        if name not in schema.attrs:
            raise ValueError(f"Operation '{self.type}' has no attribute named '{name}'.")
        return schema.default_of(name)


def step_back(step: Step, gradients: list[Any], wanted: list[bool]) -> list[Any]:
    """The gradients of a step's inputs, from those of its outputs. Any may be None."""
    if step.op not in ("Identity", "ReadVariableOp"):
        gradients = list(map(dense, gradients))
    elif step.operation is None or not override_of(step.operation):
        return gradients
    if step.backward is not None:
        return step.backward(gradients, wanted)
    if step.operation is not None:
        return _node_back(step.operation, gradients, wanted)
    outputs = step.outputs
    is_seen = bool(_recording.state.recorders) or _context.building_graph() is not None
    if is_seen:
        outputs = [
            alias(y, (step, i)) if isinstance(y, EagerTensor) and is_differentiable(y) else y
            for i, y in enumerate(outputs)
        ]
    if step.op in python_rules:
        return _python_rule(python_rules[step.op], EagerOperation(step, outputs), gradients)
    attrs = tuple(step.attrs.items())
    return _builtin_rule(step.op, attrs, step.inputs, outputs, gradients, wanted, is_seen)


def override_of(operation: Operation) -> str:
    """The name of the gradient that a node has in place of its op's, if any."""
    kind, name = operation.graph._core.node_attr(operation._id, "_gradient_op_type")
    return str(name.decode()) if kind == "string" else ""


def warn_of_lost_gradient(operation: Operation) -> None:
    warnings.warn(
        f"The custom gradient of '{operation.name}' was not saved with it, so the ops that it "
        "replaced are differentiated instead.",
        stacklevel=2,
    )


def _node_back(operation: Operation, gradients: list[Any], wanted: list[bool]) -> list[Any]:
    # These build on the walk that calls this module.
    from tfcore._autodiff import branches, custom, loops, py_functions

    op, inputs, core = operation.type, operation.inputs, operation.graph._core
    # Being differentiated may have given the node more inputs and outputs.
    wanted = wanted + [False] * (len(inputs) - len(wanted))
    gradients = gradients + [None] * (len(operation.outputs) - len(gradients))
    if override := override_of(operation):
        if (backward := custom.backward_of(operation)) is not None:
            return backward(gradients, wanted)
        if override in python_rules:
            return _python_rule(python_rules[override], operation, gradients)
        if rule_of(override).kind in ("rule", "none"):
            op = override
        elif not override.startswith("CustomGradient"):
            raise LookupError(f"No gradient named '{override}' is registered.")
        else:
            warn_of_lost_gradient(operation)
    if op in python_rules:
        return _python_rule(python_rules[op], operation, gradients)
    if op == "EagerPyFunc":
        return py_functions.py_function_gradient(operation, gradients, wanted)
    if op in ("While", "StatelessWhile"):
        return loops.loop_gradient(operation, gradients, wanted)
    if rule_of(op).kind == "functions" or core.library().signature(op) is not None:
        return branches.branch_gradient(operation, gradients, wanted)
    attrs = core.node_attrs(operation._id)
    return _builtin_rule(op, attrs, inputs, operation.outputs, gradients, wanted, True)


def _builtin_rule(
    op: str,
    attrs: tuple[tuple[str, Attr], ...],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    gradients: list[Any],
    wanted: list[bool],
    is_seen: bool,
) -> list[Any]:
    try:
        results = _core.run_gradient(
            op, attrs, inputs, outputs, gradients, wanted, Bridge if is_seen else None
        )
    except errors.NotFoundError as error:
        rule = rule_of(op)
        if rule.kind == "rule" and op != "PreventGradient":
            raise
        advice = " Register one with tf.RegisterGradient, or use tf.stop_gradient."
        raise LookupError(error.message + ("" if rule.kind == "rule" else advice)) from None
    return [IndexedSlices(*result) if type(result) is tuple else result for result in results]


def _python_rule(rule: Callable[..., Any] | None, op: Any, gradients: list[Any]) -> list[Any]:
    if rule is None:
        return [None] * len(op.inputs)
    results = rule(op, *zeros_where_none(gradients, op.outputs))
    results = list(results) if isinstance(results, list | tuple) else [results]
    return checked_gradients(results, op.inputs, f"The gradient function of {op.type}")


def checked_gradients(gradients: Sequence[Any], inputs: Sequence[Any], who: str) -> list[Any]:
    """What a user's function returned, as tensors, IndexedSlices and Nones."""
    if len(gradients) != len(inputs):
        raise ValueError(f"{who} must return {len(inputs)} gradients, not {len(gradients)}.")
    return [
        g if g is None or isinstance(g, IndexedSlices) else to_tensor(g, hint=x.dtype.base_dtype)
        for g, x in zip(gradients, inputs, strict=True)
    ]

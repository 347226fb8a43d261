"""What can be known of a graph's tensor before it runs."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcore import _core, errors
from tfcore._literals import to_eager
from tfcore._operand import Operand
from tfcore._schema import find_schema
from tfcore._tensor import EagerTensor, Tensor

_MAX_DEPTH = 24
_MAX_ELEMENTS = 1 << 16


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """The NumPy value of an eager tensor, or of a graph's if it follows from constants and shapes.

    It is None for other tensors and for variables. Any other value comes back as it is. With
    `partial`, a shape or a stack of scalars may have None for its unknown elements.
    """
    if not isinstance(tensor, Tensor):
        return None if isinstance(tensor, Operand) else tensor
    value = _fold(tensor, {}, _MAX_DEPTH)
    if value is not None:
        return value.numpy() if value.dtype.is_numpy_compatible else None
    op = getattr(tensor, "op", None)
    if partial and op is not None and op.type == "Pack" and op.get_attr("axis") == 0:
        return np.array([get_static_value(item, True) for item in op.inputs], object)
    if partial and op is not None and op.type == "Shape" and op.inputs[0].ndim is not None:
        return np.array(op.inputs[0].shape.as_list(), object)
    return None


def static_int(value: Any) -> int | None:
    """A Python int for a scalar whose value is known."""
    known = get_static_value(value)
    return None if known is None else int(known)


def _fold(tensor: Any, known: dict[int, EagerTensor], depth: int) -> EagerTensor | None:
    if isinstance(tensor, EagerTensor):
        return tensor
    if id(tensor) not in known:
        value = _evaluate(tensor, known, depth) if depth else None
        if value is None:
            return None
        known[id(tensor)] = value
    return known[id(tensor)]


def _evaluate(tensor: Any, known: dict[int, EagerTensor], depth: int) -> EagerTensor | None:
    op = tensor.op
    if op.type == "Const":
        constant: EagerTensor = op.get_attr("value")
        return constant
    if op.type in ("Shape", "Size", "Rank"):
        shape = op.inputs[0].shape
        dims = shape.as_list() if shape.is_fully_defined() else None
        fact = {"Shape": dims, "Size": shape.num_elements(), "Rank": shape.rank}[op.type]
        return None if fact is None else to_eager(fact, tensor.dtype)
    schema = find_schema(op.type)
    if schema is None or schema.is_stateful or schema.has_refs or not op.inputs:
        return None
    is_opaque = any(attr.kind == "func" for attr in schema.attrs.values())
    size = tensor.shape.num_elements() or 0
    if is_opaque or op.type == "PlaceholderWithDefault" or size > _MAX_ELEMENTS:
        return None
    inputs = []
    for source in op.inputs:
        if (value := _fold(source, known, depth - 1)) is None:
            return None
        inputs.append(value)
    attrs = tuple((name, op.graph._core.node_attr(op._id, name)) for name in schema.attrs)
    try:
        result: EagerTensor = _core.PreparedOp(op.type, attrs).run(inputs)[tensor.value_index]
    except errors.OpError:
        return None
    return result

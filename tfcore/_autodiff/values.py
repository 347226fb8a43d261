"""Small operations on tensors and gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcore import _apply, _context, _dtypes, _recording
from tfcore._apply import apply_single
from tfcore._attrs import Attr
from tfcore._dtypes import DType
from tfcore._indexed_slices import IndexedSlices
from tfcore._schema import get_schema

INEXACT = frozenset(
    dtype._number
    for dtype in (
        _dtypes.float16,
        _dtypes.bfloat16,
        _dtypes.float32,
        _dtypes.float64,
        _dtypes.complex64,
        _dtypes.complex128,
    )
)
DIFFERENTIABLE = INEXACT | {_dtypes.resource._number, _dtypes.variant._number}


def dtype_number(tensor: Any) -> int:
    return getattr(tensor, "_dtype_number", None) or int(tensor.dtype.base_dtype._number)


def is_differentiable(tensor: Any) -> bool:
    return dtype_number(tensor) in DIFFERENTIABLE


def run_op(op: str, inputs: Sequence[Any], attrs: dict[str, Attr]) -> list[Any]:
    """Applies an op to a flat list of tensors, with all its attributes encoded."""
    graph = _context.building_graph()
    outputs: list[Any]
    if graph is None:
        outputs = _apply.kernel_for(get_schema(op), attrs).run(inputs)
    else:
        outputs = graph._add_node(op, inputs, attrs, None).outputs
    if _recording.state.recorders:
        _recording.record(op, inputs, attrs, outputs)
    return outputs


def dense(gradient: Any) -> Any:
    return gradient._as_tensor() if isinstance(gradient, IndexedSlices) else gradient


def shape_of(tensor: Any) -> Any:
    """A list of ints if it is known, or else a tensor. For a handle, its variable's."""
    if tensor.dtype is _dtypes.resource:
        return apply_single("VariableShape", tensor)
    shape = tensor.shape
    return shape.as_list() if shape.is_fully_defined() else apply_single("Shape", tensor)


def filled(like: Any, value: int, dtype: DType | None = None) -> Any:
    """A constant of a tensor's shape that does not depend on its values. A handle needs `dtype`."""
    if like.dtype is _dtypes.variant or like.dtype is _dtypes.string:
        return apply_single("ZerosLike", like)
    scalar = apply_single("Cast", value, DstT=dtype or like.dtype.base_dtype)
    return apply_single("Fill", shape_of(like), scalar)


def zeros_where_none(gradients: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
    """The gradients as a user's function gets them: None only for a handle."""
    return [
        filled(y, 0) if g is None and y.dtype is not _dtypes.resource else g
        for g, y in zip(gradients, outputs, strict=False)
    ]


def add_gradients(terms: Sequence[Any]) -> Any:
    """The sum, which is sparse if all terms are."""
    if len(terms) == 1:
        return terms[0]
    if not all(isinstance(term, IndexedSlices) for term in terms):
        return apply_single("AddN", [dense(term) for term in terms])
    indices = [term.indices for term in terms]
    if len({index.dtype for index in indices}) > 1:
        indices = [apply_single("Cast", index, DstT=_dtypes.int64) for index in indices]
    values = apply_single("ConcatV2", [term.values for term in terms], 0)
    return IndexedSlices(values, apply_single("ConcatV2", indices, 0), terms[0].dense_shape)


def flatten_gradients(gradients: Sequence[Any]) -> list[Any]:
    """The tensors in a list of gradients, some of which may be None or sparse."""
    tensors: list[Any] = []
    for gradient in gradients:
        if isinstance(gradient, IndexedSlices):
            tensors += gradient._components()
        elif gradient is not None:
            tensors.append(gradient)
    return tensors


def pack_gradients(like: Sequence[Any], tensors: Sequence[Any]) -> list[Any]:
    """Undoes `flatten_gradients(like)`, with other tensors."""
    remaining = iter(tensors)
    gradients: list[Any] = []
    for gradient in like:
        if isinstance(gradient, IndexedSlices):
            gradients.append(IndexedSlices(*(next(remaining) for _ in gradient._components())))
        else:
            gradients.append(None if gradient is None else next(remaining))
    return gradients

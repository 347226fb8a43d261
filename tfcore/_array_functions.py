"""Everyday functions that make tensors and rearrange them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_op, apply_single
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._tensor import Tensor

__all__ = [
    "cast",
    "concat",
    "expand_dims",
    "fill",
    "gather",
    "identity",
    "ones",
    "ones_like",
    "rank",
    "reshape",
    "shape",
    "size",
    "squeeze",
    "stack",
    "tile",
    "transpose",
    "unstack",
    "where",
    "zeros",
    "zeros_like",
]


def index_tensor(value: Any) -> Tensor:
    """Converts a shape or a list of axes, which is of integers even when it is empty."""
    tensor = to_tensor(value)
    is_empty = tensor.shape.num_elements() == 0
    return to_tensor([], _dtypes.int32) if is_empty and tensor.dtype.is_floating else tensor


def all_axes(tensor: Tensor) -> Tensor:
    if tensor.ndim is None:
        return apply_single("Range", 0, rank(tensor), 1)
    return to_tensor(range(tensor.ndim), _dtypes.int32)


def _refuse_layout(layout: Any) -> None:
    if layout is not None:
        raise NotImplementedError("tfcore has no distributed tensors, so layout must be None.")


def cast(x: Any, dtype: Any, name: str | None = None) -> Tensor:
    """Converts the elements to another dtype. Floats become integers by truncation."""
    tensor, wanted = convert_to_tensor(x), _dtypes.as_dtype(dtype).base_dtype
    if tensor.dtype.base_dtype is wanted:
        return tensor
    return apply_single("Cast", tensor, DstT=wanted, name=name)


def identity(input: Any, name: str | None = None) -> Tensor:
    """A tensor with the same value. In a graph, it gives that value a name."""
    return apply_single("Identity", input, name=name)


def fill(dims: Any, value: Any, name: str | None = None, layout: Any = None) -> Tensor:
    """A tensor of shape `dims` whose elements all equal a scalar."""
    _refuse_layout(layout)
    return apply_single("Fill", index_tensor(dims), value, name=name)


def _fill_with(number: int, shape: Any, dtype: Any, name: str, layout: Any) -> Tensor:
    wanted = _dtypes.as_dtype(dtype).base_dtype
    special = {_dtypes.bool: bool(number), _dtypes.string: number or b""}
    dims = index_tensor(shape)
    dims = reshape(dims, [1]) if dims.ndim == 0 else dims
    return fill(dims, to_tensor(special.get(wanted, number), wanted), name, layout)


def zeros(
    shape: Any, dtype: Any = _dtypes.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """A tensor of zeros."""
    return _fill_with(0, shape, dtype, name or "zeros", layout)


def ones(
    shape: Any, dtype: Any = _dtypes.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """A tensor of ones."""
    return _fill_with(1, shape, dtype, name or "ones", layout)


def zeros_like(
    input: Any, dtype: Any = None, name: str | None = None, layout: Any = None
) -> Tensor:
    """Zeros in the input's shape and, by default, its dtype."""
    tensor = to_tensor(input)
    return zeros(
        shape(tensor), tensor.dtype if dtype is None else dtype, name or "zeros_like", layout
    )


def ones_like(input: Any, dtype: Any = None, name: str | None = None, layout: Any = None) -> Tensor:
    """Ones in the input's shape and, by default, its dtype."""
    tensor = to_tensor(input)
    return ones(
        shape(tensor), tensor.dtype if dtype is None else dtype, name or "ones_like", layout
    )


def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The shape as a tensor, of int32 by default."""
    return apply_single("Shape", input, out_type=out_type, name=name)


def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The number of elements."""
    return apply_single("Size", input, out_type=out_type, name=name)


def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of dimensions."""
    return apply_single("Rank", input, name=name)


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """The same elements in another shape, in which one dimension may be -1."""
    return apply_single("Reshape", tensor, shape, name=name)


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Inserts a dimension of length 1."""
    return apply_single("ExpandDims", input, axis, name=name)


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Removes dimensions of length 1: those in `axis`, or else all."""
    axes = axis if axis is None or isinstance(axis, Sequence) else [operator.index(axis)]
    return apply_single("Squeeze", input, squeeze_dims=axes, name=name)


def transpose(a: Any, perm: Any = None, conjugate: bool = False, name: str = "transpose") -> Tensor:
    """Reorders the axes; by default, reverses them."""
    tensor = to_tensor(a)
    op = "ConjugateTranspose" if conjugate and tensor.dtype.is_complex else "Transpose"
    return apply_single(op, tensor, all_axes(tensor)[::-1] if perm is None else perm, name=name)


def concat(values: Any, axis: Any, name: str = "concat") -> Tensor:
    """Joins tensors along an axis that they have."""
    values = values if isinstance(values, list | tuple) else [values]
    if len(values) == 1:
        return identity(values[0], name)
    return apply_single("ConcatV2", values, axis, name=name)


def stack(values: Any, axis: int = 0, name: str = "stack") -> Tensor:
    """Joins tensors of one shape along a new axis."""
    items = list(values)
    if not items and axis == 0:
        return convert_to_tensor(values, name=name)
    return apply_single("Pack", items, axis=axis, name=name)


def unstack(
    value: Any, num: int | None = None, axis: int = 0, name: str = "unstack"
) -> list[Tensor]:
    """Splits a tensor into its slices along an axis."""
    tensor = to_tensor(value)
    if num is None and tensor.ndim is not None:
        if not -tensor.ndim <= axis < tensor.ndim:
            raise ValueError(f"Axis {axis} is out of range for shape {tensor.shape}.")
        num = tensor.shape[axis]
    if num is None:
        raise ValueError(f"Pass num, which cannot be inferred from shape {tensor.shape}.")
    return list(apply_op("Unpack", tensor, num=num, axis=axis, name=name))


def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """Repeats the whole tensor along each axis."""
    return apply_single("Tile", input, multiples, name=name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Picks slices along an axis, which by default is the first after the batch dimensions."""
    axis = batch_dims if axis is None else axis
    return apply_single("GatherV2", params, indices, axis, batch_dims=batch_dims, name=name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Picks from `x` where the condition holds and from `y` elsewhere.

    Without those two, it gives the indices of the true elements.
    """
    if x is None and y is None:
        return apply_single("Where", condition, name=name)
    if x is None or y is None:
        raise ValueError("Pass both x and y, or neither.")
    return apply_single("SelectV2", condition, x, y, name=name)

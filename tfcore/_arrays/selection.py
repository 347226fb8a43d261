"""Functions that pick elements, and put them in place."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
    known_rank,
    positive_axis,
)
from tfcore._convert import to_tensor
from tfcore._static import static_int
from tfcore._tensor import Tensor


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """A block of `size` elements from `begin`. A size of -1 reaches to the end."""
    return apply_single("Slice", input_, begin, size, name=name)


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """The op behind `tensor[...]`. Bit i of a mask qualifies item i of the bounds."""
    strides = tf.ones_like(begin) if strides is None else strides
    return apply_single(
        "StridedSlice",
        input_,
        begin,
        end,
        strides,
        begin_mask=begin_mask,
        end_mask=end_mask,
        ellipsis_mask=ellipsis_mask,
        new_axis_mask=new_axis_mask,
        shrink_axis_mask=shrink_axis_mask,
        name=name,
    )


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """Picks slices along an axis, which by default is the first after the batch dimensions."""
    indices = index_tensor(indices)
    if batch_dims < 0 and indices.ndim is not None:
        batch_dims += indices.ndim
    axis = batch_dims if axis is None else axis
    if hasattr(params, "sparse_read") and batch_dims == 0 and static_int(axis) == 0:
        rows: Tensor = params.sparse_read(indices, name=name)
        return rows
    return apply_single("GatherV2", params, indices, axis, batch_dims=batch_dims, name=name)


def gather_nd(
    params: Any,
    indices: Any,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """Picks the slices that the vectors along the last axis of `indices` point at."""
    indices = index_tensor(indices)
    if batch_dims:
        dims = dims_of(indices)
        if not 0 < batch_dims < len(dims):
            raise ValueError(f"batch_dims is {batch_dims}, but indices has shape {indices.shape}.")
        places = []
        for axis in range(batch_dims):
            place = tf.reshape(
                tf.range(dims[axis], dtype=indices.dtype), [-1] + [1] * (len(dims) - axis - 1)
            )
            places.append(tf.broadcast_to(place, [*dims[:-1], 1]))
        indices = tf.concat([*places, indices], -1)
    return apply_single(
        "GatherNd", params, indices, bad_indices_policy=bad_indices_policy or None, name=name
    )


def boolean_mask(tensor: Any, mask: Any, axis: Any = None, name: str = "boolean_mask") -> Tensor:
    """Keeps the slices where the mask is true. The mask's axes, from `axis` on, become one."""
    tensor, mask = to_tensor(tensor), to_tensor(mask)
    if not mask.ndim:
        raise ValueError("A boolean mask must have a known rank of at least 1.")
    first = 0 if axis is None else positive_axis(axis, known_rank(tensor))
    last = first + mask.ndim
    tensor.shape[first:last].assert_is_compatible_with(mask.shape)
    if mask.ndim > 1:
        dims = dims_of(tensor)
        tensor = tf.reshape(tensor, [*dims[:first], math.prod(dims[first:last]), *dims[last:]])
    elif tensor.dtype.is_floating:  # which makes the gradient dense
        tensor = apply_single("EnsureShape", tensor, shape=tensor.shape)
    return gather(tensor, where(tf.reshape(mask, [-1]))[:, 0], axis=first, name=name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Picks from `x` where the condition holds and from `y` elsewhere.

    Without those two, it gives the indices of the true elements.
    """
    if x is None and y is None:
        return apply_single("Where", condition, name=name)
    if x is None or y is None:
        raise ValueError("Pass both x and y, or neither.")
    return apply_single("SelectV2", condition, x, y, name=name)


def scatter_nd(
    indices: Any, updates: Any, shape: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Zeros of a shape, with `updates` added at the places that `indices` points at."""
    return apply_single(
        "ScatterNd",
        indices,
        updates,
        shape,
        bad_indices_policy=bad_indices_policy or None,
        name=name,
    )


def _scatter(
    op: str, tensor: Any, indices: Any, updates: Any, policy: str, name: str | None
) -> Tensor:
    return apply_single(op, tensor, indices, updates, bad_indices_policy=policy or None, name=name)


def tensor_scatter_nd_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """A copy of the tensor with `updates` at the places that `indices` points at."""
    return _scatter("TensorScatterUpdate", tensor, indices, updates, "", name)


def tensor_scatter_nd_add(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """`tensor_scatter_nd_update` that adds."""
    return _scatter("TensorScatterAdd", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_sub(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """`tensor_scatter_nd_update` that subtracts."""
    return _scatter("TensorScatterSub", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_min(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """`tensor_scatter_nd_update` that keeps the least value."""
    return _scatter("TensorScatterMin", tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_max(
    tensor: Any, indices: Any, updates: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """`tensor_scatter_nd_update` that keeps the greatest value."""
    return _scatter("TensorScatterMax", tensor, indices, updates, bad_indices_policy, name)


def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    """Turns flat indices into coordinates, with a row for each axis."""
    return apply_single("UnravelIndex", indices, dims, name=name)

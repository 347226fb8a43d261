"""Functions that make new tensors."""

from __future__ import annotations

import builtins
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
    invalid_argument,
    known_rank,
    positive_axis,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import static_int
from tfcore._tensor import Tensor


def _refuse_layout(layout: Any) -> None:
    if layout is not None:
        raise NotImplementedError("tfcore has no distributed tensors, so layout must be None.")


def fill(dims: Any, value: Any, name: str | None = None, layout: Any = None) -> Tensor:
    """A tensor of shape `dims` whose elements all equal a scalar."""
    _refuse_layout(layout)
    return apply_single("Fill", index_tensor(dims), value, name=name)


def _fill_with(number: int, shape: Any, dtype: Any, name: str, layout: Any) -> Tensor:
    wanted = tf.as_dtype(dtype).base_dtype
    special = {tf.bool: bool(number), tf.string: number or b""}
    dims = index_tensor(shape)
    dims = tf.reshape(dims, [1]) if dims.ndim == 0 else dims
    return fill(dims, to_tensor(special.get(wanted, number), wanted), name, layout)


def zeros(
    shape: Any, dtype: Any = tf.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """A tensor of zeros."""
    return _fill_with(0, shape, dtype, name or "zeros", layout)


def ones(
    shape: Any, dtype: Any = tf.float32, name: str | None = None, layout: Any = None
) -> Tensor:
    """A tensor of ones."""
    return _fill_with(1, shape, dtype, name or "ones", layout)


def _shape_of(tensor: Tensor) -> Any:
    return tensor.shape if tensor.shape.is_fully_defined() else tf.shape(tensor)


def zeros_like(
    input: Any, dtype: Any = None, name: str | None = None, layout: Any = None
) -> Tensor:
    """Zeros in the input's shape and, by default, its dtype."""
    tensor = to_tensor(input)
    if tensor.dtype is tf.variant and dtype in (None, tf.variant):
        return apply_single("ZerosLike", tensor, name=name)
    return zeros(_shape_of(tensor), dtype or tensor.dtype, name or "zeros_like", layout)


def ones_like(input: Any, dtype: Any = None, name: str | None = None, layout: Any = None) -> Tensor:
    """Ones in the input's shape and, by default, its dtype."""
    tensor = to_tensor(input)
    return ones(_shape_of(tensor), dtype or tensor.dtype, name or "ones_like", layout)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str = "range"
) -> Tensor:
    """Numbers from `start` up to, but without, `limit`. With one argument, from 0 up to that."""
    if limit is None:
        start, limit = 0, start
    bounds = [to_tensor(value, dtype and tf.as_dtype(dtype)) for value in (start, limit, delta)]
    if dtype is None:
        order = [tf.int32, tf.int64, tf.float16, tf.bfloat16, tf.float32, tf.float64]
        dtypes = [bound.dtype.base_dtype for bound in bounds]
        dtype = max(dtypes, key=lambda d: order.index(d) if d in order else -1)
    dtype = tf.as_dtype(dtype)
    wide = tf.int64 if dtype.is_integer and dtype is not tf.int32 else dtype
    bounds = [b if b.dtype is wide else tf.cast(b, wide) for b in bounds]
    return tf.cast(apply_single("Range", *bounds, name=name), dtype)


def linspace(start: Any, stop: Any, num: Any, name: str | None = None, axis: Any = 0) -> Tensor:
    """`num` evenly spaced values that include both ends, along a new axis."""
    first, last = to_matching_tensors([start, stop])
    if first.dtype.is_integer:
        first, last = first / 1, last / 1
    first, last = first + zeros_like(last), last + zeros_like(first)
    rank = known_rank(first) + 1
    axis = positive_axis(axis, rank)
    first, last = tf.expand_dims(first, axis), tf.expand_dims(last, axis)
    count = tf.cast(num, tf.int32)
    steps = tf.reshape(range(count), [-1 if i == axis else 1 for i in builtins.range(rank)])
    intervals = tf.maximum(count - 1, 1)
    values = first + (last - first) / tf.cast(intervals, first.dtype) * tf.cast(steps, first.dtype)
    return tf.where(tf.equal(steps, intervals), last, values, name=name)


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or a batch of them."""
    columns = num_rows if num_columns is None else num_columns
    if any((static_int(count) or 0) < 0 for count in (num_rows, columns)):
        raise invalid_argument(f"A matrix cannot have {num_rows} rows and {columns} columns.")
    on_diagonal = tf.equal(range(num_rows, dtype=tf.int32)[:, None], range(columns, dtype=tf.int32))
    matrix = tf.cast(on_diagonal, dtype, name)
    if batch_shape is None:
        return matrix
    batch = tf.cast(index_tensor(batch_shape), tf.int32)
    return tf.broadcast_to(matrix, tf.concat([batch, tf.shape(matrix)], 0), name)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Has `on_value` at each index along a new axis of length `depth`, and
    `off_value` elsewhere.
    """
    given = [
        to_tensor(v, hint=dtype and tf.as_dtype(dtype))
        for v in (on_value, off_value)
        if v is not None
    ]
    wanted = tf.as_dtype(dtype or (given[0].dtype if given else tf.float32)).base_dtype
    for value in given:
        if value.dtype.base_dtype is not wanted:
            raise TypeError(
                f"on_value and off_value must be {wanted.name}, not {value.dtype.name}."
            )
    on = ones([], wanted) if on_value is None else given[0]
    off = zeros([], wanted) if off_value is None else given[-1]
    return apply_single("OneHot", indices, depth, on, off, axis=axis, name=name or "one_hot")


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = tf.bool, name: str | None = None
) -> Tensor:
    """For each length, a row that is true in that many leading places."""
    lengths = to_tensor(lengths)
    limit = tf.maximum(tf.reduce_max(lengths), 0) if maxlen is None else to_tensor(maxlen)
    if limit.ndim:
        raise ValueError(f"maxlen must be a scalar, not of shape {limit.shape}.")
    places = range(limit, dtype=limit.dtype)
    return tf.cast(places < tf.cast(lengths, limit.dtype)[..., None], dtype, name)


def meshgrid(*args: Any, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    """Broadcasts vectors of coordinates over a grid.

    "xy" swaps its first two axes; "ij" does not.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f'indexing must be "xy" or "ij", not {indexing!r}.')
    axes = list(builtins.range(len(args)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    vectors = [tf.reshape(arg, [-1]) for arg in args]
    shape = [dims_of(vectors[axis])[0] for axis in axes]
    return [
        tf.broadcast_to(tf.reshape(vector, [-1 if i == axis else 1 for i in sorted(axes)]), shape)
        for vector, axis in zip(vectors, axes, strict=True)
    ]

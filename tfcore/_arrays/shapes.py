"""Functions that read or change a tensor's shape, and keep its elements."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    all_axes,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The shape as a tensor, of int32 by default."""
    return apply_single("Shape", input, out_type=out_type, name=name)


def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The number of elements."""
    return apply_single("Size", input, out_type=out_type, name=name)


def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of dimensions."""
    return apply_single("Rank", input, name=name)


def shape_n(input: Any, out_type: Any = tf.int32, name: str | None = None) -> list[Tensor]:
    """The shape of each tensor in a list."""
    return [shape(tensor, out_type, name) for tensor in input]


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """The same elements in another shape, in which one dimension may be -1."""
    return apply_single("Reshape", tensor, shape, name=name)


def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """Inserts a dimension of length 1."""
    return apply_single("ExpandDims", input, axis, name=name)


def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Removes dimensions of length 1: those in `axis`, or else all."""
    axes = None if axis is None else np.ravel(axis).tolist()
    return apply_single("Squeeze", input, squeeze_dims=axes, name=name)


def transpose(a: Any, perm: Any = None, conjugate: bool = False, name: str = "transpose") -> Tensor:
    """Reorders the axes; by default, reverses them."""
    tensor = to_tensor(a)
    if perm is None:
        count = tensor.ndim
        perm = all_axes(tensor)[::-1] if count is None else np.arange(count, dtype=np.int32)[::-1]
    op = "ConjugateTranspose" if conjugate and tensor.dtype.is_complex else "Transpose"
    return apply_single(op, tensor, perm, name=name)


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Repeats a tensor along its new axes and those of length 1."""
    return apply_single("BroadcastTo", input, shape, name=name)


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    """The shape that two shapes broadcast to, as a tensor."""
    return apply_single("BroadcastArgs", shape_x, shape_y)


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> tf.TensorShape:
    """What is known of the shape that two TensorShapes broadcast to."""
    x, y = tf.TensorShape(shape_x), tf.TensorShape(shape_y)
    if not x or not y:
        return tf.TensorShape(None)
    dims = []
    for a, b in zip(
        [1] * (len(y) - len(x)) + list(x), [1] * (len(x) - len(y)) + list(y), strict=True
    ):
        sizes = {a, b} - {1}
        if len(sizes - {None}) > 1:
            raise ValueError(f"Shapes {x} and {y} cannot be broadcast together.")
        dims.append(next(iter(sizes - {None} or sizes), 1))
    return tf.TensorShape(dims)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """The tensor, checked against a shape when it runs and known to have it from then on."""
    return apply_single("EnsureShape", x, shape=tf.TensorShape(shape), name=name)


def space_to_batch(input: Any, block_shape: Any, paddings: Any, name: str | None = None) -> Tensor:
    """Pads the spatial axes, and moves blocks of them into the batch."""
    return apply_single("SpaceToBatchND", input, block_shape, paddings, name=name)


space_to_batch_nd = space_to_batch


def batch_to_space(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """The reverse of `space_to_batch`."""
    return apply_single("BatchToSpaceND", input, block_shape, crops, name=name)


def required_space_to_batch_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The paddings that make a shape divisible by the blocks, and the crops that undo them."""
    sizes, blocks = tf.cast(input_shape, tf.int32), tf.cast(block_shape, tf.int32)
    none = tf.zeros_like(sizes)
    base = tf.stack([none, none], 1) if base_paddings is None else tf.cast(base_paddings, tf.int32)
    crops = tf.stack([none, -(sizes + tf.reduce_sum(base, 1)) % blocks], 1)
    return base + crops, crops

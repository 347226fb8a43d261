"""Functions that join, split, repeat and pad tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
    positive_axis,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import static_int
from tfcore._tensor import Tensor


def concat(values: Any, axis: Any, name: str = "concat") -> Tensor:
    """Joins tensors along an axis that they have."""
    values = values if isinstance(values, list | tuple) else [values]
    if len(values) == 1:
        return tf.identity(values[0], name)
    return apply_single("ConcatV2", values, axis, name=name)


def stack(values: Any, axis: int = 0, name: str = "stack") -> Tensor:
    """Joins tensors of one shape along a new axis."""
    if axis == 0 and not isinstance(values, list | tuple):
        return tf.convert_to_tensor(values, name=name)
    items = list(values)
    if (
        axis == 0
        and not any(map(tf.is_tensor, tf.nest.flatten(items)))
        and not any(isinstance(i, np.ndarray) for i in items)
    ):
        return tf.convert_to_tensor(items, name=name)
    tensors = to_matching_tensors(items)
    if tensors and (rank := tensors[0].ndim) is not None:
        positive_axis(axis, rank + 1)
    return apply_single("Pack", tensors, axis=axis, name=name)


def parallel_stack(values: Any, name: str = "parallel_stack") -> Tensor:
    """`stack` along the first axis."""
    return stack(values, name=name)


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


def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str = "split"
) -> list[Tensor]:
    """Cuts a tensor into a number of equal parts, or into parts of given sizes, of which
    one may be -1.
    """
    if isinstance(num_or_size_splits, int | np.integer):
        return list(apply_op("Split", axis, value, num_split=num_or_size_splits, name=name))
    sizes = to_tensor(num_or_size_splits)
    if sizes.ndim == 0:
        raise ValueError("The number of parts must be a Python int, not a tensor.")
    count = sizes.shape[0] if num is None else num
    if count is None:
        raise ValueError("Pass num, since the number of sizes is not known.")
    return list(apply_op("SplitV", value, sizes, axis, num_split=count, name=name))


def repeat(input: Any, repeats: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Repeats each slice along an axis, by one count or by its own.

    By default it flattens first.
    """
    tensor = to_tensor(input)
    if axis is None or tensor.ndim == 0:
        tensor, axis = tf.reshape(tensor, [-1]), 0
    dims, counts = dims_of(tensor), tf.cast(index_tensor(repeats), tf.int32)
    axis = positive_axis(axis, len(dims))
    if (counts.ndim or 0) > 1:
        raise ValueError(f"repeats must be a scalar or a vector, not of shape {counts.shape}.")
    if counts.shape.num_elements() == 1:
        count = static_int(tf.reshape(counts, []))
        times = tf.reshape(counts, []) if count is None else count
        multiples = [times if i == axis + 1 else 1 for i in range(len(dims) + 1)]
        dims[axis] *= times
        return tf.reshape(tile(tf.expand_dims(tensor, axis + 1), multiples), dims, name)
    ends = tf.cumsum(tf.broadcast_to(counts, [dims[axis]]))
    sources = tf.searchsorted(ends, tf.range(tf.reduce_sum(ends[-1:])), side="right")
    return tf.gather(tensor, sources, axis=axis, name=name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Tensor:
    """Adds `paddings[axis]` elements before and after, by mode CONSTANT, REFLECT or SYMMETRIC."""
    mode = mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        return apply_single("MirrorPad", tensor, paddings, mode=mode, name=name)
    if mode != "CONSTANT":
        raise ValueError(f"mode must be CONSTANT, REFLECT or SYMMETRIC, not {mode!r}.")
    if isinstance(constant_values, int | float) and constant_values == 0:
        return apply_single("Pad", tensor, paddings, name=name)
    return apply_single("PadV2", to_tensor(tensor), paddings, constant_values, name=name)


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """Reverses the order along each axis in a list."""
    return apply_single("ReverseV2", tensor, axis, name=name)


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: Any = None,
    batch_axis: Any = None,
    name: str | None = None,
) -> Tensor:
    """Reverses the first `seq_lengths[i]` elements of each sequence in a batch."""
    return apply_single(
        "ReverseSequence", input, seq_lengths, seq_dim=seq_axis, batch_dim=batch_axis, name=name
    )


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """Shifts elements along axes, with those that fall off the end coming back at the start."""
    return apply_single("Roll", input, shift, axis, name=name)


def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Sorts slices into parts by the number that `partitions` has for each."""
    return list(
        apply_op("DynamicPartition", data, partitions, num_partitions=num_partitions, name=name)
    )


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    """Merges lists of slices into one tensor, each at its index."""
    return apply_single("DynamicStitch", list(indices), list(data), name=name)


def extract_volume_patches(
    input: Any, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """Gathers each window of a batch of volumes into the last axis."""
    return apply_single(
        "ExtractVolumePatches", input, ksizes=ksizes, strides=strides, padding=padding, name=name
    )

"""Normalising, ranking and counting."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    index_tensor,
    invalid_argument,
    known_rank,
    require,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import static_int
from tfcore._tensor import Tensor


def _along_axis(op: str, logits: Any, axis: Any, name: str | None) -> Tensor:
    """Applies an op that works on the last axis to any other."""
    tensor = to_tensor(logits)
    if axis is None or (axis := static_int(axis)) == -1:
        return apply_single(op, tensor, name=name)
    rank = known_rank(tensor)
    if axis is None or not -rank <= axis < rank:
        raise invalid_argument(f"Axis {axis} is out of range for shape {tensor.shape}.")
    if axis == rank - 1:
        return apply_single(op, tensor, name=name)
    swap = list(range(rank))
    swap[axis], swap[-1] = swap[-1], swap[axis]
    return tf.transpose(
        apply_single(op, tf.transpose(tensor, swap)), swap, name=name or "transpose"
    )


def softmax(logits: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Turns scores into probabilities along an axis, by default the last."""
    return _along_axis("Softmax", logits, axis, name)


def log_softmax(logits: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """The logarithm of `softmax`, without its underflow."""
    return _along_axis("LogSoftmax", logits, axis, name)


def l2_normalize(
    x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None
) -> Tensor:
    """Divides by the Euclidean norm along axes, or by the root of `epsilon` if that is greater."""
    tensor = to_tensor(x)
    squares = tf.math.real(tensor * tf.math.conj(tensor))
    scale = tf.math.rsqrt(
        tf.maximum(tf.reduce_sum(squares, dim if axis is None else axis, True), epsilon)
    )
    return tf.multiply(tensor, tf.cast(scale, tensor.dtype), name)


def top_k(
    input: Any, k: Any = 1, sorted: bool = True, index_type: Any = tf.int32, name: str | None = None
) -> Any:
    """The `values` and `indices` of the greatest elements along the last axis."""
    return apply_op("TopKV2", input, k, sorted=sorted, index_type=index_type, name=name)


def approx_top_k(
    input: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: Any = 0.95,
    is_max_k: bool = True,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The `k` greatest or least elements along an axis, and their indices. tfcore's are exact."""
    tensor = to_tensor(input)
    swap = list(range(known_rank(tensor)))
    swap[reduction_dimension], swap[-1] = swap[-1], swap[reduction_dimension]
    sign = 1 if is_max_k else -1
    values, indices = top_k(tf.transpose(tensor * sign, swap), k, name=name)
    return tf.transpose(values * sign, swap), tf.transpose(indices, swap)


def approx_max_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: Any = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`approx_top_k` for the greatest elements."""
    return approx_top_k(operand, k, reduction_dimension, is_max_k=True, name=name)


def approx_min_k(
    operand: Any,
    k: int,
    reduction_dimension: int = -1,
    recall_target: Any = 0.95,
    reduction_input_size_override: int = -1,
    aggregate_to_topk: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`approx_top_k` for the least elements."""
    return approx_top_k(operand, k, reduction_dimension, is_max_k=False, name=name)


def in_top_k(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Tensor:
    """For each row of predictions, whether its target is among the `k` best."""
    return apply_single("InTopKV2", predictions, targets, k, name=name)


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    """The permutation that undoes `x`."""
    return apply_single("InvertPermutation", x, name=name)


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = tf.int32,
    name: str | None = None,
    axis: Any = None,
    binary_output: bool = False,
) -> Tensor:
    """Counts each non-negative integer, or sums its weights; with `axis=-1`, in each row."""
    if weights is not None and binary_output:
        raise ValueError("Pass either weights or binary_output, not both.")
    if axis not in (None, 0, -1):
        raise ValueError(f"axis must be 0 or -1, not {axis}.")
    values = index_tensor(arr)
    values = values if values.dtype is tf.int64 else tf.cast(values, tf.int32)
    size = tf.maximum(tf.reduce_max(values), -1) + 1
    if minlength is not None:
        size = tf.maximum(size, tf.cast(minlength, size.dtype))
    if maxlength is not None:
        size = tf.minimum(size, tf.cast(maxlength, size.dtype))
    amounts = tf.zeros([0], dtype) if weights is None else to_tensor(weights)
    if weights is not None and not values.shape.is_compatible_with(amounts.shape):
        raise invalid_argument(f"weights has shape {amounts.shape}, but arr has {values.shape}.")
    if axis != -1:
        values, amounts = tf.reshape(values, [-1]), tf.reshape(amounts, [-1])
    return apply_single(
        "DenseBincount", values, size, amounts, binary_output=binary_output, name=name
    )


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    weights: Any = None,
    dtype: Any = tf.int32,
    name: str | None = None,
) -> Tensor:
    """Counts the examples by label (the row) and prediction (the column)."""
    pair = [tf.reshape(tf.cast(ids, tf.int64), [-1]) for ids in (labels, predictions)]
    places = tf.stack(pair, 1)
    size = tf.reduce_max(places) + 1 if num_classes is None else tf.cast(num_classes, tf.int64)
    amounts = (
        tf.ones_like(pair[0], dtype)
        if weights is None
        else tf.reshape(tf.cast(weights, dtype), [-1])
    )
    return tf.scatter_nd(places, amounts, [size, size], name=name)


def histogram_fixed_width(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = tf.int32, name: str | None = None
) -> Tensor:
    """Counts the values in equal bins. Those outside of the range go to the bins at its ends."""
    return apply_single("HistogramFixedWidth", values, value_range, nbins, dtype=dtype, name=name)


def histogram_fixed_width_bins(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = tf.int32, name: str | None = None
) -> Tensor:
    """The bin that `histogram_fixed_width` puts each value in."""
    values, limits = to_matching_tensors([values, value_range])
    values = require(tf.cast(nbins, tf.int32) > 0, "nbins must be positive.", values)
    scaled = (values - limits[0]) / (limits[1] - limits[0])
    count = tf.cast(nbins, scaled.dtype)
    return tf.cast(tf.clip_by_value(tf.floor(scaled * count), 0, count - 1), dtype, name)

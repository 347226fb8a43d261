"""Reductions and scans along axes, and over segments."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    all_axes,
    index_tensor,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def _reduce(op: str, value: Any, axis: Any, keepdims: bool | None, name: str | None) -> Tensor:
    tensor = to_tensor(value)
    axes = all_axes(tensor) if axis is None else index_tensor(axis)
    return apply_single(op, tensor, axes, keep_dims=bool(keepdims), name=name)


def reduce_sum(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Sums over the given axes, or over all."""
    return _reduce("Sum", input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Averages over the given axes, or over all."""
    return _reduce("Mean", input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the maximum over the given axes, or over all."""
    return _reduce("Max", input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the minimum over the given axes, or over all."""
    return _reduce("Min", input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Multiplies over the given axes, or over all."""
    return _reduce("Prod", input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the logical and over the given axes, or over all."""
    return _reduce("All", input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Takes the logical or over the given axes, or over all."""
    return _reduce("Any", input_tensor, axis, keepdims, name)


def reduce_euclidean_norm(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The root of the sum of squares over the given axes, or over all."""
    return _reduce("EuclideanNorm", input_tensor, axis, keepdims, name)


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The mean squared distance from the mean, over the given axes or over all."""
    tensor = to_tensor(input_tensor)
    if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
        raise TypeError(f"A variance needs floats or complex numbers, not {tensor.dtype.name}.")
    squares = tf.math.squared_difference(tensor, reduce_mean(tensor, axis, True))
    return reduce_mean(tf.math.real(squares), axis, keepdims, name)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The root of `reduce_variance`."""
    return tf.sqrt(reduce_variance(input_tensor, axis, keepdims), name)


def reduce_logsumexp(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Computes `log(reduce_sum(exp(x)))`, without overflow."""
    tensor = to_tensor(input_tensor)
    peak = tf.stop_gradient(reduce_max(tensor, axis, True))
    peak = tf.where(tf.math.is_finite(peak), peak, 0)
    total = tf.math.log(reduce_sum(tf.exp(tensor - peak), axis, keepdims))
    return tf.add(total, peak if keepdims else reduce_sum(peak, axis), name)


def count_nonzero(
    input: Any,
    axis: Any = None,
    keepdims: Any = None,
    dtype: Any = tf.int64,
    name: str | None = None,
) -> Tensor:
    """Counts the elements that are not zero, false or empty."""
    tensor = to_tensor(input)
    ones = tf.cast(tf.not_equal(tensor, tf.zeros([], tensor.dtype)), tf.int64)
    return tf.cast(reduce_sum(ones, axis, keepdims), dtype, name)


def zero_fraction(value: Any, name: str | None = None) -> Tensor:
    """The fraction of the elements that are zero, as float32."""
    tensor = to_tensor(value)
    size = tf.size(tensor, tf.int64)
    return tf.cast((size - count_nonzero(tensor)) / size, tf.float32, name)


def argmax(
    input: Any, axis: Any = None, output_type: Any = tf.int64, name: str | None = None
) -> Tensor:
    """The index of the first greatest element along an axis, by default axis 0."""
    return apply_single(
        "ArgMax", input, 0 if axis is None else axis, output_type=output_type, name=name
    )


def argmin(
    input: Any, axis: Any = None, output_type: Any = tf.int64, name: str | None = None
) -> Tensor:
    """The index of the first least element along an axis, by default axis 0."""
    return apply_single(
        "ArgMin", input, 0 if axis is None else axis, output_type=output_type, name=name
    )


def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Running sums along an axis. An `exclusive` one leaves out the element at its own place."""
    return apply_single("Cumsum", x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Running products along an axis."""
    return apply_single("Cumprod", x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumulative_logsumexp(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Computes `log(cumsum(exp(x)))`, without overflow."""
    return apply_single(
        "CumulativeLogsumexp", x, axis, exclusive=exclusive, reverse=reverse, name=name
    )


def is_non_decreasing(x: Any, name: str | None = None) -> Tensor:
    """Whether no element, in row-major order, is less than the one before it."""
    flat = tf.reshape(x, [-1])
    return reduce_all(flat[:-1] <= flat[1:], name=name)


def is_strictly_increasing(x: Any, name: str | None = None) -> Tensor:
    """Whether every element, in row-major order, is greater than the one before it."""
    flat = tf.reshape(x, [-1])
    return reduce_all(flat[:-1] < flat[1:], name=name)


def segment_sum(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Sums the rows that have each id. The ids must be sorted."""
    return apply_single("SegmentSum", data, segment_ids, name=name)


def segment_mean(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Averages the rows that have each id. The ids must be sorted."""
    return apply_single("SegmentMean", data, segment_ids, name=name)


def segment_prod(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Multiplies the rows that have each id. The ids must be sorted."""
    return apply_single("SegmentProd", data, segment_ids, name=name)


def segment_min(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The minimum of the rows that have each id. The ids must be sorted."""
    return apply_single("SegmentMin", data, segment_ids, name=name)


def segment_max(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The maximum of the rows that have each id. The ids must be sorted."""
    return apply_single("SegmentMax", data, segment_ids, name=name)


def unsorted_segment_sum(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Sums the slices that have each id. Those with a negative id are dropped."""
    return apply_single("UnsortedSegmentSum", data, segment_ids, num_segments, name=name)


def unsorted_segment_prod(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Multiplies the slices that have each id."""
    return apply_single("UnsortedSegmentProd", data, segment_ids, num_segments, name=name)


def unsorted_segment_min(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The minimum of the slices that have each id."""
    return apply_single("UnsortedSegmentMin", data, segment_ids, num_segments, name=name)


def unsorted_segment_max(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The maximum of the slices that have each id."""
    return apply_single("UnsortedSegmentMax", data, segment_ids, num_segments, name=name)


def _sums_and_counts(data: Any, segment_ids: Any, num_segments: Any) -> tuple[Tensor, Tensor]:
    sums = unsorted_segment_sum(data, segment_ids, num_segments)
    counts = unsorted_segment_sum(tf.ones_like(segment_ids, tf.int32), segment_ids, num_segments)
    column = tf.concat([tf.shape(counts), tf.ones([tf.rank(sums) - 1], tf.int32)], 0)
    return sums, tf.cast(tf.reshape(tf.maximum(counts, 1), column), sums.dtype)


def unsorted_segment_mean(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Averages the slices that have each id. An empty segment gives 0."""
    return tf.divide(*_sums_and_counts(data, segment_ids, num_segments), name=name)


def unsorted_segment_sqrt_n(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Sums the slices that have each id, and divides by the root of their number."""
    sums, counts = _sums_and_counts(data, segment_ids, num_segments)
    return tf.divide(sums, tf.sqrt(counts), name)

"""The nearest monotonic sequence."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    known_rank,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def isotonic_regression(
    inputs: Any, decreasing: bool = True, axis: Any = -1
) -> tuple[Tensor, Tensor]:
    """The least-squares monotonic fit along an axis, and for each element the number of its run."""
    values = to_tensor(inputs)
    if not values.dtype.is_floating:
        values = tf.cast(values, tf.float32 if values.dtype.size <= 2 else tf.float64)
    swap = list(range(known_rank(values)))
    swap[axis], swap[-1] = swap[-1], swap[axis]
    rows = tf.transpose(values, swap)
    flat, shape = tf.reshape(rows, [-1]), tf.shape(rows)
    is_first = tf.equal(tf.range(tf.size(flat)) % shape[-1], 0)

    def means(starts: Tensor, of: Tensor) -> Tensor:
        runs = tf.cumsum(tf.cast(starts, tf.int32)) - 1
        return tf.gather(tf.math.unsorted_segment_mean(of, runs, tf.size(of)), runs)

    # Neighbouring runs that are out of order are merged, until there are none.
    def merge(starts: Tensor, _: Tensor) -> tuple[Tensor, Tensor]:
        fit = means(starts, tf.stop_gradient(flat if decreasing else -flat))
        merged = tf.ensure_shape(starts & (is_first | (fit < tf.roll(fit, 1, 0))), starts.shape)
        return merged, tf.reduce_any(tf.not_equal(merged, starts))

    starts, _ = tf.while_loop(
        lambda _, changed: changed, merge, (tf.ones_like(is_first), tf.constant(True))
    )
    runs = tf.cumsum(tf.reshape(tf.cast(starts, tf.int32), shape), -1) - 1
    return tf.transpose(tf.reshape(means(starts, flat), shape), swap), tf.transpose(runs, swap)

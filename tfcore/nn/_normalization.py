"""Moments, and normalising by them."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def _dropped(tensor: Tensor, axes: Any, keepdims: bool) -> Tensor:
    """Without the axes that a reduction has left with length 1."""
    return tensor if keepdims else tf.reduce_sum(tensor, axes)


def moments(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The mean and the variance over axes."""
    given = to_tensor(x)
    x = tf.cast(given, tf.float32) if given.dtype is tf.float16 else given
    mean = tf.reduce_mean(x, axes, True)
    variance = tf.reduce_mean(tf.math.squared_difference(x, mean), axes, keepdims)
    return tf.cast(_dropped(mean, axes, keepdims), given.dtype), tf.cast(variance, given.dtype)


def weighted_moments(
    x: Any, axes: Any, frequency_weights: Any, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`moments` with a weight for each element."""
    given = to_tensor(x)
    x = tf.cast(given, tf.float32) if given.dtype is tf.float16 else given
    weights = tf.cast(frequency_weights, x.dtype) + tf.zeros_like(x)
    total = tf.reduce_sum(weights, axes, True)
    mean = tf.math.divide_no_nan(tf.reduce_sum(weights * x, axes, True), total)
    spread = tf.reduce_sum(weights * tf.math.squared_difference(x, mean), axes, True)
    variance = _dropped(tf.math.divide_no_nan(spread, total), axes, keepdims)
    return tf.cast(_dropped(mean, axes, keepdims), given.dtype), tf.cast(variance, given.dtype)


def sufficient_statistics(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor, Any]:
    """The count, the sum and the sum of squares of `x - shift` over axes, and the shift."""
    x, axes = to_tensor(x), sorted(set(axes))
    count = tf.cast(math.prod(dims_of(x)[axis] for axis in axes), x.dtype)
    if shift is not None:
        shift = tf.convert_to_tensor(shift, x.dtype)
        x = x - shift
    return count, tf.reduce_sum(x, axes, keepdims), tf.reduce_sum(x * x, axes, keepdims), shift


def normalize_moments(
    counts: Any, mean_ss: Any, variance_ss: Any, shift: Any, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The mean and the variance from `sufficient_statistics`."""
    mean = tf.divide(mean_ss, counts)
    return mean if shift is None else mean + shift, tf.divide(variance_ss, counts) - mean * mean


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Tensor:
    """Computes `(x - mean) / sqrt(variance + epsilon) * scale + offset`.

    The last two may be None.
    """
    x = to_tensor(x)
    factor = tf.math.rsqrt(tf.add(variance, variance_epsilon))
    factor = factor if scale is None else factor * scale
    shift = -(factor * mean) if offset is None else offset - factor * mean
    return tf.add(x * tf.cast(factor, x.dtype), tf.cast(shift, x.dtype), name)


def batch_norm_with_global_normalization(
    input: Any,
    mean: Any,
    variance: Any,
    beta: Any,
    gamma: Any,
    variance_epsilon: Any,
    scale_after_normalization: Any,
    name: str | None = None,
) -> Tensor:
    """An older form of `batch_normalization`."""
    return batch_normalization(
        input,
        mean,
        variance,
        beta,
        gamma if scale_after_normalization else None,
        variance_epsilon,
        name,
    )


def local_response_normalization(
    input: Any,
    depth_radius: Any = 5,
    bias: Any = 1,
    alpha: Any = 1,
    beta: Any = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divides by `(bias + alpha * the sum of squares of nearby channels) ** beta`."""
    return apply_single(
        "LRN", input, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, name=name
    )


lrn = local_response_normalization

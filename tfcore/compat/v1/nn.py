"""`tf.nn`, with the functions whose arguments meant something else in TensorFlow 1."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._tensor import Tensor


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Any = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Zeroes elements with probability `rate`, or else `1 - keep_prob`."""
    if (keep_prob is None) == (rate is None):
        raise ValueError("Pass either keep_prob or rate.")
    return tf.nn.dropout(x, 1 - keep_prob if rate is None else rate, noise_shape, seed, name)


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """For each row of predictions, whether its target is among the `k` best."""
    return tf.nn.in_top_k(targets, predictions, k, name)


def conv2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Slides filters over images."""
    return tf.nn.conv2d(
        input, filters if filter is None else filter, strides, padding, data_format, dilations, name
    )


def __getattr__(name: str) -> Any:
    return getattr(tf.nn, name)

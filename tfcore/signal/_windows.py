"""Window functions, and cutting a signal into frames."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
    known_rank,
    positive_axis,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def _places(window_length: Any, dtype: Any) -> tuple[Tensor, Tensor]:
    """The index of each sample, and the length, as floats."""
    if not tf.as_dtype(dtype).is_floating:
        raise ValueError(f"A window is of floats, not {tf.as_dtype(dtype).name}.")
    length = tf.cast(window_length, tf.int32)
    length.shape.assert_has_rank(0)
    return tf.cast(tf.range(length), dtype), tf.cast(length, dtype)


def _raised_cosine(
    window_length: Any, periodic: Any, dtype: Any, level: float, name: str | None
) -> Tensor:
    places, length = _places(window_length, dtype)
    # As in TensorFlow, a window of odd length is symmetric even if `periodic`.
    period = length - 1 + tf.cast(periodic, dtype) * (1 - length % 2)
    values = level - (1 - level) * tf.cos(2 * math.pi * places / tf.maximum(period, 1))
    return tf.where(tf.equal(length, 1), 1, values, name)


def hann_window(
    window_length: Any, periodic: bool = True, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    """A raised cosine that falls to 0."""
    return _raised_cosine(window_length, periodic, dtype, 0.5, name)


def hamming_window(
    window_length: Any, periodic: bool = True, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    """A raised cosine that falls to 0.08."""
    return _raised_cosine(window_length, periodic, dtype, 0.54, name)


def kaiser_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    """A window made of a Bessel function, which is narrower for greater `beta`."""
    places, length = _places(window_length, dtype)
    beta = tf.cast(beta, dtype)
    offsets = (2 * places - (length - 1)) / tf.maximum(length - 1, 1)
    heights = beta * tf.sqrt(tf.nn.relu(1 - offsets * offsets))
    return tf.multiply(
        tf.exp(heights - beta), tf.math.bessel_i0e(heights) / tf.math.bessel_i0e(beta), name
    )


def kaiser_bessel_derived_window(
    window_length: Any, beta: Any = 12.0, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    """A window for `mdct`, from running sums of `kaiser_window`."""
    sums = tf.cumsum(kaiser_window(window_length // 2 + 1, beta, dtype))
    half = tf.sqrt(sums[:-1] / sums[-1])
    return tf.concat([half, half[::-1]], 0, name or "concat")


def vorbis_window(window_length: Any, dtype: Any = tf.float32, name: str | None = None) -> Tensor:
    """The window for `mdct` that the Vorbis codec uses."""
    places, length = _places(window_length, dtype)
    return tf.sin(math.pi / 2 * tf.square(tf.sin(math.pi * (places + 0.5) / length)), name)


def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: Any = -1,
    name: str | None = None,
) -> Tensor:
    """Replaces an axis with two: frames, and the samples in each.

    `pad_end` keeps partial frames.
    """
    signal = to_tensor(signal)
    axis = positive_axis(axis, known_rank(signal))
    length = dims_of(signal)[axis]
    if pad_end:
        count = -(-length // frame_step)
        missing = tf.maximum((count - 1) * frame_step + frame_length - length, 0)
        paddings = [[0, missing if i == axis else 0] for i in range(known_rank(signal))]
        signal = tf.pad(signal, paddings, constant_values=pad_value)
    else:
        count = tf.maximum((length - frame_length) // frame_step + 1, 0)
    places = tf.range(count)[:, None] * frame_step + tf.range(frame_length)
    return tf.gather(signal, places, axis=axis, name=name)


def overlap_and_add(signal: Any, frame_step: Any, name: str | None = None) -> Tensor:
    """Adds up the frames along the last two axes, each `frame_step` samples after
    the one before.
    """
    frames = to_tensor(signal)
    frames.shape.with_rank_at_least(2)
    *outer, count, length = dims_of(frames)
    places = tf.range(count)[:, None] * frame_step + tf.range(length)
    samples = tf.transpose(tf.reshape(frames, [math.prod(outer), count * length]))
    total = (count - 1) * frame_step + length
    sums = tf.math.unsorted_segment_sum(samples, tf.reshape(places, [-1]), total)
    return tf.reshape(tf.transpose(sums), [*outer, total], name)

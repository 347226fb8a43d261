"""The n-dimensional transforms, with the parameters that they have at the top level."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._tensor import Tensor


def fftnd(input: Any, fft_length: Any, axes: Any, name: str | None = None) -> Tensor:
    """`tf.signal.fftnd`."""
    return tf.signal.fftnd(input, fft_length, axes)


def ifftnd(input: Any, fft_length: Any, axes: Any, name: str | None = None) -> Tensor:
    """`tf.signal.ifftnd`."""
    return tf.signal.ifftnd(input, fft_length, axes)


def rfftnd(
    input: Any, fft_length: Any, axes: Any, Tcomplex: Any = tf.complex64, name: str | None = None
) -> Tensor:
    """`tf.signal.rfftnd`."""
    return tf.cast(tf.signal.rfftnd(input, fft_length, axes), Tcomplex, name)


def irfftnd(
    input: Any, fft_length: Any, axes: Any, Treal: Any = tf.float32, name: str | None = None
) -> Tensor:
    """`tf.signal.irfftnd`."""
    return tf.cast(tf.signal.irfftnd(input, fft_length, axes), Treal, name)

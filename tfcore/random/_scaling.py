"""From standard draws to the distribution that was asked for. All sources of chance share this."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._tensor import Tensor


def _is(value: Any, number: int) -> bool:
    return isinstance(value, int | float) and value == number


def shift_and_scale(draws: Tensor, mean: Any, stddev: Any, name: str | None) -> Tensor:
    if not _is(stddev, 1):
        draws = tf.multiply(draws, tf.convert_to_tensor(stddev, draws.dtype))
    return draws if _is(mean, 0) else tf.add(draws, tf.convert_to_tensor(mean, draws.dtype), name)


def uniform_between(
    draw: Callable[..., Tensor], minval: Any, maxval: Any, dtype: Any, name: str | None
) -> Tensor:
    """`draw(kind, *bounds, **attrs)` applies the op for "Uniform", "UniformInt" or
    "UniformFullInt".
    """
    dtype = tf.as_dtype(dtype)
    if not dtype.is_floating and dtype not in (tf.int32, tf.int64, tf.uint32, tf.uint64):
        raise ValueError(
            f"Uniform values can be floats or 32- or 64-bit integers, not {dtype.name}."
        )
    if dtype.is_integer and minval is None and maxval is None:
        return draw("UniformFullInt", dtype=dtype, name=name)
    if minval is None or (dtype.is_integer and maxval is None):
        raise ValueError(f"Uniform values of dtype {dtype.name} need both minval and maxval.")
    maxval = 1 if maxval is None else maxval
    if _is(minval, 0) and _is(maxval, 1) and dtype.is_floating:
        return draw("Uniform", dtype=dtype, name=name)
    low, high = tf.convert_to_tensor(minval, dtype), tf.convert_to_tensor(maxval, dtype)
    if dtype.is_integer:
        return draw("UniformInt", low, high, name=name)
    return shift_and_scale(draw("Uniform", dtype=dtype), low, high - low, name)


def scale_gamma(draws: Tensor, beta: Tensor, name: str | None) -> Tensor:
    """Never gives zero, whose logarithm is what most uses of these draws take."""
    return tf.maximum(draws / beta, np.finfo(draws.dtype.as_numpy_dtype).tiny, name)

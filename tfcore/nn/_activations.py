"""Activations, and dropout."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore.random import _seeds


def relu(features: Any, name: str | None = None) -> Tensor:
    """Computes `max(features, 0)`."""
    return apply_single("Relu", features, name=name)


def relu6(features: Any, name: str | None = None) -> Tensor:
    """Computes `min(max(features, 0), 6)`."""
    return apply_single("Relu6", features, name=name)


def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Tensor:
    """Multiplies the negative elements by `alpha`."""
    tensor = to_tensor(features)
    tensor = tf.cast(tensor, tf.float32) if tensor.dtype.is_integer else tensor
    return apply_single("LeakyRelu", tensor, alpha=alpha, name=name)


def elu(features: Any, name: str | None = None) -> Tensor:
    """Computes `exp(features) - 1` for the negative elements."""
    return apply_single("Elu", features, name=name)


def selu(features: Any, name: str | None = None) -> Tensor:
    """`elu`, scaled so that it keeps a mean of 0 and a variance of 1."""
    return apply_single("Selu", features, name=name)


def gelu(features: Any, approximate: bool = False, name: str | None = None) -> Tensor:
    """Multiplies by the standard normal distribution function, or by its
    approximation with tanh.
    """
    x = to_tensor(features)
    if not x.dtype.is_floating:
        raise ValueError(f"gelu needs floats, not {x.dtype.name}.")
    if approximate:
        return tf.multiply(
            0.5 * x, 1.0 + tf.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)), name
        )
    return tf.multiply(0.5 * x, tf.math.erfc(x * -math.sqrt(0.5)), name)


def silu(features: Any, beta: Any = 1.0) -> Tensor:
    """Computes `features * sigmoid(beta * features)`."""
    x = to_tensor(features)
    if isinstance(beta, int | float):
        return x * tf.sigmoid(x if beta == 1 else x * beta)
    return x * tf.sigmoid(x * tf.cast(beta, x.dtype))


swish = silu


def crelu(features: Any, axis: Any = -1, name: str | None = None) -> Tensor:
    """Joins `relu(features)` and `relu(-features)` along an axis."""
    x = to_tensor(features)
    return relu(tf.concat([x, -x], axis), name)


def bias_add(value: Any, bias: Any, data_format: Any = None, name: str | None = None) -> Tensor:
    """Adds a vector along the channels' axis: the last, or the second if the format starts "NC"."""
    layout = "NCHW" if (data_format or "").startswith("NC") else "NHWC"
    return apply_single("BiasAdd", value, bias, data_format=layout, name=name)


def general_dropout(
    x: Any,
    rate: Any,
    uniform_sampler: Callable[..., Tensor],
    noise_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """`dropout` that gets its chance from `uniform_sampler(shape=..., dtype=...)`."""
    x = tf.convert_to_tensor(x)
    if not x.dtype.is_floating:
        raise ValueError(f"dropout needs floats, not {x.dtype.name}.")
    if tf.is_tensor(rate):
        rate = tf.convert_to_tensor(rate, x.dtype)
        rate.shape.assert_has_rank(0)
        scaled = x / (1 - rate)
    elif not isinstance(rate, int | float | np.number) or not 0 <= rate < 1:
        raise ValueError(f"rate must be a scalar that is at least 0 and below 1, not {rate!r}.")
    elif rate == 0:
        _seeds.seed_attrs(None)  # so that the rate does not change what later ops draw
        return tf.convert_to_tensor(x)
    else:
        rate = float(rate)
        scaled = x * (1 / (1 - rate))
    if noise_shape is None:
        noise_shape = tf.shape(x)
    elif not tf.is_tensor(noise_shape) and any(dim is None for dim in noise_shape):
        noise_shape = [
            own if dim is None else dim for dim, own in zip(noise_shape, dims_of(x), strict=True)
        ]
    return tf.where(uniform_sampler(shape=noise_shape, dtype=x.dtype) >= rate, scaled, 0, name)


def dropout(
    x: Any, rate: Any, noise_shape: Any = None, seed: Any = None, name: str | None = None
) -> Tensor:
    """Zeroes elements with probability `rate`, and scales the rest to keep the expected sum."""
    return general_dropout(
        x, rate, functools.partial(tf.random.uniform, seed=seed), noise_shape, name
    )


def stateless_dropout(
    x: Any,
    rate: Any,
    seed: Any,
    rng_alg: Any = None,
    noise_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """`dropout` from a seed of two integers."""
    sampler = functools.partial(
        tf.random.stateless_uniform, seed=seed, alg=rng_alg or "auto_select"
    )
    return general_dropout(x, rate, sampler, noise_shape, name)

"""Random changes for training. The `stateless_` forms take a seed of two integers."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore.image._color import adjust_brightness, adjust_contrast, adjust_hue, adjust_saturation
from tfcore.image._geometry import as_images

Uniform = Callable[..., Tensor]


def _stateful(seed: Any) -> Uniform:
    return functools.partial(tf.random.uniform, seed=seed)


def _stateless(seed: Any) -> Uniform:
    return functools.partial(tf.random.stateless_uniform, seed=seed)


def _factor(uniform: Uniform, lower: float, upper: float) -> Tensor:
    if not 0 <= lower < upper:
        raise ValueError(f"The limits must have 0 <= lower < upper, but are {lower} and {upper}.")
    return uniform([], minval=lower, maxval=upper)


def _delta(uniform: Uniform, max_delta: float, limit: float = math.inf) -> Tensor:
    if not 0 <= max_delta <= limit:
        raise ValueError(f"max_delta must be between 0 and {limit}, not {max_delta}.")
    return uniform([], minval=-max_delta, maxval=max_delta)


def _flip(uniform: Uniform, image: Any, axis: int) -> Tensor:
    image = as_images(image)
    if image.ndim == 3:
        chosen = uniform([]) < 0.5
    else:
        chosen = uniform([dims_of(image)[0], 1, 1, 1]) > 0.5
    return tf.where(chosen, tf.reverse(image, [axis]), image)


def _crop(uniform: Uniform, value: Any, size: Any, name: str | None) -> Tensor:
    value, size = to_tensor(value), tf.cast(size, tf.int32)
    room = tf.shape(value) - size
    with tf.control_dependencies(
        [
            tf.Assert(
                tf.reduce_all(room >= 0),
                ["The crop is larger than the value:", size, tf.shape(value)],
            )
        ]
    ):
        start = uniform(tf.shape(room), maxval=tf.int32.max, dtype=tf.int32) % (room + 1)
        return tf.slice(value, start, size, name)


def random_brightness(image: Any, max_delta: Any, seed: Any = None) -> Tensor:
    """`adjust_brightness` by up to `max_delta` either way."""
    return adjust_brightness(image, _delta(_stateful(seed), max_delta))


def random_contrast(image: Any, lower: Any, upper: Any, seed: Any = None) -> Tensor:
    """`adjust_contrast` by a factor in a range."""
    return adjust_contrast(image, _factor(_stateful(seed), lower, upper))


def random_hue(image: Any, max_delta: Any, seed: Any = None) -> Tensor:
    """`adjust_hue` by up to `max_delta`, at most 0.5, either way."""
    return adjust_hue(image, _delta(_stateful(seed), max_delta, 0.5))


def random_saturation(image: Any, lower: Any, upper: Any, seed: Any = None) -> Tensor:
    """`adjust_saturation` by a factor in a range."""
    return adjust_saturation(image, _factor(_stateful(seed), lower, upper))


def random_flip_left_right(image: Any, seed: Any = None) -> Tensor:
    """Mirrors the width of each image, half of the time."""
    return _flip(_stateful(seed), image, -2)


def random_flip_up_down(image: Any, seed: Any = None) -> Tensor:
    """Mirrors the height of each image, half of the time."""
    return _flip(_stateful(seed), image, -3)


def random_crop(value: Any, size: Any, seed: Any = None, name: str | None = None) -> Tensor:
    """A block of shape `size` from a random place."""
    return _crop(_stateful(seed), value, size, name)


def stateless_random_brightness(image: Any, max_delta: Any, seed: Any) -> Tensor:
    """`random_brightness` from a seed."""
    return adjust_brightness(image, _delta(_stateless(seed), max_delta))


def stateless_random_contrast(image: Any, lower: Any, upper: Any, seed: Any) -> Tensor:
    """`random_contrast` from a seed."""
    return adjust_contrast(image, _factor(_stateless(seed), lower, upper))


def stateless_random_hue(image: Any, max_delta: Any, seed: Any) -> Tensor:
    """`random_hue` from a seed."""
    return adjust_hue(image, _delta(_stateless(seed), max_delta, 0.5))


def stateless_random_saturation(image: Any, lower: Any, upper: Any, seed: Any = None) -> Tensor:
    """`random_saturation` from a seed."""
    return adjust_saturation(image, _factor(_stateless(seed), lower, upper))


def stateless_random_flip_left_right(image: Any, seed: Any) -> Tensor:
    """`random_flip_left_right` from a seed."""
    return _flip(_stateless(seed), image, -2)


def stateless_random_flip_up_down(image: Any, seed: Any) -> Tensor:
    """`random_flip_up_down` from a seed."""
    return _flip(_stateless(seed), image, -3)


def stateless_random_crop(value: Any, size: Any, seed: Any, name: str | None = None) -> Tensor:
    """`random_crop` from a seed."""
    return _crop(_stateless(seed), value, size, name)

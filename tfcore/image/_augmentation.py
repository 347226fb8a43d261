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
    # Either way half are flipped; the two comparisons pick the ones that TensorFlow does.
    chosen = uniform([]) < 0.5 if image.ndim == 3 else uniform([dims_of(image)[0], 1, 1, 1]) > 0.5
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


def _distorted_box(
    uniform: Uniform,
    image_size: Any,
    boxes: Any,
    covered: Any,
    aspect_ratio_range: Any,
    area_range: Any,
    max_attempts: int | None,
    use_image: bool | None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Makes all the attempts at once, and takes the first that fits, or else the whole image."""
    size = to_tensor(image_size)
    extent, whole = tf.cast(size[:2], tf.float32), tf.constant([[0.0, 0.0, 1.0, 1.0]])
    boxes = tf.reshape(tf.cast(boxes, tf.float32), [-1, 4])
    if use_image:
        boxes = tf.concat([boxes, whole], 0)[: tf.maximum(tf.shape(boxes)[0], 1)]
    with tf.control_dependencies(
        [
            tf.Assert(
                tf.size(boxes) > 0,
                ["There are no bounding boxes. Pass use_image_if_no_bounding_boxes=True."],
            )
        ]
    ):
        draws = uniform([max_attempts or 100, 4])
    (narrowest, widest), (least, most) = (
        aspect_ratio_range or (0.75, 1.33),
        area_range or (0.05, 1.0),
    )
    aspect, pixels = narrowest + (widest - narrowest) * draws[:, 0], extent[0] * extent[1]
    tallest = tf.minimum(tf.sqrt(most * pixels / aspect), tf.minimum(extent[0], extent[1] / aspect))
    shortest = tf.minimum(tf.sqrt(least * pixels / aspect), tallest)
    heights = shortest + (tallest - shortest) * draws[:, 1]
    sizes = tf.round(tf.stack([heights, heights * aspect], 1))
    starts = tf.floor(draws[:, 2:] * (extent - sizes + 1))
    crops = tf.concat([starts / extent, (starts + sizes) / extent], 1)

    overlap = tf.minimum(crops[:, None, 2:], boxes[:, 2:]) - tf.maximum(
        crops[:, None, :2], boxes[:, :2]
    )
    needed = covered * tf.reduce_prod(boxes[:, 2:] - boxes[:, :2], 1)
    area = tf.reduce_prod(sizes, 1) / pixels
    fits = (
        tf.reduce_any(tf.reduce_prod(tf.nn.relu(overlap), 2) >= needed, 1)
        & (area >= least)
        & (area <= most)
    )
    crop = tf.concat([crops[fits], whole], 0)[0]
    top, left, bottom, right = tf.unstack(
        tf.cast(tf.round(crop * tf.tile(extent, [2])), size.dtype)
    )
    return tf.stack([top, left, 0]), tf.stack([bottom - top, right - left, -1]), crop[None, None]


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: Any = 0,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: Any = None,
    use_image_if_no_bounding_boxes: Any = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """A random crop that covers part of some box: its begin and size for
    `tf.slice`, and its box.
    """
    return _distorted_box(
        _stateful(seed or None),
        image_size,
        bounding_boxes,
        min_object_covered,
        aspect_ratio_range,
        area_range,
        max_attempts,
        use_image_if_no_bounding_boxes,
    )


def stateless_sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: Any,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: Any = None,
    use_image_if_no_bounding_boxes: Any = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """`sample_distorted_bounding_box` from a seed."""
    return _distorted_box(
        _stateless(seed),
        image_size,
        bounding_boxes,
        min_object_covered,
        aspect_ratio_range,
        area_range,
        max_attempts,
        use_image_if_no_bounding_boxes,
    )

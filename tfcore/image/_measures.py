"""Edges, and how alike two images are."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
    invalid_argument,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore.image._color import convert_image_dtype
from tfcore.image._geometry import as_images


def image_gradients(image: Any) -> tuple[Tensor, Tensor]:
    """For a batch, the differences to the pixel below and to the one on the right."""
    image = to_tensor(image)
    image.shape.assert_has_rank(4)
    down = tf.pad(image[:, 1:] - image[:, :-1], [[0, 0], [0, 1], [0, 0], [0, 0]])
    return down, tf.pad(image[:, :, 1:] - image[:, :, :-1], [[0, 0], [0, 0], [0, 1], [0, 0]])


def sobel_edges(image: Any) -> Tensor:
    """For a batch, the vertical and the horizontal Sobel filter, along a new last axis."""
    padded = tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    down, right = padded[:, 2:] - padded[:, :-2], padded[:, :, 2:] - padded[:, :, :-2]
    return tf.stack(
        [
            down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:],
            right[:, :-2] + 2 * right[:, 1:-1] + right[:, 2:],
        ],
        -1,
    )


def total_variation(images: Any, name: str | None = None) -> Tensor:
    """The sum of the absolute differences between neighbouring pixels of each image."""
    x = as_images(images)
    down, right = x[..., 1:, :, :] - x[..., :-1, :, :], x[..., 1:, :] - x[..., :-1, :]
    vertical, horizontal = (tf.reduce_sum(tf.abs(steps), [-3, -2, -1]) for steps in (down, right))
    return tf.add(vertical, horizontal, name)


def _comparable(first: Any, second: Any, max_val: Any) -> list[Tensor]:
    """Both images and their range as float32."""
    first, second = to_tensor(first), to_tensor(second)
    first.shape.with_rank_at_least(3)[-3:].assert_is_compatible_with(
        second.shape.with_rank_at_least(3)[-3:]
    )
    return [
        convert_image_dtype(x, tf.float32) for x in (first, second, tf.cast(max_val, first.dtype))
    ]


def psnr(a: Any, b: Any, max_val: Any, name: str | None = None) -> Tensor:
    """The peak signal-to-noise ratio in decibels, for pixels that span `max_val`."""
    a, b, peak = _comparable(a, b, max_val)
    noise = tf.reduce_mean(tf.math.squared_difference(a, b), [-3, -2, -1])
    return tf.multiply(tf.math.log(peak * peak / noise), 10 / math.log(10), name)


def _blurred(images: Tensor, size: int, sigma: float) -> Tensor:
    *outer, height, width, channels = dims_of(images)
    if any(isinstance(dim, int) and dim < size for dim in (height, width)):
        raise invalid_argument(
            f"Images of {height} by {width} are smaller than the filter of {size}."
        )
    weights = tf.nn.softmax(
        -0.5 * tf.square((tf.range(size, dtype=tf.float32) - (size - 1) / 2) / sigma)
    )
    batch = tf.reshape(images, [-1, height, width, channels])
    for window in ([size, 1], [1, size]):
        kernel = tf.broadcast_to(tf.reshape(weights, [*window, 1, 1]), [*window, channels, 1])
        batch = tf.nn.depthwise_conv2d(batch, kernel, [1, 1, 1, 1], "VALID")
    return tf.reshape(batch, outer + dims_of(batch)[1:])


def _similarities(
    x: Tensor, y: Tensor, peak: Tensor, size: int, sigma: float, k1: float, k2: float
) -> tuple[Tensor, Tensor]:
    """For each window and channel, that of the luminance, and that of contrast and structure."""
    mean_x, mean_y = _blurred(x, size, sigma), _blurred(y, size, sigma)
    cross, power = 2 * mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    c1, c2 = tf.square(k1 * peak), tf.square(k2 * peak)
    structure = (2 * _blurred(x * y, size, sigma) - cross + c2) / (
        _blurred(x * x + y * y, size, sigma) - power + c2
    )
    return (cross + c1) / (power + c1), structure


def ssim(
    img1: Any,
    img2: Any,
    max_val: Any,
    filter_size: int = 11,
    filter_sigma: Any = 1.5,
    k1: Any = 0.01,
    k2: Any = 0.03,
    return_index_map: bool = False,
) -> Tensor:
    """The structural similarity of Wang et al. (2004), for each image or for each window."""
    x, y, peak = _comparable(img1, img2, max_val)
    luminance, structure = _similarities(x, y, peak, filter_size, filter_sigma, k1, k2)
    return tf.reduce_mean(luminance * structure, -1 if return_index_map else [-3, -2, -1])


def _halved(images: Tensor) -> Tensor:
    *outer, height, width, channels = dims_of(images)
    batch = tf.nn.avg_pool2d(tf.reshape(images, [-1, height, width, channels]), 2, 2, "SAME")
    return tf.reshape(batch, outer + dims_of(batch)[1:])


def ssim_multiscale(
    img1: Any,
    img2: Any,
    max_val: Any,
    power_factors: Any = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
    filter_size: int = 11,
    filter_sigma: Any = 1.5,
    k1: Any = 0.01,
    k2: Any = 0.03,
) -> Tensor:
    """`ssim` over scales that halve, each weighted by its power."""
    x, y, peak = _comparable(img1, img2, max_val)
    product: Any = 1.0
    for level, power in enumerate(power_factors):
        x, y = (_halved(x), _halved(y)) if level else (x, y)
        luminance, score = _similarities(x, y, peak, filter_size, filter_sigma, k1, k2)
        score = score * luminance if level == len(power_factors) - 1 else score
        product *= tf.nn.relu(tf.reduce_mean(score, [-3, -2])) ** power
    return tf.reduce_mean(product, -1)

"""Dtypes, colour spaces and adjustments. Floats span 0 to 1, and integers 0 to their maximum."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    require,
)
from tfcore._convert import to_tensor
from tfcore._static import get_static_value
from tfcore._tensor import Tensor


def convert_image_dtype(
    image: Any, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Casts and rescales. With `saturate`, floats outside of the range are clipped."""
    image, wanted = tf.convert_to_tensor(image), tf.as_dtype(dtype)
    source = image.dtype.base_dtype
    if not (wanted.is_floating or wanted.is_integer):
        raise AttributeError(f"An image is of floats or integers, not {wanted.name}.")
    cast = tf.saturate_cast if saturate else tf.cast
    if source.is_integer and wanted.is_integer and source is not wanted:
        levels, new_levels = source.max + 1, wanted.max + 1
        if levels > new_levels:
            return cast(image // (levels // new_levels), wanted, name)
        return tf.multiply(cast(image, wanted), new_levels // levels, name)
    if source.is_integer and wanted.is_floating:
        return tf.multiply(tf.cast(image, wanted), 1 / source.max, name)
    if source.is_floating and wanted.is_integer:
        return cast(image * (wanted.max + 0.5), wanted, name)
    return tf.cast(image, wanted, name)


def _in_floats(image: Any, change: Callable[[Tensor], Tensor]) -> Tensor:
    """Changes the image as floats, and converts it back."""
    image = to_tensor(image)
    floats = (
        image if image.dtype in (tf.float16, tf.float32) else convert_image_dtype(image, tf.float32)
    )
    return convert_image_dtype(change(floats), image.dtype, saturate=True)


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Adds `delta` to every channel."""
    return _in_floats(image, lambda x: x + tf.cast(delta, x.dtype))


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Multiplies each channel's distance from its mean."""
    return _in_floats(images, lambda x: apply_single("AdjustContrastv2", x, contrast_factor))


def adjust_gamma(image: Any, gamma: Any = 1, gain: Any = 1) -> Tensor:
    """Computes `gain * image ** gamma`."""
    image = require(to_tensor(gamma) >= 0, "gamma must not be negative.", to_tensor(image))
    return _in_floats(image, lambda x: tf.multiply(x**gamma, gain))


def adjust_hue(image: Any, delta: Any, name: str | None = None) -> Tensor:
    """Rotates the hue of RGB pixels by a fraction of a turn, from -1 to 1."""
    if abs(get_static_value(delta) or 0) > 1:
        raise ValueError(f"delta must be between -1 and 1, not {delta}.")
    return _in_floats(image, lambda x: apply_single("AdjustHue", x, delta, name=name))


def adjust_saturation(image: Any, saturation_factor: Any, name: str | None = None) -> Tensor:
    """Multiplies the saturation of RGB pixels."""
    return _in_floats(
        image, lambda x: apply_single("AdjustSaturation", x, saturation_factor, name=name)
    )


def per_image_standardization(image: Any) -> Tensor:
    """Gives each image a mean of 0 and a variance of 1, as float32."""
    image = tf.cast(image, tf.float32)
    image.shape.with_rank_at_least(3)
    floor = tf.math.rsqrt(tf.cast(tf.reduce_prod(tf.shape(image)[-3:]), tf.float32))
    spread = tf.maximum(tf.math.reduce_std(image, [-3, -2, -1], True), floor)
    return tf.divide(image - tf.reduce_mean(image, [-3, -2, -1], True), spread)


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Replaces three channels with one, their luminance."""
    images = to_tensor(images)
    gray = _mix(convert_image_dtype(images, tf.float32), np.array([[0.2989, 0.5870, 0.1140]]))
    return convert_image_dtype(gray, images.dtype, name=name)


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Repeats one channel three times."""
    images = to_tensor(images)
    if images.shape.with_rank_at_least(2)[-1] not in (None, 1):
        raise ValueError(f"A grayscale image has one channel, but the shape is {images.shape}.")
    return tf.concat([images] * 3, -1, name or "grayscale_to_rgb")


def rgb_to_hsv(images: Any, name: str | None = None) -> Tensor:
    """To hue, saturation and value, each from 0 to 1."""
    return apply_single("RGBToHSV", images, name=name)


def hsv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """The inverse of `rgb_to_hsv`."""
    return apply_single("HSVToRGB", images, name=name)


# A row for each new channel.
_YIQ = np.array(
    [
        [0.299, 0.587, 0.114],
        [0.59590059, -0.27455667, -0.32134392],
        [0.21153661, -0.52273617, 0.31119955],
    ]
)
_YUV = np.array(
    [
        [0.299, 0.587, 0.114],
        [-0.14714119, -0.28886916, 0.43601035],
        [0.61497538, -0.51496512, -0.10001026],
    ]
)


def _mix(images: Any, rows: np.ndarray[Any, Any]) -> Tensor:
    return tf.einsum("...c,dc->...d", to_tensor(images), rows)


def rgb_to_yiq(images: Any) -> Tensor:
    """To NTSC's luminance and chrominance."""
    rows = _YIQ.copy()
    rows[2, 0] = 0.2115  # TensorFlow rounds this weight, and only in this direction
    return _mix(images, rows)


def yiq_to_rgb(images: Any) -> Tensor:
    """The inverse of `rgb_to_yiq`."""
    return _mix(images, np.linalg.inv(_YIQ))


def rgb_to_yuv(images: Any) -> Tensor:
    """To PAL's luminance and chrominance."""
    return _mix(images, _YUV)


def yuv_to_rgb(images: Any) -> Tensor:
    """The inverse of `rgb_to_yuv`."""
    return _mix(images, np.linalg.inv(_YUV))

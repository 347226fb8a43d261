"""Flipping, cropping, padding and resizing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    invalid_argument,
    require,
)
from tfcore._convert import to_tensor
from tfcore._static import get_static_value, static_int
from tfcore._tensor import Tensor


class ResizeMethod:
    """The names that `resize` takes as its method."""

    BILINEAR = "bilinear"
    NEAREST_NEIGHBOR = "nearest"
    BICUBIC = "bicubic"
    AREA = "area"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    GAUSSIAN = "gaussian"
    MITCHELLCUBIC = "mitchellcubic"


_KERNELS = {"bilinear": "triangle", "bicubic": "keyscubic"} | {
    name: name for name in ("lanczos3", "lanczos5", "gaussian", "mitchellcubic")
}


def as_images(image: Any) -> Tensor:
    """Converts one image or a batch. One of unknown rank is taken to be a single image."""
    tensor = to_tensor(image)
    if tensor.ndim is None:
        return tf.ensure_shape(tensor, [None] * 3)
    if tensor.ndim not in (3, 4):
        raise ValueError(f"An image has 3 axes and a batch has 4, but the shape is {tensor.shape}.")
    return tensor


def flip_left_right(image: Any) -> Tensor:
    """Mirrors the width."""
    return tf.reverse(as_images(image), [-2])


def flip_up_down(image: Any) -> Tensor:
    """Mirrors the height."""
    return tf.reverse(as_images(image), [-3])


def transpose(image: Any, name: str | None = None) -> Tensor:
    """Swaps the height and the width."""
    image = as_images(image)
    return tf.transpose(
        image, [1, 0, 2] if image.ndim == 3 else [0, 2, 1, 3], name=name or "transpose"
    )


def rot90(image: Any, k: Any = 1, name: str | None = None) -> Tensor:
    """Rotates by `k` quarter turns counter-clockwise."""
    image = as_images(image)
    turns: list[Callable[[], Tensor]] = [
        lambda: tf.identity(image),
        lambda: transpose(flip_left_right(image)),
        lambda: tf.reverse(image, [-3, -2]),
        lambda: flip_left_right(transpose(image)),
    ]
    known = static_int(k)
    rotated: Tensor = (
        tf.switch_case(tf.cast(k, tf.int32) % 4, turns) if known is None else turns[known % 4]()
    )
    return rotated


def _static(*values: Any) -> list[Any]:
    """Python ints where they are known, so that the shape of the result is too."""
    return [
        tf.cast(value, tf.int32) if (known := static_int(value)) is None else known
        for value in values
    ]


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """The box with this top left corner and size."""
    image = as_images(image)
    *batch, height, width, channels = dims_of(image)
    top, left, rows, columns = _static(offset_height, offset_width, target_height, target_width)
    fits = (
        (top >= 0)
        & (left >= 0)
        & (rows > 0)
        & (columns > 0)
        & (top + rows <= height)
        & (left + columns <= width)
    )
    image = require(
        fits, f"The box is empty, or not inside the image of shape {image.shape}.", image
    )
    return tf.slice(image, [0] * len(batch) + [top, left, 0], [*batch, rows, columns, channels])


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Puts the image at an offset among zeros of a greater size."""
    image = as_images(image)
    *batch, height, width, _ = dims_of(image)
    top, left, rows, columns = _static(offset_height, offset_width, target_height, target_width)
    bottom, right = rows - top - height, columns - left - width
    fits = (top >= 0) & (left >= 0) & (bottom >= 0) & (right >= 0)
    image = require(
        fits, f"At that offset, an image of shape {image.shape} does not fit the target.", image
    )
    padded = tf.pad(image, [[0, 0]] * len(batch) + [[top, bottom], [left, right], [0, 0]])
    padded.set_shape([*image.shape[:-3], static_int(rows), static_int(columns), image.shape[-1]])
    return padded


def central_crop(image: Any, central_fraction: Any) -> Tensor:
    """Keeps a fraction of the height and of the width, around the centre."""
    known = get_static_value(central_fraction)
    if known is not None and not 0 < known <= 1:
        raise ValueError(f"central_fraction must be above 0 and at most 1, not {known}.")
    image = as_images(image)
    fraction = tf.cast(to_tensor(central_fraction, hint=tf.float64), tf.float64)
    height, width = dims_of(image)[-3:-1]
    sizes = tf.cast([height, width], tf.float64)
    top, left = tf.unstack(tf.cast((sizes - sizes * fraction) / 2, tf.int32))
    return crop_to_bounding_box(image, top, left, height - 2 * top, width - 2 * left)


def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Crops, or pads with zeros, evenly on both sides."""
    image = as_images(image)
    height, width = dims_of(image)[-3:-1]
    rows, columns = _static(target_height, target_width)
    top, left = tf.maximum((height - rows) // 2, 0), tf.maximum((width - columns) // 2, 0)
    image = crop_to_bounding_box(
        image, top, left, tf.minimum(rows, height), tf.minimum(columns, width)
    )
    top, left = tf.maximum((rows - height) // 2, 0), tf.maximum((columns - width) // 2, 0)
    return pad_to_bounding_box(image, top, left, rows, columns)


def resize(
    images: Any,
    size: Any,
    method: str = "bilinear",
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resamples to a height and width, as float32 unless the method is "nearest".

    With `preserve_aspect_ratio`, the result is the largest that fits in `size`.
    """
    images = as_images(images)
    try:
        size = tf.convert_to_tensor(size, tf.int32)
    except (TypeError, ValueError):
        raise ValueError(f"size must be two int32 numbers, not {size!r}.") from None
    if not size.shape.is_compatible_with([2]):
        raise ValueError(f"size must be a height and a width, not of shape {size.shape}.")
    batch = images if images.ndim == 4 else images[None]
    if preserve_aspect_ratio:
        old = tf.cast(dims_of(batch)[1:3], tf.float32)
        size = tf.cast(tf.round(old * tf.reduce_min(tf.cast(size, tf.float32) / old)), tf.int32)
    if method == "area":
        result = apply_single("ResizeArea", batch, size, name=name)
    elif method == "nearest" or (method in ("bilinear", "bicubic") and not antialias):
        op = "ResizeNearestNeighbor" if method == "nearest" else "Resize" + method.title()
        result = apply_single(op, batch, size, half_pixel_centers=True, name=name)
    elif method in _KERNELS:
        scale = tf.cast(size, tf.float32) / tf.cast(dims_of(batch)[1:3], tf.float32)
        result = apply_single(
            "ScaleAndTranslate",
            batch,
            size,
            scale,
            [0.0, 0.0],
            kernel_type=_KERNELS[method],
            antialias=antialias,
            name=name,
        )
    else:
        raise ValueError(
            f"method must be nearest, area or one of {', '.join(_KERNELS)}, not {method!r}."
        )
    return result if images.ndim == 4 else tf.squeeze(result, 0)


def resize_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: str = "bilinear",
    antialias: bool = False,
) -> Tensor:
    """Resizes without distortion, and pads with zeros to the target."""
    image = as_images(image)
    old, target = (
        tf.cast(dims_of(image)[-3:-1], tf.float32),
        tf.cast([target_height, target_width], tf.float32),
    )
    new = old / tf.reduce_max(old / target)
    top, left = tf.unstack(tf.maximum(tf.cast(tf.floor((target - new) / 2), tf.int32), 0))
    resized = resize(image, tf.cast(tf.floor(new), tf.int32), method, antialias=antialias)
    return pad_to_bounding_box(resized, top, left, target_height, target_width)


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_indices: Any,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    """Resamples boxes `[y1, x1, y2, x2]`, in fractions of the image, to one size."""
    return apply_single(
        "CropAndResize",
        image,
        boxes,
        box_indices,
        crop_size,
        method=method,
        extrapolation_value=extrapolation_value,
        name=name,
    )


def extract_patches(
    images: Any, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """Gathers each window of a batch of images into the last axis."""
    return apply_single(
        "ExtractImagePatches",
        images,
        ksizes=sizes,
        strides=strides,
        rates=rates,
        padding=padding,
        name=name,
    )


def extract_glimpse(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    noise: str = "uniform",
    name: str | None = None,
) -> Tensor:
    """A window of one size from each image of a batch. Outside of the image it has `noise`.

    `offsets` may be `normalized` to fractions of the image, and `centered` on its middle.
    """
    images, offsets = to_tensor(input, tf.float32), to_tensor(offsets, tf.float32)
    if noise not in ("zero", "uniform", "gaussian"):
        raise invalid_argument(f"noise must be zero, uniform or gaussian, not {noise!r}.")
    _, height, width, _ = dims_of(images)
    extent, window = tf.cast([height, width], tf.float32), tf.cast(size, tf.float32)
    if normalized:
        offsets = (offsets + 1) * extent / 2 - window / 2 if centered else offsets * extent
    elif centered:
        offsets += extent / 2
    corners = tf.cast(offsets, tf.int32)
    rows, columns = corners[:, :1] + tf.range(size[0]), corners[:, 1:] + tf.range(size[1])
    glimpses = tf.gather(images, tf.clip_by_value(rows, 0, height - 1), axis=1, batch_dims=1)
    glimpses = tf.gather(glimpses, tf.clip_by_value(columns, 0, width - 1), axis=2, batch_dims=1)
    inside = ((rows >= 0) & (rows < height))[:, :, None] & ((columns >= 0) & (columns < width))[
        :, None
    ]
    filler: Any = 0.0
    if noise == "uniform":
        low, high = tf.reduce_min(images, [1, 2, 3], True), tf.reduce_max(images, [1, 2, 3], True)
        filler = tf.random.uniform(tf.shape(glimpses), low, high)
    elif noise == "gaussian":
        mean, variance = tf.nn.moments(images, [1, 2], keepdims=True)
        filler = tf.random.normal(tf.shape(glimpses), mean, tf.sqrt(variance))
    return tf.where(inside[..., None], glimpses, filler, name)

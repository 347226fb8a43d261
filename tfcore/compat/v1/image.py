"""`tf.image`, with TensorFlow 1's resizing, which puts pixels at the corners of their cells."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._tensor import Tensor
from tfcore.image import _geometry


class ResizeMethod:
    """The numbers that `resize` takes as its method."""

    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


_OPS = {0: "ResizeBilinear", 1: "ResizeNearestNeighbor", 2: "ResizeBicubic", 3: "ResizeArea"}
_NAMES = {"bilinear": 0, "nearest": 1, "bicubic": 2, "area": 3}


def resize(
    images: Any,
    size: Any,
    method: Any = 0,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resamples to a height and width."""
    images, op = _geometry.as_images(images), _OPS.get(_NAMES.get(method, method))
    if op is None:
        raise ValueError(f"method must be one of ResizeMethod's, not {method!r}.")
    if preserve_aspect_ratio:
        size = tf.shape(tf.image.resize(images, size, "nearest", True))[-3:-1]
    batch = images if images.ndim == 4 else images[None]
    result = apply_single(op, batch, size, align_corners=align_corners, name=name)
    return result if images.ndim == 4 else result[0]


resize_images = resize


def __getattr__(name: str) -> Any:
    return getattr(tf.image, name)

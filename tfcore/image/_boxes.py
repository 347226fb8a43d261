"""Boxes, given as `[y1, x1, y2, x2]`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """The indices of the best boxes, without those that overlap a better one too much."""
    return apply_single(
        "NonMaxSuppressionV3",
        boxes,
        scores,
        max_output_size,
        iou_threshold,
        score_threshold,
        name=name,
    )


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """`non_max_suppression` with the scores, which overlaps lower if
    `soft_nms_sigma` is positive.
    """
    indices, kept, _ = apply_op(
        "NonMaxSuppressionV5",
        boxes,
        scores,
        max_output_size,
        iou_threshold,
        score_threshold,
        soft_nms_sigma,
        name=name,
    )
    return indices, kept


def non_max_suppression_overlaps(
    overlaps: Any,
    scores: Any,
    max_output_size: Any,
    overlap_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    """`non_max_suppression` from a matrix of the boxes' overlaps."""
    return apply_single(
        "NonMaxSuppressionWithOverlaps",
        overlaps,
        scores,
        max_output_size,
        overlap_threshold,
        score_threshold,
        name=name,
    )


def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
    sorted_input: bool = False,
    canonicalized_coordinates: bool = False,
    tile_size: int = 512,
) -> tuple[Tensor, Tensor]:
    """`non_max_suppression` with the number of valid indices. If padded, it takes batches."""
    boxes, scores = to_tensor(boxes), to_tensor(scores)

    def select(pair: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        indices, count = apply_op(
            "NonMaxSuppressionV4",
            *pair,
            max_output_size,
            iou_threshold,
            score_threshold,
            pad_to_max_output_size=pad_to_max_output_size,
            name=name,
        )
        return indices, count

    if boxes.ndim in (None, 2):
        return select((boxes, scores))
    if not pad_to_max_output_size:
        raise ValueError("A batch of boxes needs pad_to_max_output_size.")
    *outer, count = dims_of(scores)
    flat = tf.reshape(boxes, [-1, count, 4]), tf.reshape(scores, [-1, count])
    indices, counts = tf.map_fn(select, flat, fn_output_signature=(tf.int32, tf.int32))
    return tf.reshape(indices, [*outer, max_output_size]), tf.reshape(counts, outer)


def combined_non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size_per_class: Any,
    max_total_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Any:
    """`non_max_suppression` for each class of each image, with the results merged by score."""
    return apply_op(
        "CombinedNonMaxSuppression",
        boxes,
        scores,
        max_output_size_per_class,
        max_total_size,
        iou_threshold,
        score_threshold,
        pad_per_class=pad_per_class,
        clip_boxes=clip_boxes,
        name=name,
    )


def draw_bounding_boxes(images: Any, boxes: Any, colors: Any, name: str | None = None) -> Tensor:
    """Outlines boxes, in fractions of the image, on a batch.

    They take the rows of `colors` in turn.
    """
    images, boxes = to_tensor(images), to_tensor(boxes, tf.float32)
    _, height, width, channels = dims_of(images)
    count = dims_of(boxes)[1]
    edges = tf.cast(boxes * tf.cast([height - 1, width - 1] * 2, tf.float32), tf.int32)
    top, left, bottom, right = tf.unstack(edges[:, None, None], 4, -1)
    rows, columns = tf.range(height)[:, None, None], tf.range(width)[:, None]
    inside = (rows >= top) & (rows <= bottom) & (columns >= left) & (columns <= right)
    on_edge = (
        tf.equal(rows, top)
        | tf.equal(rows, bottom)
        | tf.equal(columns, left)
        | tf.equal(columns, right)
    )
    last = tf.reduce_max(tf.where(inside & on_edge, tf.range(count), -1), -1)
    palette = tf.cast([[1, 1, 0, 1]] if colors is None else colors, images.dtype)[:, :channels]
    return tf.where(
        last[..., None] >= 0, tf.gather(palette, last % tf.shape(palette)[0]), images, name
    )

"""Limiting values and norms. An IndexedSlices stays one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    invalid_argument,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def _is_sparse(value: Any) -> bool:
    return hasattr(value, "indices") and hasattr(value, "dense_shape")


def _values(value: Any) -> Tensor:
    return to_tensor(value.values if _is_sparse(value) else value)


def _like(original: Any, values: Tensor) -> Any:
    if _is_sparse(original):
        return type(original)(values, original.indices, original.dense_shape)
    return values


def clip_by_value(
    t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None
) -> Tensor:
    """Limits the elements to a range."""
    values = _values(t)
    clipped = tf.maximum(
        tf.minimum(values, clip_value_max), clip_value_min, name or "clip_by_value"
    )
    if not values.shape.is_compatible_with(clipped.shape):
        raise invalid_argument(f"The limits do not broadcast to the shape {values.shape} of t.")
    result: Tensor = _like(t, clipped)
    return result


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Scales the tensor down so that its Euclidean norm along the axes is at most `clip_norm`."""
    values = _values(t)
    squares = tf.reduce_sum(values * values, axes, True)
    # The root of zero has no derivative, and would spoil that of the result.
    norm = tf.where(squares > 0, tf.sqrt(tf.where(squares > 0, squares, 1)), squares)
    result: Tensor = _like(t, tf.divide(values * clip_norm, tf.maximum(norm, clip_norm), name))
    return result


def _check_list(t_list: Any) -> None:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"t_list must be a list of tensors, not {type(t_list).__name__}.")


def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    """The Euclidean norm of all the elements in a list of tensors. None is skipped."""
    _check_list(t_list)
    halves = [apply_single("L2Loss", _values(item)) for item in t_list if item is not None]
    return tf.sqrt(tf.add_n(halves or [0.0]) * 2, name or "global_norm")


def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    """Scales tensors alike to a `global_norm` of at most `clip_norm`, and gives the norm before.

    If that is not finite, they all become NaN.
    """
    _check_list(t_list)
    norm = global_norm(t_list) if use_norm is None else to_tensor(use_norm)
    limit = to_tensor(clip_norm, norm.dtype)
    scale = tf.where(norm > limit, limit / tf.where(norm > limit, norm, 1), 1) + (norm - norm)
    clipped = [item if item is None else _like(item, _values(item) * scale) for item in t_list]
    return clipped, norm

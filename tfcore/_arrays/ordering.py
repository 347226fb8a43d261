"""Sorting, searching and finding distinct elements."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    known_rank,
    positive_axis,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor


def _ranking(tensor: Tensor, axis: Any, direction: str) -> tuple[Tensor, int]:
    """The stable order of the elements along an axis, and that axis."""
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be ASCENDING or DESCENDING, not {direction!r}.")
    if not (tensor.dtype.is_floating or tensor.dtype.is_integer):
        raise ValueError(f"Only real numbers can be sorted, not {tensor.dtype.name}.")
    last = -1 if tensor.ndim is None and axis == -1 else positive_axis(axis, known_rank(tensor))
    keys = _swap_with_last(tensor, last)
    if direction == "ASCENDING":
        # Inverting the bits reverses the order of integers, and cannot overflow as negating can.
        keys = -keys if keys.dtype.is_floating else ~keys
    count = keys.shape[-1]
    return tf.math.top_k(keys, tf.shape(keys)[-1] if count is None else count).indices, last


def _swap_with_last(tensor: Tensor, axis: int) -> Tensor:
    if axis == -1 or axis + 1 == tensor.ndim:
        return tensor
    order = list(range(known_rank(tensor)))
    order[axis], order[-1] = order[-1], order[axis]
    return tf.transpose(tensor, order)


def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The indices that sort the elements along an axis. Equal ones always keep their order."""
    return _swap_with_last(*_ranking(to_tensor(values), axis, direction))


def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """The elements in order along an axis."""
    tensor = to_tensor(values)
    order, axis = _ranking(tensor, axis, direction)
    rows = apply_single(
        "GatherV2", _swap_with_last(tensor, axis), order, -1, batch_dims=-1, name=name
    )
    return _swap_with_last(rows, axis)


def searchsorted(
    sorted_sequence: Any,
    values: Any,
    side: str = "left",
    out_type: Any = tf.int32,
    name: str | None = None,
) -> Tensor:
    """Where along the last axis each value would go: before its equals, or on the "right" after."""
    if side not in ("left", "right"):
        raise ValueError(f'side must be "left" or "right", not {side!r}.')
    sequence, values = to_matching_tensors([sorted_sequence, values])
    rows = tf.reduce_prod(tf.shape(sequence)[:-1])
    matrices = [tf.reshape(t, [rows, tf.shape(t)[-1]]) for t in (sequence, values)]
    places = apply_single(
        "LowerBound" if side == "left" else "UpperBound", *matrices, out_type=out_type
    )
    return tf.reshape(places, tf.shape(values), name)


def unique(x: Any, out_idx: Any = tf.int32, name: str | None = None) -> Any:
    """A vector's distinct elements `y` in order of appearance, and `idx`, each
    element's place in `y`.
    """
    return apply_op("Unique", x, out_idx=out_idx, name=name)


def unique_with_counts(x: Any, out_idx: Any = tf.int32, name: str | None = None) -> Any:
    """`unique`, with a `count` for each distinct element."""
    return apply_op("UniqueWithCounts", x, out_idx=out_idx, name=name)

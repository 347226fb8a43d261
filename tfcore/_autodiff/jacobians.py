"""Jacobians, a row at a time: in Python's loop when eager, and in a While node in a graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import tfcore as tf
from tfcore import _context, _dtypes
from tfcore._apply import apply_single
from tfcore._autodiff.backward import UnconnectedGradients, handle_or_tensor, or_zeros
from tfcore._autodiff.values import dense, shape_of


class History(Protocol):
    def gradient(
        self, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any], last: bool
    ) -> list[Any]: ...


def jacobian(
    history: History, target: Any, sources: Sequence[Any], policy: UnconnectedGradients
) -> list[Any]:
    shape = _shape(target)
    stacks = _rows(history, target, sources, policy, shape, lambda unit: unit)
    results = []
    for stack, source in zip(stacks, sources, strict=True):
        result: Any = (
            None if stack is None else tf.reshape(stack, tf.concat([shape, _shape(source)], 0))
        )
        if result is not None:
            result.set_shape(target.shape.concatenate(source.shape))
        results.append(result)
    return results


def batch_jacobian(history: History, target: Any, source: Any, policy: UnconnectedGradients) -> Any:
    shapes = target.shape, source.shape
    if any(shape.rank is not None and shape.rank < 2 for shape in shapes) or not (
        target.shape[:1].is_compatible_with(source.shape[:1])
    ):
        raise ValueError(
            "The target and the source need a rank of at least 2 and the same first dimension, "
            f"but their shapes are {target.shape} and {source.shape}."
        )
    shape, inner = _shape(target), _shape(source)[1:]
    [stack] = _rows(
        history, target, [source], policy, shape[1:], lambda unit: tf.broadcast_to(unit, shape)
    )
    result: Any
    if stack is None:  # As in TensorFlow, this one is never None.
        result = tf.zeros(tf.concat([shape, inner], 0), source.dtype)
    else:
        stack = tf.reshape(stack, [tf.reduce_prod(shape[1:]), shape[0], tf.reduce_prod(inner)])
        result = tf.reshape(tf.transpose(stack, [1, 0, 2]), tf.concat([shape, inner], 0))
    result.set_shape(target.shape.concatenate(source.shape[1:]))
    return result


def _shape(value: Any) -> Any:
    return tf.convert_to_tensor(shape_of(handle_or_tensor(value)), _dtypes.int32)


def _rows(
    history: History,
    target: Any,
    sources: Sequence[Any],
    policy: UnconnectedGradients,
    shape: Any,
    spread: Callable[[Any], Any],
) -> list[Any]:
    """For each source, its gradients stacked, one for each element of a tensor of `shape`."""
    count: Any = tf.reduce_prod(shape)

    def row(position: Any) -> list[Any]:
        unit = tf.cast(tf.reshape(tf.equal(tf.range(count), position), shape), target.dtype)
        gradients = history.gradient([target], [spread(unit)], sources, last=False)
        return [dense(or_zeros(g, x, policy)) for g, x in zip(gradients, sources, strict=True)]

    if _context.building_graph() is not None:
        return _stack_in_graph(row, count, sources)
    rows = [row(position) for position in range(max(int(count), 1))]
    return [
        None if column[0] is None else tf.stack(column)[:count]
        for column in zip(*rows, strict=True)
    ]


def _stack_in_graph(
    row: Callable[[Any], list[Any]], count: Any, sources: Sequence[Any]
) -> list[Any]:
    present = [i for i, source in enumerate(sources) if source is not None]
    connected: set[int] = set()

    def body(position: Any, *lists: Any) -> list[Any]:
        gradients = row(position)
        connected.update(i for i in present if gradients[i] is not None)
        pushed = [
            apply_single("TensorListPushBack", rows, gradients[i]) if i in connected else rows
            for i, rows in zip(present, lists, strict=True)
        ]
        return [position + 1, *pushed]

    empty = [
        apply_single("EmptyTensorList", -1, -1, element_dtype=sources[i].dtype) for i in present
    ]
    _, *lists = tf.while_loop(lambda position, *_: position < count, body, [0, *empty])
    stacks: list[Any] = [None] * len(sources)
    for i, rows in zip(present, lists, strict=True):
        if i in connected:
            dtype = sources[i].dtype
            stacks[i] = apply_single(
                "TensorListStack", rows, _shape(sources[i]), element_dtype=dtype
            )
    return stacks

"""Gradients as optimizers take them: tensors, or IndexedSlices that name rows."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import tfcore as tf


def is_sparse(gradient: Any) -> bool:
    return hasattr(gradient, "dense_shape")


def pair_up(
    grads: Sequence[Any], variables: Sequence[tf.Variable]
) -> tuple[list[Any], list[tf.Variable]]:
    """The gradients that are not None, in their variables' dtypes, and those variables."""
    if len(grads) != len(variables):
        raise ValueError(f"There are {len(grads)} gradients for {len(variables)} variables.")
    gradients, updated, skipped = [], [], []
    for gradient, variable in zip(grads, variables, strict=True):
        if not isinstance(variable, tf.Variable):
            raise TypeError(f"Only a tf.Variable can be updated, not {type(variable).__name__}.")
        if gradient is None:
            skipped.append(variable.name)
            continue
        if is_sparse(gradient):
            values = tf.cast(gradient.values, variable.dtype)
            dense_shape = (
                tf.shape(variable) if gradient.dense_shape is None else gradient.dense_shape
            )
            gradient, shape = (
                tf.IndexedSlices(values, gradient.indices, dense_shape),
                variable.shape[:1] + values.shape[1:],
            )
        else:
            gradient = tf.convert_to_tensor(gradient, dtype_hint=variable.dtype)
            if gradient.dtype is not variable.dtype:
                gradient = tf.cast(gradient, variable.dtype)
            shape = gradient.shape
        if shape._dims != variable.shape._dims and not shape.is_compatible_with(variable.shape):
            raise ValueError(
                f"Variable '{variable.name}' has shape {variable.shape}, but its gradient "
                f"has shape {shape}."
            )
        gradients.append(gradient)
        updated.append(variable)
    if not updated:
        raise ValueError("No gradients were given for any variable.")
    if skipped:
        warnings.warn(f"There are no gradients for {', '.join(skipped)}.", stacklevel=4)
    return gradients, updated


def clip_by_norm(gradients: list[Any], limit: float) -> list[Any]:
    """Scales the gradients alike, so that the norm of all their elements is at most the limit."""
    values = [g.values if is_sparse(g) else g for g in gradients]
    squares = [tf.reduce_sum(tf.square(tf.cast(tensor, tf.float64))) for tensor in values]
    scale = limit / tf.maximum(tf.sqrt(tf.add_n(squares)), limit)
    return [tf.scalar_mul(tf.cast(scale, g.dtype), g) for g in gradients]


def dense_of(function: Callable[[tf.Tensor], tf.Tensor], gradient: Any) -> tf.Tensor:
    """A function of each element.

    Like Keras 3, it takes the slices before it adds those of a row.
    """
    if not is_sparse(gradient):
        return function(gradient)
    values = function(gradient.values)
    return tf.convert_to_tensor(tf.IndexedSlices(values, gradient.indices, gradient.dense_shape))


def with_square(gradient: Any) -> tuple[tf.Tensor, tf.Tensor]:
    return tf.convert_to_tensor(gradient), dense_of(tf.square, gradient)


def can_fuse(gradient: Any) -> bool:
    """Whether one op can do the update. In half precision its scalars would lose too much."""
    return not is_sparse(gradient) and gradient.dtype in (tf.float32, tf.float64)


def can_fuse_privately(gradient: Any) -> bool:
    """The same for an op of tfcore's own, which must not reach a graph that TensorFlow may load."""
    return can_fuse(gradient) and tf.executing_eagerly()


def apply_fused(op: str, variables: Sequence[tf.Variable], *inputs: Any, **attrs: Any) -> None:
    tf._apply.apply_op(op, *[variable.handle for variable in variables], *inputs, **attrs)


def constants(dtype: tf.DType, *values: Any) -> list[tf.Tensor]:
    return [tf.convert_to_tensor(value, dtype) for value in values]

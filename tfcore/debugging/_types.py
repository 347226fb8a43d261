"""Assertions about shapes and dtypes. What is known in advance raises ValueError or TypeError."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._convert import to_tensor
from tfcore._static import get_static_value, static_int
from tfcore._tensor import Tensor
from tfcore.debugging._values import Assert


def _led(message: Any, text: str) -> str:
    return f"{message}. {text}" if message else text


def _check_rank(
    x: Any, holds: Callable[[Any], Any], wanted: str, message: Any, name: str | None
) -> Any:
    tensor = to_tensor(x)
    text = _led(message, f"The tensor must have rank {wanted}")
    condition = holds(tf.rank(tensor) if tensor.ndim is None else tensor.ndim)
    known = get_static_value(condition)
    if known is None:
        return Assert(condition, [f"{text}, but has shape", tf.shape(tensor)], name=name)
    if not known:
        raise ValueError(f"{text}, but has shape {tensor.shape}.")
    return tf.no_op(name)


def assert_rank(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that `x` has this rank."""
    return _check_rank(x, lambda own: tf.equal(own, rank), f"{rank}", message, name)


def assert_rank_at_least(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that `x` has this rank or a higher one."""
    return _check_rank(
        x, lambda own: tf.greater_equal(own, rank), f"at least {rank}", message, name
    )


def assert_rank_in(x: Any, ranks: Any, message: Any = None, name: str | None = None) -> Any:
    """Asserts that `x` has one of these ranks."""
    return _check_rank(
        x, lambda own: tf.reduce_any(tf.equal(own, list(ranks))), f"in {ranks}", message, name
    )


def assert_scalar(tensor: Any, message: Any = None, name: str | None = None) -> None:
    """Asserts that the tensor is known to be a scalar."""
    shape = to_tensor(tensor).shape
    if shape.rank != 0:
        raise ValueError(_led(message, f"Expected a scalar, but the shape is {shape}."))


def assert_shapes(
    shapes: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: str | None = None,
) -> Any:
    """Checks pairs of a tensor and its shape, such as `(x, ("N", 3))`.

    A symbol stands for one size in all the pairs, None or "." for any size, and a leading `...` or
    "*" for any axes.
    """
    sizes: dict[Any, Any] = {}
    checks = []
    for value, spec in shapes.items() if isinstance(shapes, Mapping) else shapes:
        if spec is None:
            continue
        tensor, symbols = to_tensor(value), list(spec)
        is_open = [
            symbol is ... or (isinstance(symbol, str) and symbol == "*") for symbol in symbols
        ]
        if any(is_open[1:]):
            raise ValueError(f"Only the first item of a shape may be `...`: {spec}.")
        if any(is_open):
            symbols = symbols[1:]
            checks.append(assert_rank_at_least(tensor, len(symbols), message))
        elif len(symbols) <= 1 and tensor.ndim is not None and tensor.ndim <= 1:
            # A scalar and a vector of one element may stand for each other.
            tensor, symbols = tf.reshape(tensor, [-1]), symbols or [1]
        else:
            checks.append(assert_rank(tensor, len(symbols), message))
        for axis, symbol in enumerate(symbols, -len(symbols)):
            if symbol is None or (isinstance(symbol, str) and symbol == "."):
                continue
            size = tf.shape(tensor)[axis] if tensor.shape[axis] is None else tensor.shape[axis]
            is_number = tf.is_tensor(symbol) or str(symbol).isdigit()
            wanted = (
                sizes.setdefault(symbol, size)
                if not is_number
                else symbol
                if tf.is_tensor(symbol)
                else int(symbol)
            )
            text = _led(message, f"A tensor of shape {tensor.shape} does not fit {spec}.")
            known = get_static_value(tf.equal(size, wanted))
            if known is None:
                checks.append(
                    Assert(tf.equal(size, wanted), data or [text, tf.shape(tensor)], summarize)
                )
            elif not known:
                raise ValueError(
                    f"{text} Axis {axis + len(symbols)} must have size {static_int(wanted)}."
                )
    return tf.group(checks, name=name)


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> None:
    """Asserts that the tensor has this dtype."""
    own, wanted = to_tensor(tensor).dtype, tf.as_dtype(tf_type)
    if own != wanted:
        raise TypeError(_led(message, f"The tensor must be of type {wanted!r}, not {own!r}."))


def assert_integer(x: Any, message: Any = None, name: str | None = None) -> None:
    """Asserts that `x` has an integer dtype."""
    dtype = to_tensor(x).dtype
    if not dtype.is_integer:
        raise TypeError(_led(message, f"The tensor must be of integers, not {dtype.name}."))


def assert_same_float_dtype(tensors: Any = None, dtype: Any = None) -> tf.DType:
    """The one floating dtype of the tensors and `dtype`; float32 if there are neither."""
    dtypes = {tf.as_dtype(t.dtype).base_dtype for t in tensors or () if t is not None}
    dtypes |= {tf.as_dtype(dtype)} if dtype else set()
    if len(dtypes) > 1 or not all(d.is_floating for d in dtypes):
        raise ValueError(
            f"Expected one floating dtype, but found {', '.join(sorted(d.name for d in dtypes))}."
        )
    return dtypes.pop() if dtypes else tf.float32


def assert_proper_iterable(values: Any) -> None:
    """Asserts that `values` is a collection, and not a tensor, an array or a string."""
    if (
        tf.is_tensor(values)
        or isinstance(values, np.ndarray | str | bytes)
        or not isinstance(values, Iterable)
    ):
        raise TypeError(f"Expected a list or another collection, not {type(values).__name__}.")


def is_numeric_tensor(tensor: Any) -> bool:
    """Whether it is a tensor of numbers."""
    return isinstance(tensor, Tensor) and tensor.dtype.is_numeric

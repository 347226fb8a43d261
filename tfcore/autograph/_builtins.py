"""Python's built-in functions, for the tensors and datasets of a graph."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore import _dtypes
from tfcore._operand import Operand
from tfcore._operation import SymbolicTensor
from tfcore._variable import Variable
from tfcore.autograph._iteration import Indexed, is_dataset


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, SymbolicTensor | Variable)


def _len(value: Any) -> Any:
    if isinstance(value, tf.TensorArray):
        return value.size()
    if is_dataset(value) and hasattr(value, "cardinality"):
        return value.cardinality()
    if not _is_symbolic(value):
        return len(value)
    if value.shape.rank == 0:
        raise ValueError("len() needs a tensor of at least one dimension, not a scalar.")
    return tf.shape(value)[0] if value.shape[0] is None else value.shape[0]


def _range(*args: Any) -> Any:
    if not any(isinstance(arg, Operand) for arg in args):
        return range(*args)
    if len(args) == 3:
        return tf.range(*args)
    start, stop = args if len(args) == 2 else (0, args[0])
    return tf.range(start, tf.maximum(start, stop))


def _converter(builtin: Any, dtype: Any) -> Callable[..., Any]:
    def convert(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or not _is_symbolic(args[0]):
            return builtin(*args, **kwargs)
        if args[0].dtype is _dtypes.string:
            return tf.strings.to_number(args[0], dtype)
        return tf.cast(args[0], dtype)

    return convert


def _extreme(builtin: Any, pairwise: str, reduction: str) -> Callable[..., Any]:
    def choose(*args: Any, **kwargs: Any) -> Any:
        if kwargs or not any(map(_is_symbolic, args)):
            return builtin(*args, **kwargs)
        if len(args) == 1:
            return getattr(tf, reduction)(args[0], axis=0)
        return functools.reduce(getattr(tf, pairwise), args)

    return choose


def _needs_graph_loop(value: Any) -> bool:
    return isinstance(value, Indexed | SymbolicTensor)


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if is_dataset(iterable) and hasattr(iterable, "enumerate"):
        return iterable.enumerate(start)
    if not _needs_graph_loop(iterable):
        return enumerate(iterable, start)
    rows = Indexed.of(iterable)
    return Indexed(rows.length, lambda i: (i + start, rows.item(i)), lambda: enumerate(rows, start))


def _zip(*iterables: Any, strict: bool = False) -> Any:
    if iterables and all(is_dataset(item) and hasattr(item, "zip") for item in iterables):
        return iterables[0].zip(iterables)
    are_tensors = all(isinstance(item, Operand | Indexed) for item in iterables)
    if not (are_tensors and any(map(_needs_graph_loop, iterables))):
        return zip(*iterables, strict=strict)
    columns = list(map(Indexed.of, iterables))
    return Indexed(
        functools.reduce(tf.minimum, [column.length for column in columns]),
        lambda index: tuple(column.item(index) for column in columns),
        lambda: zip(*columns, strict=strict),
    )


def _map(function: Any, *iterables: Any) -> Any:
    if len(iterables) == 1 and is_dataset(iterables[0]) and hasattr(iterables[0], "map"):
        return iterables[0].map(function)
    return map(function, *iterables)


def _filter(function: Any, iterable: Any) -> Any:
    is_filterable = is_dataset(iterable) and hasattr(iterable, "filter")
    return iterable.filter(function) if is_filterable else filter(function, iterable)


OVERLOADS: dict[str, Callable[..., Any]] = {
    "enumerate": _enumerate,
    "filter": _filter,
    "float": _converter(float, _dtypes.float32),
    "int": _converter(int, _dtypes.int32),
    "len": _len,
    "map": _map,
    "max": _extreme(max, "maximum", "reduce_max"),
    "min": _extreme(min, "minimum", "reduce_min"),
    "range": _range,
    "zip": _zip,
}

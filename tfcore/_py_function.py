"""Ordinary Python as a step of a graph."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import tfcore as tf
from tfcore import _callbacks, _context, _dtypes, errors
from tfcore._apply import apply_op
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._dtypes import DType
from tfcore._operand import Operand
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor


def _declared(tout: Any) -> list[Any]:
    if tout is None:
        return []
    return list(tout) if isinstance(tout, list | tuple) else [tout]


def _dtypes_of(tout: Any) -> list[DType]:
    return [t.dtype if isinstance(t, TensorSpec) else _dtypes.as_dtype(t) for t in _declared(tout)]


def _as_declared(results: Sequence[Tensor], tout: Any) -> Any:
    if isinstance(tout, list | tuple):
        return list(results)
    return results[0] if results else None


def _add_node(op: str, callback: _callbacks.Callback, inp: Any, tout: Any, name: str | None) -> Any:
    token = _callbacks.register(callback)
    results = apply_op(op, list(inp), token=token, Tout=_dtypes_of(tout), name=name)
    for result, declared in zip(results, _declared(tout), strict=True):
        if isinstance(declared, TensorSpec):
            result.set_shape(declared.shape)
    return results


def _call_now(callback: _callbacks.Callback, inp: Sequence[Any]) -> list[Any]:
    """Fails as a node would."""
    inputs = [to_tensor(value) for value in inp]
    try:
        return callback(inputs)
    except Exception as error:
        code, message = _callbacks.describe(error)
        raise errors._from_code(code, message.decode()) from error


def _is_inexact(dtype: DType) -> bool:
    return dtype.is_floating or dtype.is_complex


class _Differentiable:
    """A callback with a gradient. It keeps the tape of its last call, and repeats an older one."""

    def __init__(self, callback: _callbacks.Callback) -> None:
        self._callback = callback
        self._is_differentiated = False
        self._last: tuple[Any, list[Any], list[Any]] | None = None

    def add_node(self, inputs: list[Tensor], tout: Any, name: str | None) -> Any:
        def with_gradient(*xs: Tensor) -> Any:
            ys = _add_node("EagerPyFunc", functools.partial(self._forward), xs, tout, name)

            def gradient(*dys: Any) -> Any:
                self._is_differentiated = True
                seeds = [dy for dy, y in zip(dys, ys, strict=True) if _is_inexact(y.dtype)]
                wanted = [TensorSpec(x.shape, x.dtype) for x in xs if _is_inexact(x.dtype)]
                backward = functools.partial(self._backward, len(xs))
                dxs = iter(_add_node("EagerPyFunc", backward, [*xs, *seeds], wanted, None))
                return [next(dxs) if _is_inexact(x.dtype) else None for x in xs]

            return ys, gradient

        return tf.custom_gradient(with_gradient)(*inputs)

    def _record(self, xs: list[Any]) -> tuple[Any, list[Any], list[Any]]:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch([x for x in xs if _is_inexact(x.dtype)])
            return tape, xs, self._callback(xs)

    def _forward(self, xs: list[Any]) -> list[Any]:
        if not self._is_differentiated:
            return self._callback(xs)
        self._last = call = self._record(xs)
        return call[2]

    def _backward(self, count: int, values: list[Any]) -> list[Any]:
        call, self._last = self._last, None
        if call is None or not all(map(np.array_equal, call[1], values)):
            call = self._record(values[:count])
        tape, *tensors = call
        xs, ys = ([t for t in some if _is_inexact(t.dtype)] for some in tensors)
        dxs = tape.gradient(ys, xs, values[count:], unconnected_gradients="zero")
        return [to_tensor(dx) for dx in dxs]


def _decorator(wrap: Callable[..., Any], func: Any, **options: Any) -> Any:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(*args: Any) -> Any:
            return wrap(function, args, **options)

        return wrapper

    return decorate if func is None else decorate(func)


def py_function(
    func: Callable[..., Any] | None = None,
    inp: Sequence[Any] | None = None,
    Tout: Any = None,
    name: str | None = None,
) -> Any:
    """Calls `func` on eager tensors each time the graph runs, and differentiates through it.

    `Tout` gives the dtype of the result, or a list of them. Without `inp`, this is a decorator.
    """
    if func is None or inp is None:
        return _decorator(py_function, func, Tout=Tout, name=name)
    dtypes = _dtypes_of(Tout)

    def callback(inputs: list[Any]) -> list[Any]:
        returned = func(*inputs)
        if not dtypes:
            return []
        is_several = isinstance(returned, list | tuple)
        values = returned if is_several and len(returned) == len(dtypes) else [returned]
        if len(values) != len(dtypes):
            raise ValueError(f"The function must return {len(dtypes)} values, not {returned!r}.")
        return [convert_to_tensor(v, dtype) for v, dtype in zip(values, dtypes, strict=True)]

    if _context.executing_eagerly():
        return _as_declared(_call_now(callback, inp), Tout)
    inputs = [to_tensor(value) for value in inp]
    if not any(map(_is_inexact, dtypes)) or not any(_is_inexact(x.dtype) for x in inputs):
        return _as_declared(_add_node("EagerPyFunc", callback, inputs, Tout, name), Tout)
    return _as_declared(_Differentiable(callback).add_node(inputs, Tout, name), Tout)


def numpy_function(
    func: Callable[..., Any] | None = None,
    inp: Sequence[Any] | None = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Calls `func` on NumPy arrays each time the graph runs. It has no gradient.

    The results must have the dtypes in `Tout`. Without `inp`, this is a decorator.
    """
    if func is None or inp is None:
        return _decorator(numpy_function, func, Tout=Tout, stateful=stateful, name=name)

    def callback(inputs: list[Any]) -> list[Any]:
        # A single string is passed as bytes, and any other scalar as an array.
        arrays = [tensor.numpy() for tensor in inputs]
        returned = func(*[np.asarray(a) if isinstance(a, np.generic) else a for a in arrays])
        if returned is None or not _declared(Tout):
            return []
        values = returned if isinstance(returned, list | tuple) else [returned]
        return [to_tensor(v if isinstance(v, str | bytes) else np.asarray(v)) for v in values]

    if _context.executing_eagerly():
        given = [v if isinstance(v, Operand | str | bytes) else np.asarray(v) for v in inp]
        return _as_declared(_call_now(callback, given), Tout)
    op = "PyFunc" if stateful else "PyFuncStateless"
    return _as_declared(_add_node(op, callback, inp, Tout, name), Tout)

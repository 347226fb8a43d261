"""Python code that the runtime calls, and what it makes of exceptions from there."""

from __future__ import annotations

import itertools
import traceback
import weakref
from collections.abc import Callable
from typing import Any

from tfcore import _context, errors

Callback = Callable[[list[Any]], list[Any]]

_callbacks: weakref.WeakValueDictionary[str, Callback] = weakref.WeakValueDictionary()
_numbers = itertools.count()

_CODES: dict[type[BaseException], int] = {
    ValueError: errors.INVALID_ARGUMENT,
    TypeError: errors.INVALID_ARGUMENT,
    StopIteration: errors.OUT_OF_RANGE,
    MemoryError: errors.RESOURCE_EXHAUSTED,
    NotImplementedError: errors.UNIMPLEMENTED,
}


def describe(exception: BaseException) -> tuple[int, bytes]:
    """A status code and a message. The extension module calls this."""
    if isinstance(exception, errors.OpError):
        code, message = exception.error_code, exception.message
    else:
        code = next(
            (c for kind, c in _CODES.items() if isinstance(exception, kind)), errors.UNKNOWN
        )
        trace = "".join(traceback.format_exception(exception))
        message = f"{type(exception).__name__}: {exception}\n{trace}"
    return code, message.encode(errors="backslashreplace")


def keep_alive(value: object) -> None:
    """Makes it last as long as the graph that is being built, if there is one."""
    graph = _context.building_graph()
    if graph is not None:
        vars(graph).setdefault("_kept_alive", {})[id(value)] = value


def register(callback: Callback) -> str:
    """The token for a node that calls it, with a list of eager tensors, to get such a list."""
    token = f"pyfunc_{next(_numbers)}"
    _callbacks[token] = callback
    keep_alive(callback)
    return token


def call(token: str, inputs: list[Any]) -> list[Any]:
    """The extension module calls this."""
    if token == "collective":
        from tfcore.distribute import _group

        return _group.run_kernel(inputs)
    callback = _callbacks.get(token)
    if callback is None:
        raise ValueError(
            f"The Python function {token} is gone. It lasts only as long as the tf.function or "
            "dataset that was made with it, and is never saved."
        )
    if _context._thread.graph is None:
        return callback(inputs)
    with _context.default_graph(None):  # type: ignore[arg-type]
        return callback(inputs)

"""Making variables while a function is traced.

They are made at once, outside the function, and only during its first trace.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tfcore import _context
from tfcore._convert import to_tensor
from tfcore._dtypes import as_dtype
from tfcore._tracing.graph import FuncGraph


class _State(threading.local):
    # For each function being traced, outermost first: its name if it may make no variables, or else
    # a list that grows with each that it makes.
    rules: tuple[str | list[None], ...] = ()


_state = _State()


@contextmanager
def _under(rule: Any) -> Iterator[Any]:
    outer = _state.rules
    _state.rules = (*outer, rule)
    try:
        yield rule
    finally:
        _state.rules = outer


def creation_allowed() -> Any:
    return _under([])


def creation_forbidden(function_name: str) -> Any:
    return _under(function_name)


def lift_initial_value(initial_value: Any, dtype: Any) -> Any:
    """The value for a variable that the function being traced makes, for use outside it."""
    for rule in _state.rules[-1:]:
        if isinstance(rule, str):
            raise ValueError(
                f"tf.function only supports singleton tf.Variables created on the first call, but "
                f"{rule} made one later. Make the variable outside the function, or keep it in an "
                "attribute and make it only if that is not yet set."
            )
    for rule in _state.rules:
        if isinstance(rule, list):
            rule.append(None)
    graph = _context.building_graph()
    assert isinstance(graph, FuncGraph)
    if callable(initial_value):
        initial_value = initial_value()
    return graph.evaluate(to_tensor(initial_value, None if dtype is None else as_dtype(dtype)))

"""Prefixes for the names of nodes and variables."""

from __future__ import annotations

import threading
from contextlib import AbstractContextManager
from typing import Any

from tfcore import _context


class _Eager(threading.local):
    scope = ""  # empty, or ends with a slash


_eager = _Eager()


class name_scope:
    """Puts a prefix before the names of new nodes and variables.

    A name that ends with a slash is the whole prefix.
    """

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise ValueError(f"The name of a scope must be a string, not {name!r}.")
        self.name = name
        self._entered: list[str | AbstractContextManager[str]] = []

    def __enter__(self) -> str:
        if (graph := _context.building_graph()) is not None:
            manager = graph.name_scope(self.name)
            scope = manager.__enter__()
            self._entered.append(manager)
            return scope
        self._entered.append(_eager.scope)
        is_whole = not self.name or self.name.endswith("/")
        _eager.scope = self.name if is_whole else f"{_eager.scope}{self.name}/"
        return _eager.scope

    def __exit__(self, *exception: Any) -> None:
        entered = self._entered.pop()
        if isinstance(entered, str):
            _eager.scope = entered
        else:
            entered.__exit__(*exception)


def get_current_name_scope() -> str:
    """The prefix of the enclosing `name_scope` blocks, without its last slash."""
    graph = _context.building_graph()
    return _eager.scope[:-1] if graph is None else graph.get_name_scope()


def scoped_name(name: str) -> str:
    scope = get_current_name_scope()
    return f"{scope}/{name}" if scope else name

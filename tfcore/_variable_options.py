"""How variables are made: the settings for distribution, and scopes that intercept them."""

from __future__ import annotations

import enum
import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class VariableSynchronization(enum.Enum):
    """When the replicas of a distributed variable are brought into agreement."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


class VariableAggregation(enum.Enum):
    """How the updates from replicas are combined."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3


class _Scopes(threading.local):
    creators: tuple[Callable[..., Any], ...] = ()


_scopes = _Scopes()


@contextmanager
def variable_creator_scope(variable_creator: Callable[..., Any]) -> Iterator[None]:
    """In this block, `tf.Variable(...)` calls `variable_creator(next_creator, **arguments)`."""
    outer = _scopes.creators
    _scopes.creators = (*outer, variable_creator)
    try:
        yield
    finally:
        _scopes.creators = outer


def has_creators() -> bool:
    return bool(_scopes.creators)


def create_in_scope(cls: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Passes the constructor's arguments, all by name, through the creators from the innermost."""
    import inspect

    bound = inspect.signature(cls.__init__).bind(None, *args, **kwargs)
    bound.apply_defaults()
    del bound.arguments["self"]

    def construct(**arguments: Any) -> Any:
        variable = object.__new__(cls)
        variable.__init__(**arguments)
        return variable

    creator: Callable[..., Any] = construct
    for outer in _scopes.creators:
        creator = functools.partial(outer, creator)
    return creator(**bound.arguments)

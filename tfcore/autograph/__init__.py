"""Converting Python's control flow, so that it works on the tensors of a graph."""

from __future__ import annotations

import ast as _ast
from collections.abc import Callable as _Callable
from typing import Any as _Any

from tfcore import _missing
from tfcore.autograph import _conversion, experimental as experimental


def to_graph(
    entity: _Callable[..., _Any],
    recursive: bool = True,
    experimental_optional_features: _Any = None,
) -> _Callable[..., _Any]:
    """A version of a function, and of all that it calls, that builds a graph's control flow."""
    result: _Callable[..., _Any] = _conversion.converted(entity)
    return result


def to_code(
    entity: _Callable[..., _Any],
    recursive: bool = True,
    experimental_optional_features: _Any = None,
) -> str:
    """The source of what `to_graph` makes of a function."""
    function: _Any = getattr(entity, "python_function", entity)
    found = _conversion.rewritten_tree(getattr(function, "__func__", function))
    if found is None:
        raise ValueError(f"{entity!r} cannot be converted: it has no source, or is a generator.")
    return _ast.unparse(_ast.fix_missing_locations(found[0]))


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Has no effect, since conversion writes no log. `to_code` shows what it does."""


__getattr__ = _missing.module_getattr(__name__)

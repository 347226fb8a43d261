"""Steering the conversion of Python's control flow."""

from __future__ import annotations

import functools as _functools
from typing import Any as _Any

from tfcore import _missing


def do_not_convert(func: _Any = None) -> _Any:
    """A decorator that keeps a function from being converted."""
    if func is None:
        return do_not_convert

    @_functools.wraps(func)
    def unconverted(*args: _Any, **kwargs: _Any) -> _Any:
        return func(*args, **kwargs)

    return unconverted


def set_loop_options(
    parallel_iterations: int = 10,
    swap_memory: bool = False,
    maximum_iterations: _Any = None,
    shape_invariants: _Any = (),
) -> None:
    """As the first statement of a loop over a tensor, gives it options of `tf.while_loop`.

    `shape_invariants` is a list of (variable, shape) pairs. Conversion reads the call and removes
    it; a call that does run has no effect.
    """


__getattr__ = _missing.module_getattr(__name__)

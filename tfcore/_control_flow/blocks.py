"""What branches and loop bodies share: each is traced into a function of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfcore import _context, _dtypes
from tfcore._apply import apply_single
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore._tracing.graph import FuncGraph


def user_code(function: Callable[..., Any], role: str) -> Callable[..., Any]:
    """The function, with its source converted if that of the function being traced is."""
    if not callable(function):
        raise TypeError(f"{role} must be callable, not {function!r}.")
    if not getattr(_context.building_graph(), "converts_source", False):
        return function
    from tfcore.autograph import _conversion

    result: Callable[..., Any] = _conversion.converted(function)
    return result


def share_captures(graphs: Sequence[FuncGraph]) -> list[Tensor]:
    """All that any of the graphs captured. One node passes the same inputs to each of them."""
    for graph in graphs:
        graph.capture_live_constants()
    return list({id(t): t for graph in graphs for t in graph.external_captures}.values())


def as_predicate(value: Any, role: str) -> Tensor:
    """A scalar bool. A number is true unless it is zero, and a string unless it is empty."""
    tensor = to_tensor(value)
    if tensor.shape.num_elements() not in (None, 1):
        raise ValueError(f"{role} must be a scalar, but has shape {tensor.shape}.")
    if tensor.shape.rank != 0:
        tensor = apply_single("Reshape", tensor, to_tensor([], _dtypes.int32))
    if tensor.dtype is _dtypes.string:
        return apply_single("NotEqual", tensor, "")
    is_bool = tensor.dtype.base_dtype is _dtypes.bool
    return tensor if is_bool else apply_single("Cast", tensor, DstT=_dtypes.bool)

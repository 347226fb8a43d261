"""Assertions about values. Eagerly they raise at once; in a graph they return an operation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    invalid_argument,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import get_static_value
from tfcore._tensor import Tensor


def _shown(value: Any, summarize: int | None) -> str:
    if isinstance(value, str):
        return value
    flat = np.ravel(tf.get_static_value(to_tensor(value)))
    count = 3 if summarize is None else len(flat) if summarize < 0 else summarize
    items = " ".join(map(str, flat[:count].tolist() if flat.dtype == object else flat[:count]))
    return items if to_tensor(value).ndim == 0 else f"[{items}{' ...' * (len(flat) > count)}]"


def Assert(condition: Any, data: Any, summarize: Any = None, name: str | None = None) -> Any:
    """Raises InvalidArgumentError, with `summarize` elements of each item of data, unless true."""
    if not tf.executing_eagerly():
        return apply_op("Assert", condition, list(data), summarize=summarize, name=name)
    if not condition:
        raise invalid_argument(
            "Assertion failed: " + " ".join(_shown(item, summarize) for item in data)
        )
    return None


def _check(
    holds: Tensor,
    claim: str,
    operands: Mapping[str, Tensor],
    message: Any,
    summarize: Any,
    name: Any,
) -> Any:
    condition = tf.reduce_all(holds)
    lead = [] if message is None else [message]
    data: list[Any] = [*lead, f"Condition {claim} did not hold."]
    for label, tensor in operands.items():
        data += [f"{label} =", tensor]
    if not tf.is_symbolic_tensor(condition):
        if not condition:
            place = [f"It first fails at index {tf.where(~holds)[0].numpy().tolist()}."] * bool(
                holds.ndim
            )
            raise invalid_argument(" ".join(_shown(item, summarize) for item in data + place))
        return None
    known = get_static_value(condition)
    if known is not None and not known:
        raise invalid_argument(
            " ".join(item for item in data[: len(lead) + 1] if isinstance(item, str))
        )
    return Assert(condition, data, summarize, name)


def _compare(op: str, symbol: str, x: Any, y: Any, message: Any, summarize: Any, name: Any) -> Any:
    x, y = to_matching_tensors([x, y])
    return _check(
        apply_single(op, x, y), f"x {symbol} y", {"x": x, "y": y}, message, summarize, name
    )


def assert_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x == y` for all elements."""
    return _compare("Equal", "==", x, y, message, summarize, name)


def assert_none_equal(
    x: Any, y: Any, summarize: Any = None, message: Any = None, name: str | None = None
) -> Any:
    """Asserts `x != y` for all elements."""
    return _compare("NotEqual", "!=", x, y, message, summarize, name)


def assert_less(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x < y` for all elements."""
    return _compare("Less", "<", x, y, message, summarize, name)


def assert_less_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x <= y` for all elements."""
    return _compare("LessEqual", "<=", x, y, message, summarize, name)


def assert_greater(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x > y` for all elements."""
    return _compare("Greater", ">", x, y, message, summarize, name)


def assert_greater_equal(
    x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x >= y` for all elements."""
    return _compare("GreaterEqual", ">=", x, y, message, summarize, name)


def _sign(op: str, symbol: str, x: Any, message: Any, summarize: Any, name: Any) -> Any:
    x = to_tensor(x)
    return _check(apply_single(op, x, 0), f"x {symbol} 0", {"x": x}, message, summarize, name)


def assert_positive(
    x: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x > 0` for all elements."""
    return _sign("Greater", ">", x, message, summarize, name)


def assert_negative(
    x: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x < 0` for all elements."""
    return _sign("Less", "<", x, message, summarize, name)


def assert_non_negative(
    x: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x >= 0` for all elements."""
    return _sign("GreaterEqual", ">=", x, message, summarize, name)


def assert_non_positive(
    x: Any, message: Any = None, summarize: Any = None, name: str | None = None
) -> Any:
    """Asserts `x <= 0` for all elements."""
    return _sign("LessEqual", "<=", x, message, summarize, name)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    message: Any = None,
    summarize: Any = None,
    name: str | None = None,
) -> Any:
    """Asserts `abs(x - y) <= atol + rtol * abs(y)`.

    Both default to ten times the dtype's epsilon.
    """
    x, y = to_matching_tensors([x, y])
    default = 10 * np.finfo(x.dtype.real_dtype.as_numpy_dtype).eps
    tolerance = tf.abs(y) * (default if rtol is None else rtol) + (
        default if atol is None else atol
    )
    return _check(
        tf.abs(x - y) <= tolerance, "x near y", {"x": x, "y": y}, message, summarize, name
    )


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """The tensor, or InvalidArgumentError if it has a NaN or an infinity."""
    return apply_single("CheckNumerics", tensor, message=message, name=name)


def assert_all_finite(x: Any, message: str, name: str | None = None) -> Tensor:
    """`check_numerics` under another name."""
    return check_numerics(x, message, name)

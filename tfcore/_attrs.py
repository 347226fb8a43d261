"""Attribute values, between what users write and the (kind, value) pairs of the extension.

csrc/python/values.h lists the kinds. Pairs can be hashed, unless they hold a tensor.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfcore import _dtypes
from tfcore._literals import to_eager
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor

Attr = tuple[str, Any]


class FunctionName(NamedTuple):
    """The value of a `func` attribute."""

    name: str
    attr: dict[str, Any]


def _string(value: Any) -> bytes:
    if not isinstance(value, str | bytes):
        raise TypeError
    return value.encode() if isinstance(value, str) else bytes(value)


def _int(value: Any) -> int:
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise TypeError
    return number


def _float(value: Any) -> float:
    if isinstance(value, str | bytes):
        raise TypeError
    return float(value)


def _bool(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError
    return bool(value)


def _tensor(value: Any) -> Any:
    return value if isinstance(value, EagerTensor) else to_eager(value)


def _function(value: Any) -> tuple[str, tuple[tuple[str, Attr], ...]]:
    if isinstance(value, str):
        return value, ()
    attrs = getattr(value, "attr", {})
    return value.name, tuple((key, encode_undeclared_attr(attrs[key])) for key in attrs)


_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "string": _string,
    "int": _int,
    "float": _float,
    "bool": _bool,
    "type": lambda value: _dtypes.as_dtype(value).base_dtype._number,
    "shape": lambda value: TensorShape(value)._dims,
    "tensor": _tensor,
    "func": _function,
}

_DECODERS: dict[str, Callable[[Any], Any]] = {
    "type": _dtypes.DType,
    "shape": TensorShape,
    "func": lambda value: FunctionName(value[0], {k: decode_attr(v) for k, v in value[1]}),
    "list": lambda items: [decode_attr(item) for item in items],
}

_KINDS_BY_CLASS: tuple[tuple[Any, str], ...] = (
    (str | bytes, "string"),
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (_dtypes.DType, "type"),
    (TensorShape, "shape"),
    (FunctionName, "func"),
)


def encode_attr(name: str, kind: str, is_list: bool, value: Any) -> Attr:
    """Raises TypeError if the value is not of the kind that the schema declares."""
    encode = _ENCODERS[kind]
    try:
        if not is_list:
            return kind, encode(value)
        if isinstance(value, str | bytes):
            raise TypeError
        return "list", tuple((kind, encode(item)) for item in value)
    except (TypeError, AttributeError):
        expected = f"list({kind})" if is_list else kind
        raise TypeError(f"Attribute '{name}' must be of kind {expected}, not {value!r}.") from None


def encode_undeclared_attr(value: Any) -> Attr:
    """Encodes an `AttrValue` message, or a Python value whose class tells its kind."""
    if hasattr(value, "SerializeToString"):
        return "encoded", value.SerializeToString()
    for cls, kind in _KINDS_BY_CLASS:
        if isinstance(value, cls):
            return kind, _ENCODERS[kind](value)
    if isinstance(value, list | tuple):
        return "list", tuple(map(encode_undeclared_attr, value))
    return "tensor", _tensor(value)


def decode_attr(attr: Attr) -> Any:
    kind, value = attr
    return _DECODERS[kind](value) if kind in _DECODERS else value

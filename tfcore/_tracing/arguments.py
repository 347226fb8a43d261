"""What about a call's arguments decides which trace serves it."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from tfcore import _nest
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._shape import Dims
from tfcore._spec import TensorSpec
from tfcore._tensor import EagerTensor, Tensor
from tfcore._variable import Variable

_LITERALS = (bool, int, str, bytes, type(None))


class _Identity:
    """Stands for one object, without keeping it alive if that can be avoided."""

    __slots__ = ("_get", "_id")

    def __init__(self, value: Any) -> None:
        self._id = id(value)
        try:
            self._get: Any = weakref.ref(value)
        except TypeError:
            self._get = lambda: value

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Identity):
            return False
        return (mine := self._get()) is not None and mine is other._get()


def is_tensor_like(value: Any) -> bool:
    """Whether an argument becomes a parameter of the trace, and is not fixed in it."""
    if isinstance(value, Variable):
        return False
    if isinstance(value, Tensor | TensorSpec):
        return True
    return hasattr(value, "__array__") and not isinstance(value, type | Operand | np.str_)


def _object_key(value: Any) -> Hashable:
    cls = type(value)
    if hasattr(cls, "__tf_tracing_type__"):
        return cls, value.__tf_tracing_type__(None)
    if isinstance(value, set):
        return cls, frozenset(value)
    if not isinstance(value, Operand) and cls.__eq__ is not object.__eq__:
        try:
            hash(value)
        except TypeError:
            pass
        else:
            return cls, value
    return _Identity(value)


def describe(value: Any, tensors: list[Any]) -> Hashable:
    """A key for all of a value but its tensors' shapes. Appends its tensors, or their specs."""
    cls = type(value)
    if cls is EagerTensor:
        tensors.append(value)
        return value._dtype_number  # type: ignore[no-any-return]
    if cls is tuple or cls is list:
        return cls, *[describe(item, tensors) for item in value]
    if cls in _LITERALS:
        return cls, value
    if cls is float:
        return cls, value.hex()
    kind = _nest._kind(value, True)
    if kind is None or isinstance(value, range):
        if not is_tensor_like(value):
            return _object_key(value)
        tensors.append(value if isinstance(value, TensorSpec) else to_tensor(value))
        return tensors[-1].dtype.base_dtype._number  # type: ignore[no-any-return]
    label: Hashable = cls
    if isinstance(value, Mapping):
        label = "dict", *sorted(value)
    elif kind == "custom":
        label = cls, describe(value.__tf_flatten__()[0], [])
    elif kind == "composite":
        label = cls, getattr(value, "_type_spec", None)
    elif kind == "sequence" and isinstance(value, list | tuple):
        label = list if isinstance(value, list) else tuple
    return label, *[describe(item, tensors) for item in _nest.children(value)]


def dims_of(tensors: list[Any]) -> tuple[Dims, ...]:
    return tuple([t._dims if type(t) is EagerTensor else t.shape._dims for t in tensors])


def covers(general: Dims, specific: Dims) -> bool:
    """Whether every tensor that has the specific shape also has the general one."""
    if general is None or specific is None:
        return general is None
    return len(general) == len(specific) and all(
        a is None or a == b for a, b in zip(general, specific, strict=True)
    )


def relax(first: Dims, second: Dims) -> Dims:
    """The most specific shape that covers both."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(a if a == b else None for a, b in zip(first, second, strict=True))


def substitute(value: Any, replacements: Any) -> Any:
    """A copy of a nest, with the next of an iterator's items for each tensor.

    Parts that hold no tensor are not copied, so the traced code sees the caller's own objects.
    """
    if _nest._kind(value, True) is None or isinstance(value, range):
        return next(replacements) if is_tensor_like(value) else value
    items = _nest.children(value)
    replaced = [substitute(item, replacements) for item in items]
    is_same = all(new is old for new, old in zip(replaced, items, strict=True))
    return value if is_same and type(value) not in (list, dict) else _nest.rebuild(value, replaced)

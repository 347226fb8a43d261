"""What about a call's arguments decides which trace serves it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from tfcore import _nest
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._shape import Dims
from tfcore._spec import TensorSpec, TypeSpec
from tfcore._tensor import EagerTensor, Tensor
from tfcore._variable import Variable

_LITERALS = (bool, int, str, bytes, type(None))


class Identity:
    """Stands for one object, without keeping it alive if that can be avoided."""

    __slots__ = ("_id", "get")

    def __init__(self, value: Any) -> None:
        self._id = id(value)
        try:
            self.get: Any = weakref.ref(value)
        except TypeError:
            self.get = lambda: value

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Identity):
            return False
        return (mine := self.get()) is not None and mine is other.get()

    def __repr__(self) -> str:
        return f"Object[{type(self.get()).__name__}]"


def is_tensor_like(value: Any) -> bool:
    """Whether an argument becomes a parameter of the trace, and is not fixed in it."""
    if isinstance(value, Variable):
        return False
    if isinstance(value, Tensor | TensorSpec):
        return True
    return hasattr(value, "__array__") and not isinstance(value, type | Operand | np.str_)


def _object_key(value: Any) -> Hashable:
    cls: Any = type(value)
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
    return Identity(value)


def describe(value: Any, tensors: list[Any]) -> Hashable:
    """A key for all of a value but its tensors' shapes. Appends its tensors, or their specs."""
    cls: Any = type(value)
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
        label = "dict", *_nest._sorted_keys(value)
    elif kind == "custom":
        label = cls, describe(value.__tf_flatten__()[0], [])
    elif kind == "composite":
        label = cls, getattr(value, "_type_spec", None), getattr(value, "_fixed_size", None)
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


def substitute(value: Any, replacements: Any, other: Callable[[Any], Any] | None = None) -> Any:
    """A copy of a nest, with the next of an iterator's items for each tensor.

    `other` may replace the remaining leaves.
    Parts that hold no tensor are not copied, so the traced code sees the caller's own objects.
    """
    if _nest._kind(value, True) is None or isinstance(value, range):
        if is_tensor_like(value):
            return next(replacements)
        return value if other is None else other(value)
    items = _nest.children(value)
    replaced = [substitute(item, replacements, other) for item in items]
    is_same = all(new is old for new, old in zip(replaced, items, strict=True))
    return value if is_same and type(value) not in (list, dict) else _nest.rebuild(value, replaced)


def contents(value: Any) -> list[Any]:
    """The value and all that its lists, tuples and dicts hold, to tell later if they changed."""
    items = [*value, *value.values()] if isinstance(value, dict) else value
    is_open = isinstance(value, list | tuple | dict)
    return [value, *(found for item in (items if is_open else ()) for found in contents(item))]


def weakened(value: Any) -> Any:
    """What a trace keeps of an argument that is not a tensor."""
    key = None if type(value) in (*_LITERALS, float) else _object_key(value)
    return key if isinstance(key, Identity) else value


def _stand_in(spec: Any) -> Any:
    if isinstance(spec, TensorSpec) or not isinstance(spec, TypeSpec):
        return spec
    if hasattr(spec, "_handle_spec"):  # a dataset, an iterator, an optional or an array
        return spec._wrap(spec._handle_spec())  # type: ignore[attr-defined]
    raise TypeError(f"A {type(spec).__name__} cannot describe an argument of a tf.function.")


def with_stand_ins(structure: Any) -> Any:
    """Replaces the spec of each composite value with such a value, made of `TensorSpec`s."""
    leaves = _nest.flatten(structure)
    replaced = list(map(_stand_in, leaves))
    is_same = all(new is old for new, old in zip(replaced, leaves, strict=True))
    return structure if is_same else _nest.pack_sequence_as(structure, replaced)

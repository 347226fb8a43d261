"""From Python and NumPy values to eager tensors, by TensorFlow's rules for dtypes."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from tfcore import _core, _dtypes
from tfcore._dtypes import DType
from tfcore._operand import Operand
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor

_MAX_RANK = 254
_NUMPY_TYPES = (np.ndarray, np.generic)
_INT32_RANGE = range(-(2**31), 2**31)
# The kinds of dtype that each kind of Python value may become.
_CONVERTS_TO = {"b": "biufc", "i": "iufcq", "f": "fc", "c": "c", "O": "O"}


class HoldsTensorsError(ValueError):
    """A sequence has tensors among its items, so an op has to pack it."""


def to_eager(value: Any, dtype: DType | None = None, hint: DType | None = None) -> EagerTensor:
    """Converts a value that is not a tensor. `hint` is the dtype to use if the value fits it."""
    if isinstance(value, _NUMPY_TYPES):
        return _from_array(np.asarray(value), dtype)
    # A shortcut for the axes, shapes and factors that calls are full of.
    wanted = dtype or hint
    if (plain := _core.tensor_from_literal(value, wanted._number if wanted else 0)) is not None:
        return plain
    if not _is_sequence_type(type(value)) and hasattr(value, "__array__"):
        return _from_array(np.asarray(value), dtype)
    leaves, dims = _flatten(value)
    if not leaves:
        return _from_array(np.zeros(dims, np.float32), dtype or hint)
    kind = _common_kind(leaves)
    if dtype is None and hint is not None and hint._kind in _CONVERTS_TO[kind]:
        dtype = hint
    if dtype is not None and dtype._kind not in _CONVERTS_TO[kind]:
        raise TypeError(f"Cannot convert {reprlib.repr(value)} to a tensor of dtype {dtype.name}.")
    if kind == "O":
        return _core.tensor_from_strings(leaves, dims)
    if kind == "i":
        return _from_integers(leaves, dims, dtype)
    return _from_inexact_or_bool(leaves, dims, dtype or _default_dtype(kind, leaves[0]))


def _from_array(array: np.ndarray[Any, Any], dtype: DType | None) -> EagerTensor:
    """Casts to the dtype whatever that loses, as TensorFlow does with arrays."""
    own = _dtypes.of_numpy(array.dtype)
    if dtype is None:
        dtype = own
    if dtype is None or not dtype.is_numpy_compatible:
        wanted = "a tensor" if dtype is None else f"a tensor of dtype {dtype.name}"
        raise ValueError(f"Cannot convert a NumPy array of dtype {array.dtype} to {wanted}.")
    if dtype is _dtypes.string:
        try:
            return _core.tensor_from_strings(array.ravel().tolist(), array.shape)
        except TypeError as error:
            raise ValueError(f"Cannot convert a NumPy array to strings: {error}.") from None
    if array.dtype.names:
        array = array[array.dtype.names[0]]
    dense = np.asarray(array, _dtypes.storage_dtype(dtype), order="C")
    return _core.tensor_from_array(dense, array.shape, dtype._number)


def _is_sequence_type(cls: type) -> bool:
    if cls is list or cls is tuple:
        return True
    if cls is int or cls is float or issubclass(cls, str | bytes):
        return False
    return issubclass(cls, Sequence | np.ndarray | TensorShape)


def _flatten(value: Any) -> tuple[list[Any], tuple[int, ...]]:
    """The scalars of nested sequences in row-major order, and the shape that they form."""
    level, dims = [value], list[int]()
    while level:
        types = set(map(type, level))
        if any(issubclass(cls, Operand) for cls in types):
            raise HoldsTensorsError("A constant cannot be made of a sequence of tensors.")
        if any(issubclass(cls, np.ndarray) for cls in types):
            level = [v[()] if isinstance(v, np.ndarray) and not v.ndim else v for v in level]
            types = set(map(type, level))
        nested = [_is_sequence_type(cls) for cls in types]
        if not any(nested):
            break
        if not all(nested) or len(set(map(len, level))) > 1:
            raise ValueError(
                "Cannot convert a non-rectangular Python sequence to a tensor: "
                f"the items at depth {len(dims)} differ in length."
            )
        if len(dims) == _MAX_RANK:
            raise ValueError(f"A tensor cannot have more than {_MAX_RANK} dimensions.")
        dims.append(len(level[0]))
        level = list(chain.from_iterable(level))
    return level, tuple(dims)


def _kind_of(cls: type) -> str | None:
    """NumPy's letter for a type of scalar, with "O" for strings and "i" for all integers."""
    if issubclass(cls, np.generic):
        dtype = _dtypes.of_numpy(np.dtype(cls))
        return None if dtype is None else dtype._kind.replace("u", "i")
    for base, kind in ((bool, "b"), (int, "i"), (float, "f"), (complex, "c")):
        if issubclass(cls, base):
            return kind
    return "O" if issubclass(cls, str | bytes) else None


def _common_kind(leaves: list[Any]) -> str:
    kinds = set()
    for cls in set(map(type, leaves)):
        kind = _kind_of(cls)
        if kind is None:
            culprit = reprlib.repr(next(leaf for leaf in leaves if type(leaf) is cls))
            raise ValueError(f"Cannot convert {culprit}, of type {cls.__name__}, to a tensor.")
        kinds.add(kind)
    if (len(kinds) > 1 and _kind_of(type(leaves[0])) in ("b", "O")) or {"O"} < kinds:
        raise ValueError("Cannot convert a Python sequence with mixed types to a tensor.")
    return next(kind for kind in "Ocfib" if kind in kinds)


def _default_dtype(kind: str, first: Any) -> DType:
    own = _dtypes.of_numpy(first.dtype) if isinstance(first, np.generic) else None
    if own is not None and own._kind == kind:
        return own
    return {"b": _dtypes.bool, "f": _dtypes.float32, "c": _dtypes.complex128}[kind]


def _from_integers(leaves: list[Any], dims: tuple[int, ...], dtype: DType | None) -> EagerTensor:
    if dtype is not None and dtype._kind in "fc":
        return _from_inexact_or_bool(leaves, dims, dtype)
    lowest, highest = int(min(leaves)), int(max(leaves))
    is_unsigned = dtype is _dtypes.uint64 and lowest >= 0
    if lowest < -(2**63) or highest >= (2**64 if is_unsigned else 2**63):
        raise ValueError("Cannot convert an integer that does not fit 64 bits to a tensor.")
    if dtype is None:
        fits = lowest in _INT32_RANGE and highest in _INT32_RANGE
        dtype = _dtypes.int32 if fits else _dtypes.int64
    wide = np.array(leaves, np.uint64 if is_unsigned else np.int64)
    return _core.tensor_from_array(wide.astype(_dtypes.storage_dtype(dtype)), dims, dtype._number)


def _from_inexact_or_bool(leaves: list[Any], dims: tuple[int, ...], dtype: DType) -> EagerTensor:
    try:
        wide = np.array(leaves, np.complex128 if dtype.is_complex else np.float64)
        with np.errstate(over="raise" if dtype is _dtypes.float32 else "ignore"):
            array = wide.astype(_dtypes.storage_dtype(dtype))
    except ArithmeticError:
        raise ValueError(f"Cannot convert a number that is too large for {dtype.name}.") from None
    return _core.tensor_from_array(array, dims, dtype._number)

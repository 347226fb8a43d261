"""Element types, and how they match NumPy's."""

from __future__ import annotations

import builtins
import importlib
import sys
from typing import Any

import numpy as np

# In files, a reference type's number is that of its base plus this.
_REF_OFFSET = 100

BY_NUMBER: dict[int, DType] = {}
_BY_NAME: dict[str, DType] = {}


class DType:
    """The type of a tensor's elements. There is one object for each type."""

    __slots__ = ("_kind", "_name", "_number", "_numpy", "_size")
    _number: int
    _name: str
    # NumPy's letter, or: "q" quantized, "R" resource or variant.
    _kind: str
    _size: int
    _numpy: np.dtype[Any] | None

    def __new__(cls, type_enum: int) -> DType:
        try:
            return BY_NUMBER[type_enum]
        except KeyError:
            raise TypeError(f"{type_enum!r} is not the number of a dtype.") from None

    @property
    def name(self) -> str:
        return self._name

    @property
    def as_datatype_enum(self) -> int:
        return self._number

    @property
    def size(self) -> int:
        """Bytes in an element, or 0 if that varies."""
        return self._size

    @property
    def base_dtype(self) -> DType:
        """The type itself, or for a V1 reference type the one that it refers to."""
        return BY_NUMBER[self._number % _REF_OFFSET]

    @property
    def real_dtype(self) -> DType:
        """The type of a complex number's parts; for other types, the type itself."""
        if not self.is_complex:
            return self
        return float32 if self._size == 8 else float64

    @property
    def as_numpy_dtype(self) -> Any:
        storage = storage_dtype(self)
        if self.is_quantized:
            return np.dtype([(self.base_dtype.name, storage)])
        return object if self._kind == "O" else storage.type

    @property
    def is_bool(self) -> builtins.bool:
        return self._kind == "b"

    @property
    def is_integer(self) -> builtins.bool:
        return self._kind in "iu"

    @property
    def is_unsigned(self) -> builtins.bool:
        return self._kind == "u"

    @property
    def is_floating(self) -> builtins.bool:
        return self._kind == "f"

    @property
    def is_complex(self) -> builtins.bool:
        return self._kind == "c"

    @property
    def is_quantized(self) -> builtins.bool:
        return self._kind == "q"

    @property
    def is_numeric(self) -> builtins.bool:
        return self._kind in "iufcq"

    @property
    def is_numpy_compatible(self) -> builtins.bool:
        return self._kind != "R"

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._limits().min

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._limits().max

    @property
    def limits(self) -> tuple[Any, Any]:
        """The range of an image's intensities."""
        return 0, self.max if self.is_integer else 1

    def is_subtype_of(self, other: Any) -> builtins.bool:
        return builtins.bool(self == other)

    def _limits(self) -> Any:
        if self._kind not in "iuf":
            raise TypeError(f"Values of dtype {self._name} have no lowest and highest.")
        storage = storage_dtype(self)
        source: Any = sys.modules[storage.type.__module__]
        return source.finfo(storage) if self.is_floating else source.iinfo(storage)

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Whether a tensor of the other type may be used where this one is expected."""
        given = as_dtype(other)
        return self is given or self is given.base_dtype

    def __eq__(self, other: object) -> builtins.bool:
        if isinstance(other, DType):
            return self is other
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self._number

    def __repr__(self) -> str:
        return f"tf.{self._name}"

    def __str__(self) -> str:
        return f"<dtype: '{self._name}'>"

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self._name,)


def _define(number: int, name: str, kind: str, size: int) -> DType:
    for offset, suffix in ((0, ""), (_REF_OFFSET, "_ref")):
        dtype = object.__new__(DType)
        dtype._number, dtype._name = number + offset, name + suffix
        dtype._kind, dtype._size, dtype._numpy = kind, size, None
        BY_NUMBER[dtype._number] = _BY_NAME[dtype._name] = dtype
    return BY_NUMBER[number]


float32 = _define(1, "float32", "f", 4)
float64 = _define(2, "float64", "f", 8)
int32 = _define(3, "int32", "i", 4)
uint8 = _define(4, "uint8", "u", 1)
int16 = _define(5, "int16", "i", 2)
int8 = _define(6, "int8", "i", 1)
string = _define(7, "string", "O", 0)
complex64 = _define(8, "complex64", "c", 8)
int64 = _define(9, "int64", "i", 8)
bool = _define(10, "bool", "b", 1)
qint8 = _define(11, "qint8", "q", 1)
quint8 = _define(12, "quint8", "q", 1)
qint32 = _define(13, "qint32", "q", 4)
bfloat16 = _define(14, "bfloat16", "f", 2)
qint16 = _define(15, "qint16", "q", 2)
quint16 = _define(16, "quint16", "q", 2)
uint16 = _define(17, "uint16", "u", 2)
complex128 = _define(18, "complex128", "c", 16)
float16 = _define(19, "float16", "f", 2)
resource = _define(20, "resource", "R", 0)
variant = _define(21, "variant", "R", 0)
uint32 = _define(22, "uint32", "u", 4)
uint64 = _define(23, "uint64", "u", 8)
float8_e5m2 = _define(24, "float8_e5m2", "f", 1)
float8_e4m3fn = _define(25, "float8_e4m3fn", "f", 1)
float8_e4m3fnuz = _define(26, "float8_e4m3fnuz", "f", 1)
float8_e4m3b11fnuz = _define(27, "float8_e4m3b11fnuz", "f", 1)
float8_e5m2fnuz = _define(28, "float8_e5m2fnuz", "f", 1)
int4 = _define(29, "int4", "i", 1)
uint4 = _define(30, "uint4", "u", 1)
int2 = _define(31, "int2", "i", 1)
uint2 = _define(32, "uint2", "u", 1)
float4_e2m1fn = _define(33, "float4_e2m1fn", "f", 1)
half = _BY_NAME["half"] = float16
double = _BY_NAME["double"] = float64
_BY_NAME["float"] = float32
QUANTIZED_DTYPES = frozenset(dtype for dtype in BY_NUMBER.values() if dtype.is_quantized)

_OF_PYTHON_TYPE: dict[type, DType] = {float: float32, builtins.bool: bool, object: string}
_OF_NUMPY: dict[np.dtype[Any], DType] = {}


def storage_dtype(dtype: DType) -> np.dtype[Any]:
    """The dtype of the arrays that `Tensor.numpy` gives."""
    if dtype._numpy is None:
        name = dtype.base_dtype.name.removeprefix("q")
        if not dtype.is_numpy_compatible:
            raise TypeError(f"NumPy has no dtype for {name}.")
        if name == "string":
            dtype._numpy = np.dtype(object)
        elif name in np.sctypeDict:
            dtype._numpy = np.dtype(name)
        else:
            dtype._numpy = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    return dtype._numpy


def of_numpy(dtype: np.dtype[Any]) -> DType | None:
    """The type that an array of this dtype converts to, if there is one."""
    if dtype.kind in "OSUT":
        return string
    found = _OF_NUMPY.get(dtype)
    if found is None:
        if dtype.names is None:
            found = _BY_NAME.get(dtype.name)
        elif len(dtype.names) == 1 and dtype.names[0].startswith("q"):
            found = _BY_NAME.get(dtype.names[0])
        if found is not None:
            _OF_NUMPY[dtype] = found
    return found


def as_dtype(type_value: Any) -> DType:
    """The DType for a DType, its name or number, a NumPy dtype or a Python type."""
    if isinstance(type_value, DType):
        return type_value
    found = None
    if isinstance(type_value, str):
        found = _BY_NAME.get(type_value)
    elif isinstance(type_value, np.dtype):
        found = of_numpy(type_value)
    elif isinstance(type_value, type):
        is_numpy = issubclass(type_value, np.generic)
        found = of_numpy(np.dtype(type_value)) if is_numpy else _OF_PYTHON_TYPE.get(type_value)
    elif isinstance(type_value, int):
        found = BY_NUMBER.get(type_value)
    elif hasattr(type_value, "as_datatype_enum"):
        found = BY_NUMBER.get(type_value.as_datatype_enum)
    if found is None:
        raise TypeError(f"Cannot convert {type_value!r} to a dtype.")
    return found

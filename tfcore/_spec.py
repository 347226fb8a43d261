"""Descriptions of values, as signatures use them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tfcore
from tfcore._dtypes import DType, as_dtype, float32
from tfcore._shape import TensorShape


class TypeSpec:
    """Describes a kind of value. A subclass defines `value_type` and `_serialize`."""

    __slots__ = ()

    @property
    def value_type(self) -> type:
        raise NotImplementedError

    def _serialize(self) -> tuple[Any, ...]:
        """The constructor's arguments."""
        raise NotImplementedError

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether one value could fit both descriptions."""
        other = spec_or_value
        return _compatible(
            self, other if isinstance(other, TypeSpec) else type_spec_from_value(other)
        )

    def most_specific_common_supertype(self, others: Sequence[Any]) -> TypeSpec | None:
        """The narrowest spec that every value of these fits, if there is one."""
        result = self
        try:
            for other in others:
                result = _common(result, other)
        except ValueError:
            return None
        return result

    def most_specific_compatible_type(self, other: TypeSpec) -> TypeSpec:
        common: TypeSpec = _common(self, other)
        return common

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every value that fits this fits the other."""
        return bool(self.most_specific_common_supertype([other]) == other)

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, TypeSpec) and type(other) is type(self)
        return is_alike and self._serialize() == other._serialize()  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(tuple(tfcore.nest.flatten(self._serialize())))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._serialize()!r}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._serialize()


def _parts(first: Any, second: Any) -> list[tuple[Any, Any]] | None:
    """The corresponding fields of two specs, or None if they are not made alike."""
    if type(first) is not type(second):
        return None
    fields = first._serialize(), second._serialize()
    try:
        tfcore.nest.assert_same_structure(*fields)
    except (TypeError, ValueError):
        return None
    return list(zip(*map(tfcore.nest.flatten, fields), strict=True))


def _compatible(first: Any, second: Any) -> bool:
    if isinstance(first, TensorSpec | TensorShape) and type(first) is type(second):
        return first.is_compatible_with(second)
    if not isinstance(first, TypeSpec):
        return bool(first == second)
    parts = _parts(first, second)
    return parts is not None and all(_compatible(*pair) for pair in parts)


def _common(first: Any, second: Any) -> Any:
    if isinstance(first, TensorShape):
        return first.most_specific_compatible_shape(second)
    if isinstance(first, TypeSpec) and (parts := _parts(first, second)) is not None:
        fields = [_common(*pair) for pair in parts]
        return type(first)(*tfcore.nest.pack_sequence_as(first._serialize(), fields))
    if first != second:
        raise ValueError(f"No one type describes both {first!r} and {second!r}.")
    return first


class TensorSpec(TypeSpec):
    """The shape and dtype that a tensor must have, and an optional name."""

    __slots__ = ("_dtype", "_name", "_shape")

    def __init__(self, shape: Any, dtype: Any = float32, name: str | None = None) -> None:
        self._shape = TensorShape(shape)
        self._dtype = as_dtype(dtype)
        self._name = name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        if name is None and hasattr(tensor, "op"):
            name = tensor.op.name
        return cls(tensor.shape, tensor.dtype, name)

    @classmethod
    def from_spec(cls, spec: TensorSpec, name: str | None = None) -> TensorSpec:
        return cls(spec.shape, spec.dtype, name or spec.name)

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def value_type(self) -> type:
        return tfcore.Tensor

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        other = spec_or_tensor
        if not hasattr(other, "shape") or not hasattr(other, "dtype"):
            return False
        same_dtype = self._dtype.is_compatible_with(other.dtype)
        return same_dtype and self._shape.is_compatible_with(other.shape)

    def is_subtype_of(self, other: Any) -> bool:
        if not isinstance(other, TensorSpec) or self._dtype is not other.dtype:
            return False
        names_fit = not self._name or not other.name or self._name == other.name
        return names_fit and self._shape.is_subtype_of(other.shape)

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self._name

    def __hash__(self) -> int:
        return hash(self._serialize())

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self._shape}, dtype={self._dtype!r}, name={self._name!r})"


def type_spec_from_value(value: Any) -> TypeSpec:
    """The narrowest spec that the value fits."""
    spec: TypeSpec | None = getattr(value, "_type_spec", None)
    if spec is not None:
        return spec
    try:
        tensor = tfcore.convert_to_tensor(value)
    except (TypeError, ValueError):
        raise TypeError(f"No TypeSpec describes {value!r}.") from None
    return TensorSpec(tensor.shape, tensor.dtype)

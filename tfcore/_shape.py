"""Shapes that may be known only in part."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, overload

Dims = tuple[int | None, ...] | None


def _as_dim(value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, Dimension):
        return value.value
    try:
        dim = operator.index(value)
    except TypeError:
        raise TypeError(f"A dimension must be an integer or None, not {value!r}.") from None
    if dim < 0:
        raise ValueError(f"Dimension {dim} must be >= 0.")
    return dim


def _as_dims(dims: Any) -> Dims:
    if dims is None:
        return None
    if isinstance(dims, TensorShape):
        return dims._dims
    if hasattr(dims, "unknown_rank"):  # a TensorShapeProto
        return (
            None if dims.unknown_rank else tuple(None if d.size < 0 else d.size for d in dims.dim)
        )
    try:
        items = iter(dims)
    except TypeError:
        return (_as_dim(dims),)
    return tuple(map(_as_dim, items))


class Dimension:
    """An item of `TensorShape.dims`, whose `value` is its length or None."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value: int | None = _as_dim(value)

    def __index__(self) -> int:
        return operator.index(self.value)  # type: ignore[arg-type]

    def __eq__(self, other: object) -> bool:
        return self.value == getattr(other, "value", other)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


class TensorShape:
    """A tensor's dimensions. None stands for an unknown one, or for an unknown rank."""

    __slots__ = ("_dims",)

    def __init__(self, dims: Any) -> None:
        self._dims = _as_dims(dims)

    @classmethod
    def _of(cls, dims: Dims) -> TensorShape:
        """Skips the checks, for dimensions that come from the runtime."""
        shape = cls.__new__(cls)
        shape._dims = dims
        return shape

    def _known_rank_dims(self, action: str) -> tuple[int | None, ...]:
        if self._dims is None:
            raise ValueError(f"Cannot {action} a shape of unknown rank.")
        return self._dims

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    @property
    def ndims(self) -> int | None:
        return self.rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._dims is None else list(map(Dimension, self._dims))

    def as_list(self) -> list[Any]:
        return list(self._known_rank_dims("make a list of"))

    def as_proto(self) -> Any:
        from tfcore._protos import message_class

        proto = message_class("TensorShapeProto")(unknown_rank=self._dims is None)
        for dim in self._dims or ():
            proto.dim.add(size=-1 if dim is None else dim)
        return proto

    def is_fully_defined(self) -> bool:
        return self._dims is not None and None not in self._dims

    def num_elements(self) -> int | None:
        """The product of the dimensions, or None if any is unknown."""
        return math.prod(dim or 0 for dim in self) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        """Whether one tensor could have both shapes."""
        return are_compatible(self._dims, _as_dims(other))

    def merge_with(self, other: Any) -> TensorShape:
        """All that the two shapes tell of one tensor."""
        self.assert_is_compatible_with(other)
        mine, theirs = self._dims, _as_dims(other)
        if mine is None or theirs is None:
            return self._of(theirs if mine is None else mine)
        return self._of(tuple(b if a is None else a for a, b in zip(mine, theirs, strict=True)))

    def concatenate(self, other: Any) -> TensorShape:
        theirs = _as_dims(other)
        return self._of(None if self._dims is None or theirs is None else self._dims + theirs)

    def with_rank(self, rank: int) -> TensorShape:
        self.assert_has_rank(rank)
        return self.merge_with([None] * rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        if self.rank is not None and self.rank < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}.")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        if self.rank is not None and self.rank > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}.")
        return self

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """What the two shapes have in common, with None where they differ."""
        mine, theirs = self._dims, _as_dims(other)
        if mine is None or theirs is None or len(mine) != len(theirs):
            return self._of(None)
        return self._of(tuple(a if a == b else None for a, b in zip(mine, theirs, strict=True)))

    def most_specific_common_supertype(self, others: Sequence[Any]) -> TensorShape | None:
        if not all(isinstance(other, TensorShape) for other in others):
            return None
        return functools.reduce(TensorShape.most_specific_compatible_shape, others, self)

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every tensor of this shape also has the other."""
        return (
            isinstance(other, TensorShape) and self.most_specific_compatible_shape(other) == other
        )

    def assert_same_rank(self, other: Any) -> None:
        rank = TensorShape(other).rank
        if rank is not None and self.rank not in (None, rank):
            raise ValueError(f"Shapes {self} and {TensorShape(other)} must have the same rank.")

    def assert_has_rank(self, rank: int) -> None:
        if self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}.")

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {TensorShape(other)} are incompatible.")

    def assert_is_fully_defined(self) -> None:
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined.")

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...
    def __getitem__(self, key: int | slice) -> int | TensorShape | None:
        if not isinstance(key, slice):
            return None if self._dims is None else self._dims[key]
        if self._dims is not None:
            return self._of(self._dims[key])
        if key.step is not None:
            raise ValueError("Cannot slice a shape of unknown rank with a step.")
        start = key.start or 0
        if key.stop is None or key.stop < 0 or start < 0:
            return self
        return self._of((None,) * (key.stop - start))

    def __len__(self) -> int:
        return len(self._known_rank_dims("take the length of"))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._known_rank_dims("iterate over"))

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == _as_dims(other)
        except (TypeError, ValueError):
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self._dims)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)


def are_compatible(first: Dims, second: Dims) -> bool:
    if first is None or second is None or first == second:
        return True
    return len(first) == len(second) and all(
        a is None or b is None or a == b for a, b in zip(first, second, strict=True)
    )

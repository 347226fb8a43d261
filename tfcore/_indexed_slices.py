"""Some rows of a tensor that is otherwise zero: the gradient of a gather."""

from __future__ import annotations

from typing import Any

from tfcore import _dtypes
from tfcore._apply import apply_single
from tfcore._dtypes import DType
from tfcore._operand import Operand
from tfcore._shape import TensorShape
from tfcore._spec import TypeSpec
from tfcore._tensor import EagerTensor, Tensor


class IndexedSlices(Operand):
    """Row `indices[i]` of a tensor of `dense_shape` is the sum of all such `values[i]`.

    It reads as that tensor wherever one is expected.
    """

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self._values = values
        self._indices = indices
        self._dense_shape = dense_shape

    @property
    def values(self) -> Any:
        return self._values

    @property
    def indices(self) -> Any:
        return self._indices

    @property
    def dense_shape(self) -> Any:
        return self._dense_shape

    @property
    def dtype(self) -> DType:
        dtype: DType = self._values.dtype
        return dtype

    @property
    def shape(self) -> TensorShape:
        """The shape of the dense tensor, if it is known."""
        known = self._dense_shape
        if isinstance(known, Tensor) and not isinstance(known, EagerTensor):
            known = self._dense_shape.graph._core.value_of(self._dense_shape._id)
        return TensorShape(known.numpy().tolist() if isinstance(known, Tensor) else known)

    @property
    def name(self) -> str:
        return str(self._values.name)

    @property
    def device(self) -> str:
        return str(self._values.device)

    @property
    def op(self) -> Any:
        return self._values.op

    @property
    def graph(self) -> Any:
        return self._values.graph

    def _as_tensor(self) -> Tensor:
        if self._dense_shape is None:
            raise ValueError("IndexedSlices without a dense_shape cannot become a tensor.")
        rows = self._dense_shape[0]
        dense = apply_single("UnsortedSegmentSum", self._values, self._indices, rows)
        return apply_single("Reshape", dense, self._dense_shape)

    def _components(self) -> tuple[Any, ...]:
        parts = self._values, self._indices, self._dense_shape
        return parts[:2] if self._dense_shape is None else parts

    def _from_components(self, components: Any) -> IndexedSlices:
        return IndexedSlices(*components)

    @property
    def _type_spec(self) -> IndexedSlicesSpec:
        return IndexedSlicesSpec(
            TensorShape([None]).concatenate(self._values.shape[1:]),
            self.dtype,
            self._indices.dtype,
            None if self._dense_shape is None else self._dense_shape.dtype,
            self._indices.shape,
        )

    def __neg__(self) -> IndexedSlices:  # type: ignore[override]
        return IndexedSlices(-self._values, self._indices, self._dense_shape)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    __hash__ = object.__hash__

    def __str__(self) -> str:
        shape = "" if self._dense_shape is None else f", dense_shape={self._dense_shape!s}"
        return f"IndexedSlices(indices={self._indices!s}, values={self._values!s}{shape})"


class IndexedSlicesSpec(TypeSpec):
    """Describes IndexedSlices."""

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = _dtypes.float32,
        indices_dtype: Any = _dtypes.int64,
        dense_shape_dtype: Any = None,
        indices_shape: Any = None,
    ) -> None:
        self._fields = (
            TensorShape(shape),
            _dtypes.as_dtype(dtype),
            _dtypes.as_dtype(indices_dtype),
            None if dense_shape_dtype is None else _dtypes.as_dtype(dense_shape_dtype),
            TensorShape(indices_shape).with_rank(1),
        )

    @property
    def value_type(self) -> type:
        return IndexedSlices

    def _serialize(self) -> tuple[Any, ...]:
        return self._fields

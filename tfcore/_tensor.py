"""Tensors: the base class, and those that hold a value."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tfcore import _core, _dtypes, errors
from tfcore._dtypes import DType
from tfcore._operand import Operand
from tfcore._shape import TensorShape

HOST_DEVICE = "/job:localhost/replica:0/task:0/device:CPU:0"


class Tensor(Operand):
    """An immutable array: a value in eager mode, or the output of a graph's node."""

    __slots__ = ()

    @property
    def ndim(self) -> int | None:
        return self.shape.rank

    def numpy(self) -> Any:
        """A copy of the value: an array, or for rank 0 a NumPy scalar or bytes."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Tensor]:
        raise NotImplementedError

    def _as_tensor(self) -> Tensor:
        return self

    if TYPE_CHECKING:
        # What one or both of the subclasses have, so that editors accept it of any tensor.
        @property
        def device(self) -> str: ...
        @property
        def op(self) -> Any: ...
        @property
        def name(self) -> str: ...
        def set_shape(self, shape: Any) -> None: ...
        def __array__(
            self, dtype: Any = None, copy: bool | None = None
        ) -> np.ndarray[Any, Any]: ...
        def __len__(self) -> int: ...
        def __int__(self) -> int: ...
        def __float__(self) -> float: ...


class EagerTensor(_core.TensorValue, Tensor):
    """A tensor that holds its value."""

    __slots__ = ("__dict__", "__weakref__")
    # Its place in the history that tapes keep.
    _source: Any = None
    # For a variable's handle, a weak reference to the variable.
    _variable: Any = None

    @property
    def dtype(self) -> DType:
        return _dtypes.BY_NUMBER[self._dtype_number]

    @property
    def shape(self) -> TensorShape:
        return TensorShape._of(self._dims)

    @property
    def ndim(self) -> int:
        return len(self._dims)

    @property
    def device(self) -> str:
        return _core.device_of(self)

    @property
    def backing_device(self) -> str:
        """Where the elements are, which for a variable's handle is not where the variable is."""
        return HOST_DEVICE if self.dtype is _dtypes.resource else self.device

    def set_shape(self, shape: Any) -> None:
        """Only checks the shape, since that of an eager tensor is known in full."""
        self.shape.assert_is_compatible_with(shape)

    def numpy(self) -> Any:
        array = self._array()
        return array if array.ndim else array[()]

    def _array(self) -> np.ndarray[Any, Any]:
        dtype = _dtypes.BY_NUMBER[self._dtype_number]
        if dtype is _dtypes.string:
            return np.array(self._strings(), dtype=object).reshape(self._dims)
        if not dtype.is_numpy_compatible:
            message = f"Cannot convert a tensor of dtype {dtype.name} to a NumPy array."
            raise errors.InvalidArgumentError(None, None, message)
        array = np.empty(self._dims, _dtypes.storage_dtype(dtype))
        self._copy_to(array)
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        # NumPy comes here only for a dtype that the buffer protocol lacks.
        if copy is False:
            raise ValueError(f"A {self.dtype.name} tensor cannot become an array without a copy.")
        return np.asarray(self._array(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        from tfcore.experimental import dlpack

        return dlpack._export(self, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)  # A tensor on an accelerator is exported from the host too.

    def __bool__(self) -> bool:
        return bool(self._array())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        return operator.index(self._scalar())

    def _scalar(self) -> Any:
        if self._dims:
            raise TypeError(f"Only a scalar converts to a Python number, not shape {self.shape}.")
        return self.numpy()

    def __len__(self) -> int:
        if not self._dims:
            raise TypeError("A scalar tensor has no len().")
        return self._dims[0]

    def __iter__(self) -> Iterator[Tensor]:
        if not self._dims:
            raise TypeError("Cannot iterate over a scalar tensor.")
        return map(self.__getitem__, range(self._dims[0]))

    def __repr__(self) -> str:
        return f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}, {self._value_field()}>"

    def __str__(self) -> str:
        value = _on_own_line(str(self.numpy())) if self.dtype.is_numpy_compatible else "<opaque>"
        return f"tf.Tensor({value}, shape={self.shape}, dtype={self.dtype.name})"

    def _value_field(self) -> str:
        if not self.dtype.is_numpy_compatible:
            return "value=<opaque>"
        array = self._array()
        return "numpy=" + _on_own_line(repr(array if array.ndim else array.item()))

    def __format__(self, format_spec: str) -> str:
        return format(self.numpy() if self.dtype.is_numpy_compatible else "<opaque>", format_spec)

    def __copy__(self) -> EagerTensor:
        return self

    def __deepcopy__(self, memo: Any) -> EagerTensor:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from tfcore._convert import constant

        return constant, (self._array(), self.dtype)


def _on_own_line(text: str) -> str:
    """Starts text of several lines on a new one, so that its columns line up."""
    return "\n" + text if "\n" in text else text


_core.set_tensor_classes(EagerTensor, Operand)

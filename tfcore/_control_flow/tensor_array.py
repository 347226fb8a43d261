"""A list of tensors that a graph's loop can fill."""

from __future__ import annotations

import copy
import operator
from dataclasses import dataclass
from typing import Any

import tfcore as tf
from tfcore import _context, _dtypes, errors
from tfcore._apply import apply_op, apply_single
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._dtypes import DType
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec, TypeSpec
from tfcore._tensor import EagerTensor, Tensor

_CLEARED: Any = object()


@dataclass
class _Traits:
    """Shared by an array and those made from it, so that what a loop's body learns holds after."""

    dtype: DType
    element_shape: TensorShape
    dynamic_size: bool
    infer_shape: bool
    clear_after_read: bool
    size: int | None  # if it is fixed and known


def _shape_tensor(shape: TensorShape) -> Tensor:
    dims = -1 if shape.rank is None else [-1 if dim is None else dim for dim in shape]
    return to_tensor(dims, _dtypes.int32)


def _int32(value: Any) -> Tensor:
    tensor = to_tensor(value, hint=_dtypes.int32)
    if not tensor.dtype.is_integer:
        raise TypeError(f"An index or size must be an integer, not {tensor.dtype.name}.")
    is_int32 = tensor.dtype.base_dtype is _dtypes.int32
    return tensor if is_int32 else apply_single("Cast", tensor, DstT=_dtypes.int32)


class TensorArray:
    """An array of tensors of one dtype. A change returns the array to use from then on.

    With `infer_shape`, all elements have one shape. One that was never written reads as zeros.
    `clear_after_read`, the default, lets each element be read only once in eager mode.
    """

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise ValueError("A TensorArray has no handle. Pass its `flow`.")
        if (size is None) == (flow is None):
            raise ValueError("A TensorArray needs either a size or a flow.")
        known_size = None if size is None or dynamic_size else tf.get_static_value(_int32(size))
        self._traits = _Traits(
            _dtypes.as_dtype(dtype).base_dtype,
            TensorShape(element_shape),
            bool(dynamic_size),
            infer_shape,
            clear_after_read is not False,
            None if known_size is None else int(known_size),
        )
        # An array that was made eagerly keeps a Python list. Any other is a variant tensor.
        self._items: list[Any] | None = None
        self._flow = flow
        if flow is None and _context.executing_eagerly():
            if operator.index(size) < 0:
                raise ValueError(f"The size of a TensorArray cannot be {size}.")
            self._items = [None] * operator.index(size)
        elif flow is None:
            self._flow = self._reserve(size, name)

    def _reserve(self, size: Any, name: str | None = None) -> Tensor:
        return self._apply("TensorListReserve", self._shape_tensor(), _int32(size), name=name)

    def _apply(self, op: str, *inputs: Any, **attrs: Any) -> Tensor:
        return apply_single(op, *inputs, element_dtype=self.dtype, **attrs)

    def _shape_tensor(self) -> Tensor:
        return _shape_tensor(self.element_shape)

    @property
    def dtype(self) -> DType:
        return self._traits.dtype

    @property
    def element_shape(self) -> TensorShape:
        return self._traits.element_shape

    @property
    def dynamic_size(self) -> bool:
        return self._traits.dynamic_size

    @property
    def handle(self) -> None:
        return None

    @property
    def flow(self) -> Tensor:
        """The variant tensor that holds the elements."""
        if self._flow is not None:
            return self._flow
        assert self._items is not None
        flow = self._reserve(len(self._items))
        for index, item in enumerate(self._items):
            if item is not None and item is not _CLEARED:
                flow = apply_single("TensorListSetItem", flow, index, item)
        return flow

    @property
    def _list(self) -> list[Any] | None:
        return self._items if _context.executing_eagerly() else None

    @property
    def _type_spec(self) -> TensorArraySpec:
        return TensorArraySpec.from_value(self)

    @property
    def _fixed_size(self) -> int | None:
        """A trace relies on it, although the spec does not have it."""
        return self._traits.size

    def _components(self) -> Tensor:
        return self.flow

    def _from_components(self, flow: Tensor) -> TensorArray:
        array = copy.copy(self)
        array._items, array._flow = None, flow
        if isinstance(flow, EagerTensor) or self._items is not None:
            array._traits = copy.copy(self._traits)
        if self._items is not None:  # One trace serves eager arrays of every size.
            array._traits.size = None
        return array

    def _element(self, value: Any, is_stacked: bool = False) -> Tensor:
        tensor = convert_to_tensor(value, dtype_hint=self.dtype)
        if tensor.dtype.base_dtype is not self.dtype:
            message = f"This TensorArray holds {self.dtype.name}, not {tensor.dtype.name}."
            if self._list is None:
                raise ValueError(message)
            raise errors.InvalidArgumentError(None, None, message)
        shape = tensor.shape[1:] if is_stacked else tensor.shape
        if not self.element_shape.is_compatible_with(shape):
            raise ValueError(
                f"The elements of this TensorArray have shape {self.element_shape}, not {shape}. "
                "Pass infer_shape=False if they may differ."
            )
        if self._traits.infer_shape:
            self._traits.element_shape = self.element_shape.merge_with(shape)
        return tensor

    def identity(self) -> TensorArray:
        return self

    def size(self, name: str | None = None) -> Tensor:
        if (items := self._list) is not None:
            return to_tensor(len(items))
        if self._traits.size is not None:
            return convert_to_tensor(self._traits.size)
        return apply_single("TensorListLength", self.flow, name=name)

    def _peek(self, items: list[Any], index: int) -> Tensor:
        if not 0 <= index < len(items):
            message = f"Cannot read index {index} of a TensorArray of size {len(items)}."
            raise errors.OutOfRangeError(None, None, message)
        item: Tensor | None = items[index]
        if item is _CLEARED:
            message = (
                f"Index {index} of the TensorArray was cleared when it was read. To read it twice, "
                "pass clear_after_read=False."
            )
            raise errors.InvalidArgumentError(None, None, message)
        if item is None and not self.element_shape.is_fully_defined():
            message = f"Index {index} of the TensorArray was never written, and has no known shape."
            raise errors.InvalidArgumentError(None, None, message)
        return tf.zeros(self.element_shape, self.dtype) if item is None else item

    def read(self, index: Any, name: str | None = None) -> Tensor:
        if (items := self._list) is None:
            inputs = self.flow, _int32(index), self._shape_tensor()
            return self._apply("TensorListGetItem", *inputs, name=name)
        value = self._peek(items, operator.index(index))
        if self._traits.clear_after_read:
            items[index] = _CLEARED
        return value

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        if (items := self._list) is None:
            inputs = self.flow, _int32(index), self._element(value)
            flow = apply_single(
                "TensorListSetItem",
                *inputs,
                resize_if_index_out_of_bounds=self.dynamic_size,
                name=name,
            )
            return self._from_components(flow)
        index = operator.index(index)
        if index < 0 or (index >= len(items) and not self.dynamic_size):
            message = f"Cannot write index {index} of a TensorArray of size {len(items)}."
            raise errors.OutOfRangeError(None, None, message)
        element = self._element(value)
        items += [None] * (index + 1 - len(items))
        items[index] = element
        return self

    def _pack(self, items: list[Any], indices: Any) -> Tensor:
        if elements := [self._peek(items, int(index)) for index in indices]:
            return apply_single("Pack", elements)
        known: Any = self.element_shape if self.element_shape.is_fully_defined() else []
        return tf.zeros([0, *known], self.dtype)

    def stack(self, name: str | None = None) -> Tensor:
        """The elements as one tensor, along a new first axis."""
        if (items := self._list) is not None:
            return self._pack(items, range(len(items)))
        size = -1 if self._traits.size is None else self._traits.size
        inputs = self.flow, self._shape_tensor()
        return self._apply("TensorListStack", *inputs, num_elements=size, name=name)

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """The elements at these indices, stacked."""
        if (items := self._list) is not None:
            return self._pack(items, _int32(indices).numpy())
        inputs = self.flow, _int32(indices), self._shape_tensor()
        return self._apply("TensorListGather", *inputs, name=name)

    def concat(self, name: str | None = None) -> Tensor:
        """The elements joined along their first axis."""
        if (items := self._list) is not None and items:
            return apply_single("ConcatV2", [self._peek(items, i) for i in range(len(items))], 0)
        shape = TensorShape([None]).concatenate(self.element_shape[1:])
        inputs = self.flow, _shape_tensor(shape), to_tensor([], _dtypes.int64)
        joined: Tensor = apply_op("TensorListConcatV2", *inputs, element_dtype=self.dtype)[0]
        return joined

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """Replaces the elements with the rows of a tensor."""
        tensor = self._element(value, is_stacked=True)
        if (items := self._list) is None:
            flow = apply_single("TensorListFromTensor", tensor, self._shape_tensor(), name=name)
            return self._resized(flow, tensor.shape[0])
        count = tensor.shape[0] or 0
        if count > len(items) and not self.dynamic_size:
            raise ValueError(f"Cannot unstack {count} tensors into an array of size {len(items)}.")
        items[:] = apply_op("Unpack", tensor, num=count) if count else []
        return self

    def _resized(self, flow: Tensor, size: int | None) -> TensorArray:
        array = self._from_components(flow)
        array._traits = copy.copy(self._traits)
        array._traits.size = None if self.dynamic_size else size
        return array

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """Writes the rows of a tensor at these indices."""
        tensor, positions = self._element(value, is_stacked=True), _int32(indices)
        if self._list is None:
            inputs = self.flow, tensor, positions
            flow = apply_single("TensorListScatterIntoExistingList", *inputs, name=name)
            return self._from_components(flow)
        for index, row in zip(positions.numpy(), tensor, strict=True):
            self.write(index, row)
        return self

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """Replaces the elements with runs of a tensor's rows, of these lengths."""
        tensor = convert_to_tensor(value, self.dtype)
        sizes = apply_single("Cast", _int32(lengths), DstT=_dtypes.int64)
        if (items := self._list) is None:
            flow = apply_single("TensorListSplit", tensor, self._shape_tensor(), sizes, name=name)
            return self._resized(flow, sizes.shape[0])
        count = sizes.shape.with_rank(1)[0]
        if count != len(items) and not self.dynamic_size:
            raise ValueError(f"Cannot split into {count} tensors an array of size {len(items)}.")
        items[:] = apply_op("SplitV", tensor, sizes, 0, num_split=count)
        return self

    def close(self, name: str | None = None) -> None:
        """Frees the elements of an array that was made eagerly."""
        if (items := self._list) is not None:
            items.clear()

    def __repr__(self) -> str:
        return f"<tf.TensorArray dtype={self.dtype.name} element_shape={self.element_shape}>"


class TensorArraySpec(TypeSpec):
    """Describes a `TensorArray`."""

    def __init__(
        self,
        element_shape: Any = None,
        dtype: Any = _dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self._fields = (
            TensorShape(element_shape),
            _dtypes.as_dtype(dtype),
            dynamic_size,
            infer_shape,
        )

    @staticmethod
    def from_value(value: TensorArray) -> TensorArraySpec:
        infer_shape = value._traits.infer_shape
        return TensorArraySpec(value.element_shape, value.dtype, value.dynamic_size, infer_shape)

    @property
    def value_type(self) -> type:
        return TensorArray

    def _serialize(self) -> tuple[Any, ...]:
        return self._fields

    def _handle_spec(self) -> TensorSpec:
        return TensorSpec((), _dtypes.variant)

    def _wrap(self, flow: Any) -> TensorArray:
        shape, dtype, dynamic_size, infer_shape = self._fields
        return TensorArray(
            dtype, None, dynamic_size, flow=flow, infer_shape=infer_shape, element_shape=shape
        )

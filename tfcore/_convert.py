"""From any value to a tensor: an eager one, or a node of the graph being built."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import tfcore
from tfcore import _context, _core
from tfcore._dtypes import DType, as_dtype, int32
from tfcore._literals import HoldsTensorsError, to_eager
from tfcore._operand import Operand
from tfcore._shape import TensorShape
from tfcore._tensor import EagerTensor, Tensor

if TYPE_CHECKING:
    import tfcore._apply


_conversions: list[tuple[int, Any, Callable[..., Any]]] = []


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Callable[..., Any], priority: int = 100
) -> None:
    """Lets ops take instances of a class, through `conversion_func(value, dtype, name, as_ref)`.

    Lower priorities are tried first. A class of your own can define `__tf_tensor__` instead.
    """
    for cls in base_type if isinstance(base_type, tuple) else [base_type]:
        if not isinstance(cls, type) or issubclass(cls, int | float | np.ndarray | np.generic):
            raise TypeError(f"Cannot register a conversion for {cls!r}.")
    if not callable(conversion_func):
        raise TypeError(f"conversion_func must be callable, not {conversion_func!r}.")
    _conversions.append((priority, base_type, conversion_func))
    _conversions.sort(key=lambda entry: entry[0])


def to_tensor(value: Any, dtype: DType | None = None, hint: DType | None = None) -> Tensor:
    """Converts a value, and leaves a tensor as it is whatever its dtype. Constants stay eager."""
    if isinstance(value, Operand):
        return value._as_tensor()
    if hasattr(value, "__tf_tensor__"):
        return to_tensor(value.__tf_tensor__(dtype=dtype, name=None))
    for _, classes, convert in _conversions:
        if isinstance(value, classes):
            converted = convert(value, dtype=dtype, name=None, as_ref=False)
            if converted is not NotImplemented:
                return to_tensor(converted)
    try:
        return to_eager(value, dtype, hint)
    except HoldsTensorsError:
        pass
    dtype = dtype or dtype_of_tensor_in(value)
    rows = [to_tensor(row, dtype) for row in value]
    # Applying an op converts its inputs with this module, so it cannot be imported above.
    return tfcore._apply.apply_single("Pack", rows)


def dtype_of_tensor_in(value: Any) -> DType | None:
    """The dtype of a tensor, or of the first one in nested lists."""
    if isinstance(value, Operand):
        return value.dtype.base_dtype
    if isinstance(value, list | tuple):
        return next(filter(None, map(dtype_of_tensor_in, value)), None)
    return None


def to_matching_tensors(
    values: Sequence[Any], dtype: DType | None = None, hint: DType | None = None
) -> list[Tensor]:
    """Converts values that should share a dtype.

    Unless it is given, the first tensor decides it, or else the first NumPy value, or else the
    first value of all. Tensors of another dtype are left for the op to refuse.
    """
    if len(values) == 2 and isinstance(values[0], Operand) and isinstance(values[1], Operand):
        return [values[0]._as_tensor(), values[1]._as_tensor()]
    for value in values:
        if dtype is None and isinstance(value, Operand):
            dtype = value.dtype.base_dtype
    tensors: dict[int, Tensor] = {}
    if dtype is None and values:
        arrays = (i for i, value in enumerate(values) if isinstance(value, np.ndarray | np.generic))
        first = next(arrays, 0)
        tensors[first] = to_tensor(values[first], hint=hint)
        dtype = tensors[first].dtype.base_dtype
    return [tensors[i] if i in tensors else to_tensor(v, dtype) for i, v in enumerate(values)]


def _placed(tensor: Tensor, name: str | None, is_new: bool) -> Tensor:
    graph = _context.building_graph()
    if graph is not None and isinstance(tensor, EagerTensor):
        return graph._add_constant(tensor, name or "Const")
    if is_new and _core.has_accelerators() and isinstance(tensor, EagerTensor):
        return _core.place_constant(tensor)
    return tensor


def convert_to_tensor(
    value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    """Makes a tensor of a Python or NumPy value, a variable, or a list that holds tensors.

    `dtype_hint` is used if `dtype` is None and the value fits it. A tensor is never cast.
    """
    if type(value) is EagerTensor and (dtype is None or dtype is value.dtype):
        return _placed(value, name, False)
    wanted = None if dtype is None else as_dtype(dtype).base_dtype
    tensor = to_tensor(value, wanted, None if dtype_hint is None else as_dtype(dtype_hint))
    if wanted is not None and tensor.dtype.base_dtype is not wanted:
        raise ValueError(f"Expected a tensor of dtype {wanted.name}, not {tensor.dtype.name}.")
    # Most int32 values are shapes and axes, which every kernel wants on the host.
    return _placed(tensor, name, not isinstance(value, Operand) and tensor.dtype is not int32)


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str = "Const") -> Tensor:
    """Makes a tensor that holds a copy of a value.

    Python floats become float32, and ints int32 or, if they need it, int64. With `shape`, the
    value is reshaped, or repeated if it has one element.
    """
    wanted = None if dtype is None else as_dtype(dtype).base_dtype
    tensor = to_tensor(value, wanted)
    if not isinstance(tensor, EagerTensor):
        raise TypeError("A constant cannot be made of a graph's tensor.")
    if wanted is not None and tensor.dtype is not wanted:
        raise TypeError(f"Expected a tensor of dtype {wanted.name}, not {tensor.dtype.name}.")
    return _placed(
        tensor if shape is None else _fit(tensor, TensorShape(shape)), name, tensor is not value
    )


def _fit(tensor: EagerTensor, shape: TensorShape) -> EagerTensor:
    size = math.prod(tensor._dims)
    if size == shape.num_elements():
        return tensor._reshaped(shape._dims)
    if size != 1 or not shape.is_fully_defined():
        raise TypeError(f"A value of {size} elements cannot make a constant of shape {shape}.")
    dims = [dim or 0 for dim in shape]
    return to_eager(np.broadcast_to(tensor._array().reshape(()), dims), tensor.dtype)

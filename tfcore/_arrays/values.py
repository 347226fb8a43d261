"""Functions that pass tensors through, tell what they are, and turn them into messages."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore import _core
from tfcore._apply import apply_op, apply_single
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._operation import SymbolicTensor
from tfcore._tensor import Tensor


def identity(input: Any, name: str | None = None) -> Tensor:
    """A tensor with the same value. In a graph, it gives that value a name."""
    if hasattr(input, "dense_shape"):
        return input._from_components([identity(part) for part in input._components()])  # type: ignore[no-any-return]
    return apply_single("Identity", input, name=name)


def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    """`identity` for a list of tensors."""
    return list(apply_op("IdentityN", list(input), name=name))


def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    """The same value, which differentiation treats as a constant."""
    return apply_single("StopGradient", input, name=name)


def guarantee_const(input: Any, name: str | None = None) -> Tensor:
    """The same value. It is a hint that tfcore does not need."""
    return identity(input, name)


def no_op(name: str | None = None) -> Any:
    """An operation that does nothing, for others to depend on. Eagerly it is None."""
    return apply_op("NoOp", name=name)


def group(*inputs: Any, name: str | None = None) -> Any:
    """An operation that finishes when all of these have. Eagerly it is None."""
    with tf.control_dependencies(
        [item for item in tf.nest.flatten(inputs, True) if item is not None]
    ):
        return no_op(name or "group_deps")


def tuple(tensors: Any, control_inputs: Any = None, name: str | None = None) -> Any:
    """The tensors, each available only once all of them and `control_inputs` are."""
    if tf.executing_eagerly():
        return tensors
    with tf.control_dependencies([group(tensors, control_inputs)]):
        return [tensor if tensor is None else identity(tensor) for tensor in tensors]


def is_tensor(x: Any) -> bool:
    """Whether ops take the value as it is: a tensor, a variable or an IndexedSlices."""
    return isinstance(x, Operand)


def is_symbolic_tensor(tensor: Any) -> bool:
    """Whether it is a tensor of a graph."""
    return isinstance(tensor, SymbolicTensor)


def timestamp(name: str | None = None) -> Tensor:
    """Seconds since 1970, as float64."""
    return apply_single("Timestamp", name=name)


def fingerprint(data: Any, method: str = "farmhash64", name: str | None = None) -> Tensor:
    """A hash of each slice along the first axis, as 8 bytes."""
    return apply_single("Fingerprint", data, method, name=name)


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """A TensorProto message that holds the value."""
    from tfcore._protos import message_class

    if hasattr(values, "tensor_shape"):
        return values
    tensor = to_tensor(
        np.asarray(values) if is_tensor(values) else values, dtype and tf.as_dtype(dtype)
    )
    array = np.asarray(tensor)
    wanted = tensor.shape if shape is None else tf.TensorShape(shape)
    if verify_shape and wanted != tensor.shape:
        raise TypeError(f"Expected a value of shape {wanted}, not {tensor.shape}.")
    size = wanted.num_elements() or 0
    if array.size > size:
        raise ValueError(f"{array.size} elements are too many for shape {wanted}.")
    if 0 < array.size < size:
        array = np.pad(array.ravel(), (0, size - array.size), "edge")
    proto = message_class("TensorProto")(
        dtype=tensor.dtype.as_datatype_enum, tensor_shape=wanted.as_proto()
    )
    if tensor.dtype is tf.string:
        proto.string_val.extend(array.ravel().tolist())
    elif array.size == 1 and tensor.dtype.name in _SCALAR_FIELDS:
        getattr(proto, _SCALAR_FIELDS[tensor.dtype.name]).append(array.item())
    else:
        proto.tensor_content = array.tobytes()
    return proto


_SCALAR_FIELDS = {
    "float32": "float_val",
    "float64": "double_val",
    "int32": "int_val",
    "int64": "int64_val",
    "bool": "bool_val",
}


def make_ndarray(tensor: Any) -> np.ndarray[Any, Any]:
    """The array that a TensorProto message holds."""
    return np.asarray(_core.decode_tensor(tensor.SerializeToString()))

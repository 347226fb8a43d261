"""What is commonly done to a model's outputs."""

from __future__ import annotations

from typing import Any

from tfcore import _dtypes, errors
from tfcore._apply import apply_op, apply_single
from tfcore._array_functions import cast, transpose
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def relu(features: Any, name: str | None = None) -> Tensor:
    """Computes `max(features, 0)`."""
    return apply_single("Relu", features, name=name)


def relu6(features: Any, name: str | None = None) -> Tensor:
    """Computes `min(max(features, 0), 6)`."""
    return apply_single("Relu6", features, name=name)


def leaky_relu(features: Any, alpha: float = 0.2, name: str | None = None) -> Tensor:
    """Multiplies the negative elements by `alpha`."""
    tensor = to_tensor(features)
    tensor = cast(tensor, _dtypes.float32) if tensor.dtype.is_integer else tensor
    return apply_single("LeakyRelu", tensor, alpha=alpha, name=name)


def _along_axis(op: str, logits: Any, axis: int | None, name: str | None) -> Tensor:
    """Applies an op that works on the last axis to any other."""
    tensor = to_tensor(logits)
    rank = tensor.ndim
    if axis is None or axis == -1 or axis + 1 == rank:
        return apply_single(op, tensor, name=name)
    if rank is None:
        raise ValueError(f"{op} along axis {axis} needs an input of known rank.")
    if not -rank <= axis < rank:
        message = f"Axis {axis} is out of range for shape {tensor.shape}."
        raise errors.InvalidArgumentError(None, None, message)
    swap = list(range(rank))
    swap[axis], swap[-1] = swap[-1], swap[axis]
    return transpose(apply_single(op, transpose(tensor, swap)), swap, name=name or "transpose")


def softmax(logits: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Turns scores into probabilities along an axis, by default the last."""
    return _along_axis("Softmax", logits, axis, name)


def log_softmax(logits: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """The logarithm of `softmax`, without its underflow."""
    return _along_axis("LogSoftmax", logits, axis, name)


def top_k(
    input: Any,
    k: Any = 1,
    sorted: bool = True,
    index_type: Any = _dtypes.int32,
    name: str | None = None,
) -> Any:
    """The `values` and `indices` of the greatest elements along the last axis."""
    return apply_op("TopKV2", input, k, sorted=sorted, index_type=index_type, name=name)

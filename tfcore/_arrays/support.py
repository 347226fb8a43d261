"""What the functions of all namespaces do with shapes and axes, eagerly and in graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

import tfcore as tf
from tfcore import errors
from tfcore._apply import apply_op, apply_single
from tfcore._convert import to_tensor
from tfcore._dtypes import int32
from tfcore._static import get_static_value, static_int
from tfcore._tensor import Tensor


def index_tensor(value: Any) -> Tensor:
    """Converts a shape or a list of axes, which is of integers even when it is empty."""
    tensor = to_tensor(value)
    if tensor.dtype.is_floating and tensor.shape.num_elements() == 0:
        return to_tensor(np.zeros(tensor.shape.as_list(), np.int32))
    return tensor


def all_axes(tensor: Tensor) -> Tensor:
    if tensor.ndim is None:
        return apply_single("Range", 0, apply_single("Rank", tensor), 1)
    return to_tensor(list(range(tensor.ndim)), int32)


def known_rank(tensor: Tensor) -> int:
    if tensor.ndim is None:
        raise ValueError(f"The rank of {tensor} must be known. Declare it with tf.ensure_shape.")
    return tensor.ndim


def dims_of(tensor: Tensor) -> list[Any]:
    """Each dimension as an int if it is known, and otherwise as an int32 scalar."""
    known_rank(tensor)
    dims = tensor.shape.as_list()
    if None not in dims:
        return dims
    dynamic = apply_single("Shape", tensor)
    return [dynamic[i] if dim is None else dim for i, dim in enumerate(dims)]


def positive_axis(axis: Any, rank: int) -> int:
    known = static_int(axis)
    if known is None:
        raise ValueError(f"The axis must be a constant, not {axis}.")
    if not -rank <= known < rank:
        raise ValueError(f"Axis {known} is out of range for a tensor of rank {rank}.")
    return known % rank


def invalid_argument(message: str) -> Exception:
    return errors.InvalidArgumentError(None, None, message)


def require(condition: Any, message: str, tensor: Tensor) -> Tensor:
    """Raises ValueError if the condition is known to be false; else a run checks it
    before `tensor`.
    """
    known = get_static_value(condition)
    if known is None:
        with tf.control_dependencies([apply_op("Assert", condition, [message])]):
            return apply_single("Identity", tensor)
    if not known:
        raise ValueError(message)
    return tensor

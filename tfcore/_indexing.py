"""`tensor[key]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcore import _dtypes
from tfcore._apply import apply_single
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._tensor import EagerTensor, Tensor


def is_mask(key: Any) -> bool:
    if isinstance(key, Operand):
        return key.dtype.is_bool
    return isinstance(key, bool) or (isinstance(key, np.ndarray) and key.dtype.kind == "b")


def index(tensor: Tensor, key: Any) -> Tensor:
    """Takes integers, slices, `...` and None for a new axis, or else one boolean mask."""
    if is_mask(key):
        return _select_by_mask(tensor, to_tensor(key))
    bounds, masks = slice_arguments(key)
    return apply_single("StridedSlice", tensor, *bounds, name="strided_slice", **masks)


def _bound(value: Any) -> Any:
    """A Python int, or a graph's scalar as int64."""
    if isinstance(value, Operand):
        tensor = value._as_tensor()
        if tensor.dtype.is_integer and not tensor.ndim:
            if isinstance(tensor, EagerTensor):
                return int(tensor)
            return apply_single("Cast", tensor, DstT=_dtypes.int64)
    elif getattr(value, "ndim", 0) == 0 and hasattr(value, "__index__"):
        return max(-(2**63), min(value.__index__(), 2**63 - 2))
    raise TypeError(
        "An index must be an integer, a slice, `...`, None or an integer scalar tensor, "
        f"not {value!r}."
    )


def _bounds_tensor(bounds: list[Any]) -> Tensor:
    return to_tensor(bounds, _dtypes.int64)


def slice_arguments(key: Any) -> tuple[list[Tensor], dict[str, Any]]:
    """The begin, end and strides that StridedSlice takes for a key, and its masks."""
    items = key if isinstance(key, tuple | list) else [key]
    begins, ends, strides = [], [], []
    masks = dict.fromkeys(("begin", "end", "ellipsis", "new_axis", "shrink_axis"), 0)
    for position, item in enumerate(items):
        bit = 1 << position
        begin, end, stride = 0, 0, 1
        if item is Ellipsis:
            masks["ellipsis"] |= bit
        elif item is None:
            masks["new_axis"] |= bit
        elif isinstance(item, slice):
            if item.start is None:
                masks["begin"] |= bit
            else:
                begin = _bound(item.start)
            if item.stop is None:
                masks["end"] |= bit
            else:
                end = _bound(item.stop)
            if item.step is not None:
                stride = _bound(item.step)
        else:
            masks["shrink_axis"] |= bit
            begin = _bound(item)
            end = begin + 1
        begins.append(begin)
        ends.append(end)
        strides.append(stride)
    bounds = list(map(_bounds_tensor, (begins, ends, strides)))
    return bounds, {f"{kind}_mask": mask for kind, mask in masks.items()}


def _select_by_mask(tensor: Tensor, mask: Tensor) -> Tensor:
    if not mask.ndim:
        raise ValueError("A boolean mask must have a known rank of at least 1.")
    tensor.shape[: mask.ndim].assert_is_compatible_with(mask.shape)
    return apply_single("GatherNd", tensor, apply_single("Where", mask), name="boolean_mask")


newaxis = None

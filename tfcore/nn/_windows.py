"""How convolutions and pools read their arguments, and dilation by way of the batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
)
from tfcore._convert import to_tensor
from tfcore._static import get_static_value
from tfcore._tensor import Tensor

_FORMATS = {1: ("NWC", "NCW"), 2: ("NHWC", "NCHW"), 3: ("NDHWC", "NCDHW")}


class Layout:
    """The axes of a batch with `count` spatial ones. The ops have none for one, so it gets two."""

    def __init__(self, count: int, data_format: str | None) -> None:
        if count not in _FORMATS:
            raise ValueError(f"There must be 1, 2 or 3 spatial axes, not {count}.")
        allowed = _FORMATS[count] + (_FORMATS[2] if count == 1 else ())
        if data_format is not None and data_format not in allowed:
            raise ValueError(
                f"data_format must be {' or '.join(_FORMATS[count])}, not {data_format!r}."
            )
        self.count = count
        self.channels_first = (data_format or "").startswith("NC")
        self.op_format = _FORMATS[max(count, 2)][self.channels_first]
        self.spatial_axes = list(range(1 + self.channels_first, 1 + self.channels_first + count))

    def per_axis(self, value: Any, name: str) -> list[int]:
        """A number for every axis, from one for all spatial axes or one for each."""
        numbers = [1] if value is None else np.ravel(value).tolist()
        if len(numbers) == self.count + 2:
            return numbers
        if len(numbers) not in (1, self.count):
            raise ValueError(
                f"{name} must have 1, {self.count} or {self.count + 2} numbers, not {len(numbers)}."
            )
        numbers *= self.count // len(numbers)
        return [1, 1, *numbers] if self.channels_first else [1, *numbers, 1]

    def spatial(self, value: Any, name: str) -> list[int]:
        numbers = self.per_axis(value, name)
        return [numbers[axis] for axis in self.spatial_axes]

    def _widened(self, items: list[Any], filler: Any) -> list[Any]:
        place = self.spatial_axes[0]
        return [*items[:place], filler, *items[place:]] if self.count == 1 else items

    def attrs(self, padding: Any, **windows: Any) -> dict[str, Any]:
        """The op's attributes for the format, the padding, and strides or the like."""
        attrs: dict[str, Any] = {
            key: self._widened(self.per_axis(value, key), 1) for key, value in windows.items()
        }
        if not isinstance(padding, str | bytes):
            pairs = [list(pair) for pair in padding]
            if np.shape(pairs) != (self.count + 2, 2) or self.count == 3:
                raise ValueError(
                    f"padding must be SAME, VALID, or in 1-D and 2-D a pair for each "
                    f"axis, not {padding}."
                )
            attrs["explicit_paddings"] = np.ravel(self._widened(pairs, [0, 0])).tolist()
            padding = "EXPLICIT"
        return {"padding": padding.upper(), "data_format": self.op_format, **attrs}

    def widen(self, tensor: Any) -> Tensor:
        return (
            tf.expand_dims(tensor, self.spatial_axes[0]) if self.count == 1 else to_tensor(tensor)
        )

    def narrow(self, tensor: Tensor) -> Tensor:
        return tf.squeeze(tensor, self.spatial_axes[0]) if self.count == 1 else tensor

    def widen_shape(self, shape: Any) -> Tensor:
        shape = tf.cast(index_tensor(shape), tf.int32)
        place = self.spatial_axes[0]
        return tf.concat([shape[:place], [1], shape[place:]], 0) if self.count == 1 else shape


def with_space_to_batch(
    input: Any,
    dilation_rate: Any,
    padding: Any,
    op: Callable[..., Tensor],
    filter_shape: Any = None,
    spatial_dims: Any = None,
    data_format: Any = None,
) -> Tensor:
    """Dilates the window of `op(input, num_spatial_dims, padding)`, which must
    have strides of 1.
    """
    tensor, rates = to_tensor(input), np.ravel(get_static_value(dilation_rate)).tolist()
    if min(rates) < 1:
        raise ValueError(f"Dilation rates must be positive, not {rates}.")
    if max(rates) == 1:
        return op(tensor, len(rates), padding)
    axes = list(spatial_dims or Layout(len(rates), data_format).spatial_axes)
    dims = dims_of(tensor)
    blocks, paddings, crops = [1] * axes[-1], [[0, 0]] * axes[-1], [[0, 0]] * axes[-1]
    for i, (axis, rate) in enumerate(zip(axes, rates, strict=True)):
        before, after = (0, 0) if isinstance(padding, str) else padding[axis]
        if padding == "SAME":
            if filter_shape is None:
                raise ValueError("SAME padding needs filter_shape.")
            total = (filter_shape[i] - 1) * rate
            before, after = total // 2, total - total // 2
        extra = -(dims[axis] + before + after) % rate
        blocks[axis - 1], paddings[axis - 1], crops[axis - 1] = (
            rate,
            [before, after + extra],
            [0, extra],
        )
    result = op(tf.space_to_batch(tensor, blocks, paddings), len(rates), "VALID")
    return tf.batch_to_space(result, blocks, crops)

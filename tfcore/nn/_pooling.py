"""Pooling, and moving data between space and channels."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore.nn._windows import Layout, with_space_to_batch


def _pool(
    op: str,
    count: int | None,
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    name: str | None,
) -> Tensor:
    batch = to_tensor(input)
    layout = Layout(count or (batch.ndim or len(data_format or "")) - 2, data_format)
    attrs = layout.attrs(padding, ksize=ksize, strides=strides)
    if "explicit_paddings" in attrs and op != "MaxPool":
        raise ValueError("Average pooling takes padding SAME or VALID only.")
    return layout.narrow(
        apply_single(op + "3D" * (layout.count == 3), layout.widen(batch), **attrs, name=name)
    )


def max_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    name: str | None = None,
) -> Tensor:
    """The maximum of each window, in one, two or three dimensions."""
    return _pool("MaxPool", None, input, ksize, strides, padding, data_format, name)


def max_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """The maximum of each window of sequences."""
    return _pool("MaxPool", 1, input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The maximum of each window of images."""
    return _pool("MaxPool", 2, input, ksize, strides, padding, data_format, name)


def max_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The maximum of each window of volumes."""
    return _pool("MaxPool", 3, input, ksize, strides, padding, data_format, name)


def avg_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    name: str | None = None,
) -> Tensor:
    """The mean of each window, not counting padding, in one, two or three dimensions."""
    return _pool("AvgPool", None, input, ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of sequences."""
    return _pool("AvgPool", 1, input, ksize, strides, padding, data_format, name)


def avg_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of images."""
    return _pool("AvgPool", 2, input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of volumes."""
    return _pool("AvgPool", 3, input, ksize, strides, padding, data_format, name)


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: str = "VALID",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Pools by "MAX" or "AVG" over windows that may be dilated."""
    if pooling_type not in ("MAX", "AVG"):
        raise ValueError(f"pooling_type must be MAX or AVG, not {pooling_type!r}.")
    layout = Layout(len(window_shape), data_format)
    rates = layout.spatial(dilations, "dilations")
    if max(rates) > 1 and (padding == "SAME" or max(layout.spatial(strides, "strides")) > 1):
        raise ValueError("Pooling with dilations needs padding VALID and strides of 1.")

    def apply(batch: Tensor, count: int, padding: Any) -> Tensor:
        return _pool(
            pooling_type.title() + "Pool",
            count,
            batch,
            window_shape,
            strides,
            padding,
            data_format,
            name,
        )

    return with_space_to_batch(input, rates, padding, apply, data_format=data_format)


def max_pool_with_argmax(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    output_dtype: Any = tf.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Any:
    """`max_pool2d` as `output`, with the flat index of each maximum as `argmax`."""
    if data_format != "NHWC":
        raise ValueError(f"data_format must be NHWC, not {data_format!r}.")
    attrs = Layout(2, data_format).attrs(padding, ksize=ksize, strides=strides)
    del attrs["data_format"]
    return apply_op(
        "MaxPoolWithArgmax",
        input,
        Targmax=output_dtype,
        include_batch_in_index=include_batch_in_index,
        **attrs,
        name=name,
    )


def space_to_depth(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Moves square blocks of pixels into the channels."""
    return apply_single(
        "SpaceToDepth", input, block_size=block_size, data_format=data_format, name=name
    )


def depth_to_space(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """The reverse of `space_to_depth`."""
    return apply_single(
        "DepthToSpace", input, block_size=block_size, data_format=data_format, name=name
    )

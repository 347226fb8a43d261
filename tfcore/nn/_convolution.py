"""Convolutions. Filters have their spatial axes first, then input and output channels."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
    known_rank,
)
from tfcore._convert import to_matching_tensors
from tfcore._tensor import Tensor
from tfcore.nn._windows import Layout, with_space_to_batch


def _convolve(
    count: int,
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    dilations: Any,
    name: str | None,
) -> Tensor:
    layout = Layout(count, data_format)
    batch, filters = to_matching_tensors([input, filters])
    outer = dims_of(batch)[: -count - 1] if (batch.ndim or 0) > count + 2 else None
    if outer:
        batch = tf.reshape(batch, [math.prod(outer), *dims_of(batch)[-count - 1 :]])
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    filters = tf.expand_dims(filters, 0) if count == 1 else filters
    result = layout.narrow(
        apply_single(
            "Conv3D" if count == 3 else "Conv2D", layout.widen(batch), filters, **attrs, name=name
        )
    )
    return tf.reshape(result, outer + dims_of(result)[1:]) if outer else result


def conv1d(
    input: Any,
    filters: Any,
    stride: Any,
    padding: Any,
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides filters along sequences."""
    return _convolve(1, input, filters, stride, padding, data_format, dilations, name)


def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides filters over images.

    `padding` is "SAME", "VALID", or a pair of numbers for each axis.
    """
    return _convolve(2, input, filters, strides, padding, data_format, dilations, name)


def conv3d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Slides filters through volumes."""
    return _convolve(3, input, filters, strides, padding, data_format, dilations, name)


def convolution(
    input: Any,
    filters: Any,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`conv1d`, `conv2d` or `conv3d`, by the rank of the filters."""
    input, filters = to_matching_tensors([input, filters])
    count = (filters.ndim or known_rank(input)) - 2
    return _convolve(count, input, filters, strides, padding, data_format, dilations, name)


def atrous_conv2d(
    value: Any, filters: Any, rate: Any, padding: Any, name: str | None = None
) -> Tensor:
    """`conv2d` with dilated filters."""
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def _transposed(
    count: int,
    input: Any,
    filters: Any,
    shape: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    dilations: Any,
    name: str | None,
) -> Tensor:
    layout = Layout(count, data_format)
    batch, filters = to_matching_tensors([input, filters])
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    filters = tf.expand_dims(filters, 0) if count == 1 else filters
    op = "Conv3DBackpropInputV2" if count == 3 else "Conv2DBackpropInput"
    return layout.narrow(
        apply_single(
            op, layout.widen_shape(shape), filters, layout.widen(batch), **attrs, name=name
        )
    )


def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv1d` for an input of shape `output_shape`."""
    return _transposed(
        1, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv2d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` for an input of shape `output_shape`."""
    return _transposed(
        2, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv3d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv3d` for an input of shape `output_shape`."""
    return _transposed(
        3, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `convolution` for an input of shape `output_shape`."""
    count = index_tensor(output_shape).shape[0] - 2
    return _transposed(
        count, input, filters, output_shape, strides, padding, data_format, dilations, name
    )


def atrous_conv2d_transpose(
    value: Any, filters: Any, output_shape: Any, rate: Any, padding: Any, name: str | None = None
) -> Tensor:
    """`conv2d_transpose` with dilated filters."""
    return conv2d_transpose(value, filters, output_shape, 1, padding, dilations=rate, name=name)


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Convolves each channel with filters of its own."""
    layout = Layout(2, data_format)
    input, filter = to_matching_tensors([input, filter])

    def convolve(batch: Tensor, _: int, padding: Any) -> Tensor:
        return apply_single(
            "DepthwiseConv2dNative",
            batch,
            filter,
            **layout.attrs(padding, strides=strides),
            name=name,
        )

    # TensorFlow's CPU kernel ignores its own attribute for this, and it may run what we save.
    rates = layout.spatial(dilations, "dilations")
    if max(rates) > 1 and max(layout.spatial(strides, "strides")) > 1:
        raise ValueError("Strides and dilations cannot both be above 1.")
    window = dims_of(filter) if max(rates) > 1 else None
    return with_space_to_batch(input, rates, padding, convolve, window, data_format=data_format)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`depthwise_conv2d`, and then a 1x1 `conv2d` that mixes the channels."""
    channels = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    return conv2d(channels, pointwise_filter, 1, "VALID", data_format, name=name)


def depthwise_conv2d_backprop_input(
    input_sizes: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` for its input."""
    attrs = Layout(2, data_format).attrs(padding, strides=strides, dilations=dilations)
    return apply_single(
        "DepthwiseConv2dNativeBackpropInput", input_sizes, filter, out_backprop, **attrs, name=name
    )


def depthwise_conv2d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` for its filter."""
    attrs = Layout(2, data_format).attrs(padding, strides=strides, dilations=dilations)
    return apply_single(
        "DepthwiseConv2dNativeBackpropFilter", input, filter_sizes, out_backprop, **attrs, name=name
    )


def conv(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    explicit_paddings: Any = (),
    data_format: str = "CHANNELS_LAST",
    dilations: Any = (),
    batch_dims: int = 1,
    groups: int = 1,
    name: str | None = None,
) -> Tensor:
    """A convolution with any number of batch axes, and with groups of channels."""
    return apply_single(
        "Conv",
        input,
        filter,
        strides=strides,
        padding=padding,
        explicit_paddings=explicit_paddings,
        data_format=data_format,
        dilations=dilations,
        batch_dims=batch_dims,
        groups=groups,
        name=name,
    )


def conv2d_backprop_input_v2(
    input: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Any = (),
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` for its input."""
    return apply_single(
        "Conv2DBackpropInput",
        tf.shape(input),
        filter,
        out_backprop,
        strides=strides,
        padding=padding,
        explicit_paddings=explicit_paddings,
        data_format=data_format,
        dilations=dilations,
        name=name,
    )


def conv2d_backprop_filter_v2(
    input: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    use_cudnn_on_gpu: bool = True,
    explicit_paddings: Any = (),
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` for its filter."""
    return apply_single(
        "Conv2DBackpropFilter",
        input,
        tf.shape(filter),
        out_backprop,
        strides=strides,
        padding=padding,
        explicit_paddings=explicit_paddings,
        data_format=data_format,
        dilations=dilations,
        name=name,
    )


def dilation2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """The greatest sum of an element and the filter in each window, channel by channel."""
    if data_format != "NHWC":
        raise ValueError(f"data_format must be NHWC, not {data_format!r}.")
    return apply_single(
        "Dilation2D", input, filters, strides=strides, rates=dilations, padding=padding, name=name
    )


def erosion2d(
    value: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    dilations: Any,
    name: str | None = None,
) -> Tensor:
    """The least difference of an element and the mirrored filter in each window."""
    mirrored = tf.reverse(filters, [0, 1])
    return tf.negative(
        dilation2d(tf.negative(value), mirrored, strides, padding, data_format, dilations), name
    )

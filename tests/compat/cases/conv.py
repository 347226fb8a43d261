from types import SimpleNamespace

import numpy as np

from tests.compat import case, laxer, other_values, stricter


def _image(args):
    return list(args.input_sizes if hasattr(args, "input_sizes") else args.input.shape)


def _filter(args):
    return list(args.filter_sizes if hasattr(args, "filter_sizes") else args.filter.shape)


def _is_dilated(args):
    return any(rate != 1 for rate in args.dilations)


def _leaves_a_margin(args):
    """Whether the last window of a 3-D convolution ends two or more short of the image's edge."""
    axes = zip(_image(args)[1:4], _filter(args), args.strides[1:], strict=False)
    margins = [(size - 1) % stride + 1 - taps for size, taps, stride in axes]
    return len(args.strides) == 5 and args.padding == "SAME" and max(margins) >= 2


_EMPTY_FILTER = laxer("An empty filter gives zeros.", lambda args: 0 in _filter(args))
_GENERAL = [
    _EMPTY_FILTER,
    laxer("Dilations work on the CPU.", _is_dilated),
    laxer("Groups work on the CPU.", lambda args: _image(args)[-1] != _filter(args)[-2]),
]
_MARGIN = other_values(
    "SAME padding is never negative. Without oneDNN, TensorFlow's 3-D kernel shifts the windows"
    " when a stride leaves two or more positions unread at the far edge.",
    _leaves_a_margin,
)
_ANY_RANK = [
    other_values(
        "A 3-D convolution of int32 gives its sums. TensorFlow leaves the result unset.",
        lambda args: args.input.dtype == np.int32 and len(args.strides) == 5,
    ),
    stricter("Shapes are checked for an empty input too.", lambda args: args.input.size == 0),
]
_IGNORED = "Dilations are checked and applied. TensorFlow's CPU kernel ignores or refuses them."
_DEPTHWISE = [
    laxer("The two strides may differ.", lambda args: args.strides[1] != args.strides[2]),
    stricter(_IGNORED, mutated="dilations"),
    laxer(_IGNORED, _is_dilated),
    other_values(_IGNORED, _is_dilated),
]
_EMPTY_BATCH = other_values(
    "An empty input gives a gradient of zeros. TensorFlow leaves it unset.",
    lambda args: args.input.size == 0 or args.out_backprop.size == 0,
)
_WIDE_SUMS = other_values(
    "Sums of bfloat16 are kept in float32. TensorFlow rounds each partial sum.",
    lambda args: args.input.dtype.name == "bfloat16",
)


def _convolution(g, *, dilated=True, grouped=False):
    """Operands and attributes in the forms that TensorFlow's own CPU kernels take."""
    depthwise = g.op.startswith("Depthwise")
    rank = 3 if "3D" in g.op or (g.op == "Conv" and g.bool()) else 2
    dtype = g.dtype("T")
    strides = [g.int(1, 3)] * 2 if depthwise else [g.int(1, 3) for _ in range(rank)]
    dilations = [g.int(1, 2) if dilated and rank == 2 else 1 for _ in range(rank)]
    taps = [g.int(1, 3) for _ in range(rank)]
    spans = [(k - 1) * d + 1 for k, d in zip(taps, dilations, strict=True)]
    sizes = [span + g.int(0, 4) for span in spans]
    padding = g.choice(["SAME", "VALID", "EXPLICIT"][: 5 - rank])
    amounts = [[g.int(0, 2) * (padding == "EXPLICIT") for _ in range(2)] for _ in range(rank)]
    outputs = [
        (n - 1 if padding == "SAME" else n + sum(pair) - span) // stride + 1
        for n, pair, span, stride in zip(sizes, amounts, spans, strides, strict=True)
    ]
    attrs = {"strides": [1, *strides, 1], "dilations": [1, *dilations, 1], "padding": padding}
    if padding == "EXPLICIT":
        attrs["explicit_paddings"] = [0, 0, *np.ravel(amounts).tolist(), 0, 0]
    batch, groups = g.dim(2), g.int(1, 2) if grouped and rank == 2 else 1
    inputs, channels = g.int(1, 3), g.int(1, 3) * groups
    return SimpleNamespace(
        x=g.array([batch, *sizes, inputs * groups], dtype, -1, 1),
        w=g.array([*taps, inputs, channels], dtype, -1, 1),
        dy=g.array([batch, *outputs, channels * (inputs if depthwise else 1)], dtype, -1, 1),
        attrs=attrs,
    )


@case("Conv", differences=[*_GENERAL, _MARGIN, *_ANY_RANK])
@case("Conv2D", differences=[_EMPTY_FILTER])
@case("Conv3D", differences=[*_GENERAL, _MARGIN])
@case("DepthwiseConv2dNative", differences=_DEPTHWISE)
def forward(g):
    c = _convolution(g, dilated=g.op in ("Conv", "Conv2D"), grouped=g.op == "Conv2D")
    return {"input": c.x, "filter": c.w, **c.attrs}


@case("Conv2DBackpropInput", "Conv3DBackpropInputV2", differences=_GENERAL)
@case("DepthwiseConv2dNativeBackpropInput", differences=_DEPTHWISE)
def input_gradient(g):
    c = _convolution(g, dilated=False)
    sizes = c.x.shape[1:3] if g.op == "Conv2DBackpropInput" and g.bool(0.2) else c.x.shape
    return {"input_sizes": np.int32(sizes), "filter": c.w, "out_backprop": c.dy, **c.attrs}


@case("Conv2DBackpropFilter", differences=_GENERAL)
@case("Conv3DBackpropFilterV2", differences=[*_GENERAL, _WIDE_SUMS])
@case("DepthwiseConv2dNativeBackpropFilter", differences=[*_DEPTHWISE, _EMPTY_BATCH])
def filter_gradient(g):
    c = _convolution(g, dilated=False)
    return {"input": c.x, "filter_sizes": np.int32(c.w.shape), "out_backprop": c.dy, **c.attrs}

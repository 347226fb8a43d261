from types import SimpleNamespace

import numpy as np

from tests.compat import case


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
        groups=groups,
        attrs=attrs,
    )


@case("Conv", "Conv2D", "Conv3D", "DepthwiseConv2dNative")
def forward(g):
    is_general = g.op in ("Conv", "Conv2D")
    c = _convolution(g, dilated=is_general, grouped=is_general)
    groups = {"groups": c.groups} if g.op == "Conv" else {}
    return {"input": c.x, "filter": c.w, **c.attrs, **groups}


@case("Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput")
def input_gradient(g):
    c = _convolution(g, dilated=False)
    sizes = c.x.shape[1:3] if g.op == "Conv2DBackpropInput" and g.bool(0.2) else c.x.shape
    return {"input_sizes": np.int32(sizes), "filter": c.w, "out_backprop": c.dy, **c.attrs}


@case("Conv2DBackpropFilter", "Conv3DBackpropFilterV2", "DepthwiseConv2dNativeBackpropFilter")
def filter_gradient(g):
    c = _convolution(g, dilated=False)
    return {"input": c.x, "filter_sizes": np.int32(c.w.shape), "out_backprop": c.dy, **c.attrs}

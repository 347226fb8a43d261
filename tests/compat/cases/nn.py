import numpy as np

from tests.compat import case, laxer, other_values, scenario, stricter

EMPTY = "An empty input gives an empty result."
WINDOW_CHECKS = stricter(
    "Every entry of a window's size, strides and rates is checked, also those that TensorFlow's"
    " kernel never reads.",
    mutated=("ksize", "ksizes", "strides", "rates", "filter"),
)
WIDE_STRIDES = other_values(
    "With SAME padding and a stride larger than the window, the first window starts at the edge."
    " TensorFlow's 3-D pooling shifts it inwards, unlike its 2-D pooling.",
    when=lambda a: (
        a.padding == "SAME" and len(a.ksize) == 5 and max(np.subtract(a.strides, a.ksize)) > 1
    ),
)
GRADIENT_SHAPES = stricter(
    "A pooling gradient must have the shape that the forward op gives.",
    mutated=("grad", "orig_input_shape", "orig_input", "orig_output", "input", "argmax"),
)


def window(g, spatial, *, dilated=False):
    """An input shape, and attributes of a window that fits it."""
    sizes = [g.int(1, 3) for _ in range(spatial)]
    rates = [g.int(1, 2) if dilated else 1 for _ in sizes]
    dims = [(size - 1) * rate + g.int(1, 5) for size, rate in zip(sizes, rates, strict=True)]
    attrs = {
        "ksize": [1, *sizes, 1],
        "strides": [1, *(g.int(1, 3) for _ in sizes), 1],
        "padding": g.choice(["SAME", "VALID"]),
    }
    if dilated:
        attrs["rates"] = [1, *rates, 1]
    return [g.dim(3), *dims, g.choice([1, 3, 16, 70])], attrs


def pool_window(g):
    shape, attrs = window(g, 3 if "3D" in g.op else 2)
    if g.op in ("MaxPool", "MaxPoolGrad") and g.bool(0.3):
        amounts = [g.int(0, size - 1) for size in attrs["ksize"] for _ in range(2)]
        attrs |= {"padding": "EXPLICIT", "explicit_paddings": amounts}
    return shape, attrs


def pooled_shape(shape, attrs):
    padding = np.reshape(attrs.get("explicit_paddings", [0, 0] * len(shape)), (-1, 2)).sum(1)
    sizes = 1 if attrs["padding"] == "SAME" else np.array(attrs["ksize"])
    return ((shape + padding - sizes) // attrs["strides"] + 1).tolist()


def as_inputs_of_v2(g, attrs):
    if not g.op.endswith("V2"):
        return attrs
    return attrs | {name: np.array(attrs[name], np.int32) for name in ("ksize", "strides")}


@case("MaxPool", "MaxPoolV2", "MaxPool3D", tolerance=0, differences=[WINDOW_CHECKS, WIDE_STRIDES])
def max_pool(g):
    dtype = g.dtype("T", without=["uint32", "uint64"])
    shape, attrs = pool_window(g)
    if g.op != "MaxPool3D" and g.bool(0.2):
        steps = [1, 1, 1, g.int(2, 3)]
        shape[-1] *= steps[-1]
        attrs = {"ksize": steps, "strides": steps, "padding": g.choice(["SAME", "VALID"])}
    return {"input": g.array(shape, dtype), **as_inputs_of_v2(g, attrs)}


@case("AvgPool", "AvgPool3D", differences=[WINDOW_CHECKS, WIDE_STRIDES])
def avg_pool(g):
    shape, attrs = pool_window(g)
    return {"input" if "3D" in g.op else "value": g.array(shape, g.dtype("T")), **attrs}


@case("AvgPoolGrad", "AvgPool3DGrad", differences=[WINDOW_CHECKS, GRADIENT_SHAPES])
def avg_pool_grad(g):
    shape, attrs = pool_window(g)
    grad = g.array(pooled_shape(shape, attrs), g.dtype("T"))
    return {"orig_input_shape": np.array(shape, np.int32), "grad": grad, **attrs}


@case(
    "MaxPoolWithArgmax",
    tolerance=0,
    differences=[WINDOW_CHECKS, laxer(EMPTY, when=lambda a: a.input.size == 0)],
)
def max_pool_with_argmax(g):
    shape, attrs = pool_window(g)
    return {
        "input": g.array(shape, g.dtype("T")),
        "Targmax": g.dtype("Targmax"),
        "include_batch_in_index": g.bool(),
        **attrs,
    }


@case(
    "MaxPoolGrad",
    "MaxPoolGradV2",
    "MaxPool3DGrad",
    "MaxPoolGradGrad",
    "MaxPoolGradGradV2",
    "MaxPool3DGradGrad",
    differences=[
        WINDOW_CHECKS,
        GRADIENT_SHAPES,
        laxer(EMPTY, when=lambda a: a.orig_output.size == 0),
        other_values(
            "The maxima are found again in `orig_input`; the values of `orig_output` are not read."
            " The first of equal maxima gets the gradient; in 3-D, TensorFlow gives it to each.",
            mutated=("orig_input", "orig_output", "ksize", "strides"),
        ),
    ],
)
def max_pool_grad(g):
    dtype = g.dtype("T")
    shape, attrs = pool_window(g)
    pooled = pooled_shape(shape, attrs)
    x = g.array(shape, dtype)
    if "3D" in g.op:
        # Consecutive bfloat16 numbers in a random order, so that no window has a tie.
        x = (
            g.rng.random(shape).reshape(shape[0], np.prod(shape[1:4]), shape[4]).argsort(1) + 0x3F80
        ) << 16
        x = x.astype(np.uint32).view(np.float32).reshape(shape).astype(dtype)
    return {
        "orig_input": x,
        "orig_output": max_pool_of(x, pooled, attrs),
        "grad": g.array(shape if "GradGrad" in g.op else pooled, dtype),
        **as_inputs_of_v2(g, attrs),
    }


def max_pool_of(x, pooled, attrs):
    sizes, strides = np.array(attrs["ksize"][1:-1]), np.array(attrs["strides"][1:-1])
    before = np.maximum((np.array(pooled[1:-1]) - 1) * strides + sizes - x.shape[1:-1], 0) // 2
    if attrs["padding"] == "EXPLICIT":
        before = attrs["explicit_paddings"][2:-2:2]
    result = np.empty(pooled, x.dtype)
    for at in np.ndindex(*pooled[1:-1]):
        starts = at * strides - before
        box = map(slice, np.maximum(starts, 0), starts + sizes)
        result[(slice(None), *at)] = x[(slice(None), *box)].max(tuple(range(1, x.ndim - 1)))
    return result


@case(
    "MaxPoolGradWithArgmax",
    differences=[
        WINDOW_CHECKS,
        GRADIENT_SHAPES,
        stricter("Each index in `argmax` must lie within its own image.", mutated="argmax"),
    ],
)
def max_pool_grad_with_argmax(g):
    dtype = g.dtype("T")
    shape, attrs = pool_window(g)
    pooled, size = pooled_shape(shape, attrs), int(np.prod(shape[1:]))
    include_batch = g.bool()
    offsets = np.arange(shape[0]).reshape(-1, 1, 1, 1) * size * include_batch
    return {
        "input": g.array(shape, dtype),
        "grad": g.array(pooled, dtype),
        "argmax": g.indices(pooled, size, "int64") + offsets,
        "include_batch_in_index": include_batch,
        **attrs,
    }


@case("Dilation2D", differences=[WINDOW_CHECKS])
def dilation(g):
    dtype = g.dtype("T")
    shape, attrs = window(g, 2, dilated=True)
    taps = g.array([*attrs.pop("ksize")[1:3], shape[3]], dtype)
    return {"input": g.array(shape, dtype), "filter": taps, **attrs}


UNWRAPPED_SUMS = other_values(
    "The largest sum of integers is found without overflow. In TensorFlow the sums wrap around.",
    when=lambda a: a.input.dtype.kind in "iu" and (np.any(a.input > 99) or np.any(a.filter > 99)),
    mutated=("input", "filter"),
)


@case(
    "Dilation2DBackpropInput",
    "Dilation2DBackpropFilter",
    differences=[WINDOW_CHECKS, UNWRAPPED_SUMS],
)
def dilation_grad(g):
    # Small whole numbers, which every dtype adds exactly, and which tie often.
    dtype = g.dtype("T")
    shape, attrs = window(g, 2, dilated=True)
    ksize = np.array(attrs.pop("ksize"))
    reach = (ksize - 1) * attrs["rates"] + 1
    shapes = {
        "input": (shape, 9),
        "filter": ([*ksize[1:3], shape[3]], 9),
        "out_backprop": (pooled_shape(shape, attrs | {"ksize": reach}), 1),
    }
    arrays = {name: g.array(dims, "int32", 0, most) for name, (dims, most) in shapes.items()}
    return {name: array.astype(g.array([], dtype).dtype) for name, array in arrays.items()} | attrs


@case("ExtractImagePatches", "ExtractVolumePatches", tolerance=0, differences=[WINDOW_CHECKS])
def patches(g):
    is_image = g.op == "ExtractImagePatches"
    shape, attrs = window(g, 2 if is_image else 3, dilated=is_image)
    attrs["ksizes"] = attrs.pop("ksize")
    return {"images" if is_image else "input": g.array(shape, g.dtype("T")), **attrs}


def batch_norm_layout(g):
    formats = ["NHWC", "NCHW", "NDHWC", "NCDHW"] if g.op.endswith("V3") else ["NHWC", "NCHW"]
    data_format = g.choice(formats)
    shape = [g.int(1, 4) for _ in data_format]
    channels = shape[data_format.index("C")] = g.choice([1, 3, 21])
    attrs = {"data_format": data_format, "epsilon": g.float(0.01, 0.1), "is_training": g.bool()}
    return shape, [channels], attrs


def defined_results(args, arrays):
    """The reserve spaces are private to an implementation, and some are never written."""
    return [a if i < 3 else np.zeros(0) for i, a in enumerate(arrays)]


@case(
    "FusedBatchNorm",
    "FusedBatchNormV2",
    "FusedBatchNormV3",
    view=defined_results,
    differences=[
        stricter(
            "The input must have the rank and the channels that `data_format` and `scale` state.",
            mutated="x",
        ),
        other_values(
            "In inference the given statistics pass through, even if the batch is empty.",
            when=lambda a: a.x.size == 0 and not a.is_training,
        ),
    ],
)
def fused_batch_norm(g):
    shape, vector, attrs = batch_norm_layout(g)
    factor = g.choice([1.0, 0.25])
    statistics = [0] if attrs["is_training"] and factor == 1 and g.bool() else vector
    return {
        "x": g.array(shape, g.dtype("T")),
        "scale": g.array(vector),
        "offset": g.array(vector),
        "mean": g.array(statistics),
        "variance": g.array(statistics, low=0.1),
        "exponential_avg_factor": factor,
        **attrs,
    }


@case(
    "FusedBatchNormGrad",
    "FusedBatchNormGradV2",
    "FusedBatchNormGradV3",
    differences=[
        laxer(
            "Channels may come first also when `is_training` is false.",
            when=lambda a: a.data_format.startswith("NC") and not a.is_training,
        )
    ],
)
def fused_batch_norm_grad(g):
    dtype = g.dtype("T")
    shape, vector, attrs = batch_norm_layout(g)
    if g.op.endswith("V3"):
        attrs["reserve_space_3"] = g.array([])
    return {
        "y_backprop": g.array(shape, dtype),
        "x": g.array(shape, dtype),
        "scale": g.array(vector),
        "reserve_space_1": g.array(vector),
        "reserve_space_2": g.array(vector, low=0.5),
        **attrs,
    }


@scenario("BatchNormWithGlobalNormalization", rounds=6)
def global_normalization(tf, g):
    t = g.array(g.shape(4, 4, empty=False), g.dtype("T"))
    vectors = {name: g.array(t.shape[3:], t.dtype, 0.5) for name in ("m", "v", "beta", "gamma")}
    with tf.Graph().as_default() as graph:
        for name, value in (vectors | {"t": t}).items():
            tf.constant(value, name=name)
    graph_def = graph.as_graph_def()
    node = graph_def.node.add(name="result", op=g.op, input=["t", *vectors])
    node.attr["T"].type = tf.as_dtype(t.dtype).as_datatype_enum
    node.attr["variance_epsilon"].f = 0.01
    node.attr["scale_after_normalization"].b = g.bool()
    graph_def.versions.producer = 8  # TensorFlow runs the op only in graphs this old
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return [session.run("result:0")]


@case("LRN", "LRNGrad")
def lrn(g):
    shape, dtype = [*g.shape(3, 3), g.int(1, 20)], g.dtype("T")
    names = ["input"] if g.op == "LRN" else ["input_grads", "input_image", "output_image"]
    return {
        **{name: g.array(shape, dtype) for name in names},
        "depth_radius": g.int(0, 6),
        "bias": g.float(0.5, 2),
        "alpha": g.float(0, 1),
        "beta": g.choice([0.5, 0.75, 1.0, 0.3]),
    }


@case(
    "TopKV2",
    tolerance=0,
    differences=[stricter("All 64 bits of `k` count.", when=lambda a: abs(int(a.k)) >= 2**31)],
)
def top_k(g):
    x = g.array([*g.shape(0, 2), g.choice([1, 5, 200])], g.dtype("T"))
    k = g.choice([g.int(0, x.shape[-1]), g.int(0, min(x.shape[-1], 3))])
    k_type = g.choice(["int16", "int32", "int64"])
    return {"input": x, "k": np.array(k, k_type), "index_type": g.dtype("index_type")}


@scenario(
    "TopK", tolerance=0, differences=[laxer("The op runs; in TensorFlow no kernel matches it.")]
)
def old_top_k(tf, g):
    x = g.array([3, 9], g.dtype("T"))
    op = tf.raw_ops.TopKV2 if tf.__name__ == "tensorflow" else tf.raw_ops.TopK
    return list(op(input=x, k=g.int(0, 9)))


@case("NthElement", tolerance=0)
def nth_element(g):
    x = g.array([*g.shape(0, 2), g.int(1, 30)], g.dtype("T"))
    return {"input": x, "n": g.indices([], x.shape[-1]), "reverse": g.bool()}


@case("InTopK", "InTopKV2")
def in_top_k(g):
    dtype = g.dtype("T")
    predictions = g.with_specials(np.round(g.array([g.dim(9), g.dim()])), 0.05)
    k = g.int(0, 3)
    return {
        "predictions": predictions,
        "targets": g.array(predictions.shape[:1], dtype, -1, predictions.shape[1]),
        "k": k if g.op == "InTopK" else np.array(k, dtype),
    }

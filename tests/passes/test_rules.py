"""Algebra, shape folding and layout: what each rewrites, and what it must leave."""

import numpy as np
import pytest

import tfcore as tf
from tests.passes.programs import check_unchanged, normal, run_graph

ops = tf.raw_ops
EDGES = np.float32([[np.nan, np.inf, -np.inf], [0.0, -0.0, 1e-44], [3e38, -2.5, 1.0]])
CHANNELS = 4


def config_without(*options):
    config = tf.compat.v1.ConfigProto()
    for option in options:
        setattr(config.graph_options.rewrite_options, option, 2)
    return config


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("function", "remains"),
    [
        (lambda x: 1 * x / 1 - 0, []),
        (lambda x: x + -0.0, []),
        (lambda x: x + 0.0, ["AddV2"]),
        (lambda x: x - -0.0, ["Sub"]),
        (lambda x: 0 - x, ["Sub"]),
        (lambda x: 1 / x, ["RealDiv"]),
        (lambda x: x * 0, ["Mul"]),
        (lambda x: x - x, ["Sub"]),
        (lambda x: x / x, ["RealDiv"]),
        (lambda x: x / -8, ["Mul"]),
        (lambda x: x / 3, ["RealDiv"]),
        (lambda x: tf.negative(-x), []),
        (lambda x: abs(abs(x)), ["Abs"]),
        (lambda x: tf.nn.relu(tf.nn.relu(x)), ["Relu"]),
        (lambda x: -x + 2, ["Sub"]),
        (lambda x: 2 - -x, ["AddV2"]),
        (lambda x: -x - 2, ["Neg", "Sub"]),
        (lambda x: tf.transpose(tf.transpose(x, [1, 0]), [1, 0]), []),
    ],
)
def test_algebra_changes_no_value(function, remains, dtype):
    def build(x):
        return [function(x), tf.atan(tf.atan(x))]

    x = EDGES.astype(dtype)
    ((expected, _),), _ = run_graph(build, [x], optimized=False)
    ((actual, _),), program = run_graph(build, [x], config=config_without("remapping"))
    assert [op for op in program if op != "Atan"] == remains
    np.testing.assert_array_equal(actual, expected, strict=True)
    np.testing.assert_array_equal(
        np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0])
    )


def test_transposes_merge_and_go_into_products():
    def build(a, b):
        keys = tf.transpose(tf.transpose(b, [1, 0, 2]), [1, 2, 0])
        flipped = tf.transpose(a[0], [1, 0])
        return [ops.BatchMatMulV2(x=a, y=keys), ops.MatMul(a=flipped, b=flipped, transpose_b=True)]

    rng = np.random.default_rng(0)
    program = check_unchanged(build, [normal(rng, 2, 3, 4), normal(rng, 2, 5, 4)], tolerance=1e-5)
    assert sorted(program) == ["BatchMatMulV2", "MatMul", "StridedSlice"]


def test_an_invalid_transpose_still_fails():
    def build(x, order):
        return [tf.sin(ops.Transpose(x=ops.Transpose(x=x, perm=order), perm=[1, 0]))]

    with pytest.raises(tf.errors.InvalidArgumentError):
        run_graph(build, [EDGES, np.int32([1, 1])])


def test_shapes_that_no_input_decides_are_folded():
    def build(x):
        fixed, partly = ops.Reshape(tensor=x, shape=[9, 1]), ops.Reshape(tensor=x, shape=[-1, 3])
        return [ops.Shape(input=tf.sin(fixed)) * 2, ops.Rank(input=partly), ops.Size(input=x)]

    assert check_unchanged(build, [EDGES]) == ["Size"]
    assert "Shape" in run_graph(build, [EDGES], config=config_without("shape_optimization"))[1]


def convolve(x, rng, stride=1, padding="SAME", **attrs):
    weights, strides = normal(rng, 3, 2, CHANNELS, CHANNELS) / 5, [1, 1, stride, 1]
    return ops.Conv2D(
        input=x, filter=weights, strides=strides, padding=padding, data_format="NCHW", **attrs
    )


def batch_norm(x, rng):
    scale, offset, mean = normal(rng, 3, CHANNELS)
    statistics = {"mean": mean, "variance": mean**2 + 0.5, "is_training": False}
    return ops.FusedBatchNormV3(x=x, scale=scale, offset=offset, data_format="NCHW", **statistics)[
        0
    ]


def test_an_nchw_network_is_transposed_once():
    def build(x):
        rng = np.random.default_rng(0)
        y = tf.nn.relu(batch_norm(convolve(x, rng), rng))
        z = convolve(tf.pad(y, [[0, 0], [0, 0], [1, 1], [0, 1]]), rng, padding="VALID")
        z = ops.BiasAdd(value=z, bias=normal(rng, CHANNELS), data_format="NCHW") + y
        window = {"ksize": [1, 1, 2, 3], "strides": [1, 1, 2, 1], "padding": "SAME"}
        return [tf.reduce_mean(ops.MaxPool(input=z, data_format="NCHW", **window), [2, 3])]

    x = normal(np.random.default_rng(1), 2, CHANNELS, 7, 6)
    program = check_unchanged(build, [x], tolerance=1e-4)
    assert program == ["Transpose", "_Conv2DFused", "_Conv2DFused", "MaxPool", "Mean"]
    assert run_graph(build, [x], config=config_without("layout_optimizer"))[1].count("Conv2D") == 2


def draw_nchw_step(x, y, rng):
    shapes = [(), (CHANNELS, 1, 1), (1, CHANNELS, 1, 1), (CHANNELS,), (2, 1, 1, 1)]
    constant, filters = (
        normal(rng, *shapes[rng.integers(len(shapes))]),
        normal(rng, 2, 2, CHANNELS, 1),
    )
    window = {"strides": [1, 1, 1, 1], "padding": "SAME", "data_format": "NCHW"}
    steps = [
        lambda: convolve(y, rng),
        lambda: convolve(y, rng, dilations=[1, 1, 2, 1]),
        lambda: convolve(y, rng, 1, "EXPLICIT", explicit_paddings=[0, 0, 0, 0, 2, 0, 0, 1]),
        lambda: ops.DepthwiseConv2dNative(input=y, filter=filters, **window),
        lambda: ops.AvgPool(value=y, ksize=[1, 1, 3, 2], **window),
        lambda: batch_norm(y, rng),
        lambda: constant - y,
        lambda: tf.maximum(x, y),
        lambda: y * tf.reduce_mean(y, [-2, -1], keepdims=True),
        lambda: tf.nn.softmax(y),
        lambda: tf.concat([x, y], 1)[:, 1::2],
        lambda: tf.concat([x, y], -1)[..., 1::2],
        lambda: tf.pad(y, [[0, 0], [0, 0], [0, 1], [2, 0]], "REFLECT")[:, :, 1:, :-2],
    ]
    return steps[rng.integers(len(steps))]()


@pytest.mark.parametrize("seed", range(15))
def test_random_nchw_graphs_keep_their_answers(seed):
    def build(x):
        rng = np.random.default_rng(seed)
        values = [convolve(x, rng)]
        for _ in range(8):
            values.append(draw_nchw_step(values[rng.integers(len(values))], values[-1], rng))
        return [values[-1], values[rng.integers(len(values))]]

    check_unchanged(build, [normal(np.random.default_rng(0), 2, CHANNELS, 5, 4)], tolerance=1e-3)

"""Zeros, ties and singular points, and gradients that finite differences cannot check."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore as tf

ops = tf.raw_ops


def gradients(f, *values, dtype=tf.float32):
    xs = [tf.constant(value, dtype) for value in values]
    with tf.GradientTape() as tape:
        tape.watch(xs)
        y = f(*xs)
    return [tf.convert_to_tensor(g) for g in tape.gradient(y, xs)]


# Functions that are smooth at a point where a careless rule divides by zero or takes its logarithm.
SMOOTH = {
    "cumprod": (tf.math.cumprod, [5, 0, 7]),
    "cumprod of zeros": (lambda x: tf.math.cumprod(x, exclusive=True, reverse=True), [0, 2, 0, 3]),
    "product": (tf.reduce_prod, [[0, 2], [3, 4]]),
    "segment product": (lambda x: tf.math.unsorted_segment_prod(x, [0, 0, 1, 1], 2), [0, 2, 0, 0]),
    "powers of zero": (lambda x: x ** tf.constant([0, 1, 2, 3], x.dtype), [0, 0, 0, 0]),
    "exponent of zero": (lambda y: tf.constant(0, y.dtype) ** y, [2]),
    "xlogy": (lambda x: tf.math.xlogy(x[0], x[1]), [0, 3]),
    "xlog1py": (lambda x: tf.math.xlog1py(x[0], x[1]), [0, 3]),
    "xdivy": (lambda x: tf.math.xdivy(x[0], x[1]), [0, 3]),
    "multiply_no_nan": (lambda x: tf.math.multiply_no_nan(x[0], x[1]), [3, 0]),
    "determinant": (tf.linalg.det, [[1, 2], [2, 4]]),
    "determinant of zeros": (tf.linalg.det, [[0, 0], [0, 0]]),
    "equal eigenvalues": (lambda x: tf.reduce_sum(tf.linalg.eigvalsh(x) ** 2), [[1, 0], [0, 1]]),
    "equal singular values": (lambda x: tf.reduce_sum(tf.linalg.svd(x)[0]), [[2, 0], [0, 2]]),
    "logsumexp of a tie": (tf.reduce_logsumexp, [1, 1]),
    "cumulative logsumexp": (tf.math.cumulative_logsumexp, [-800, 0, 800]),
    "squared absolute value": (lambda x: tf.abs(tf.complex(x[0], x[1])) ** 2, [0, 0]),
    "sigmoid cross entropy": (
        lambda x: tf.nn.sigmoid_cross_entropy_with_logits(x[0], x[1]),
        [1, 0],
    ),
    "weighted cross entropy": (
        lambda x: tf.nn.weighted_cross_entropy_with_logits(x[0], x[1], 2),
        [0.3, 0],
    ),
    "softplus": (tf.math.softplus, [-800, 0, 800]),
    "log_sigmoid": (tf.math.log_sigmoid, [-800, 0, 800]),
    "silu": (tf.nn.silu, [-800, 0, 800]),
    "gelu": (tf.nn.gelu, [0]),
    "clip_by_norm": (lambda x: tf.clip_by_norm(x, 1), [0, 0]),
    "clip_by_global_norm": (lambda x: tf.clip_by_global_norm([x], 1)[0][0], [0, 0]),
    "variance": (tf.math.reduce_variance, [2, 2]),
    "moments": (lambda x: tf.stack(tf.nn.moments(x, [0])), [2, 5]),
    "exponential": (tf.linalg.expm, [[0, 0], [0, 0]]),
    "determinant, singular up to rounding": (tf.linalg.det, np.arange(1, 10).reshape(3, 3) / 10),
    "overwritten update": (lambda x: tf.tensor_scatter_nd_update(x, [[0], [0]], x * x), [2, 3]),
}


@pytest.mark.parametrize("name", SMOOTH)
def test_where_the_derivative_exists_it_is_right(name):
    function, point = SMOOTH[name]
    theoretical, numerical = tf.test.compute_gradient(function, [np.array(point, float)], 1e-6)
    assert_allclose(theoretical, numerical, atol=1e-5, equal_nan=False)


def test_ties_share_a_reductions_gradient_and_favour_the_first_operand():
    assert_array_equal(gradients(tf.reduce_max, [3, 1, 3]), [[0.5, 0, 0.5]])
    assert_array_equal(gradients(lambda x: tf.math.segment_min(x, [0, 0]), [2, 2]), [[0.5, 0.5]])
    assert gradients(tf.maximum, 1, 1) == gradients(tf.minimum, 1, 1) == [1, 0]
    assert gradients(tf.abs, 0) == gradients(tf.nn.relu, 0) == [0]
    assert_array_equal(gradients(lambda x: tf.clip_by_value(x, 0, 1), [0, 1, 2]), [[1, 1, 0]])


def test_a_long_mean_in_half_precision():
    [gradient] = gradients(tf.reduce_mean, np.zeros(1 << 17), dtype=tf.float16)
    assert gradient[0] == 2.0**-17


def test_rounding_lets_gradients_through_within_its_range():
    x, inside = [-3, 0.3, 0.9, 5, 6], [0, 1, 1, 0, 0]
    found = gradients(lambda x: ops.FakeQuantWithMinMaxArgs(inputs=x, min=-1, max=1), x)
    assert_array_equal(found, [inside])

    def learned(op, x, low, high):
        return op(inputs=x, min=low, max=high)

    for op, low, high in (
        (ops.FakeQuantWithMinMaxVars, -1, 1),
        (ops.FakeQuantWithMinMaxVarsPerChannel, [-1], [1]),
    ):
        found = gradients(lambda *xs, op=op: learned(op, *xs), np.c_[x], low, high)
        assert [g.numpy().ravel().tolist() for g in found] == [inside, [1], [2]]

    def v4(x, low, high):
        return ops.QuantizeAndDequantizeV4(input=x, input_min=low, input_max=high, range_given=True)

    assert [g.numpy().tolist() for g in gradients(v4, x, -1, 1)] == [inside, 1, 2]
    for op, more in (
        (ops.QuantizeAndDequantizeV2, {}),
        (ops.QuantizeAndDequantizeV3, {"num_bits": 8}),
    ):
        bounds = {"input_min": -1.0, "input_max": 1.0, **more}
        assert_array_equal(gradients(lambda x, op=op, b=bounds: op(input=x, **b), x), [[1] * 5])


@pytest.mark.parametrize(
    "sample",
    [
        lambda alpha: ops.RandomGamma(shape=[20], alpha=alpha),
        lambda alpha: ops.StatelessRandomGammaV2(shape=[20], seed=[1, 2], alpha=alpha),
        lambda alpha: ops.StatelessRandomGammaV3(
            shape=[20], key=np.uint64([1]), counter=np.uint64([2, 3]), alg=1, alpha=alpha
        ),
    ],
)
def test_a_gamma_sample_keeps_its_quantile(sample):
    alpha, step = tf.constant(2.5, tf.float64), 1e-6
    with tf.autodiff.ForwardAccumulator(alpha, 1.0) as accumulator:
        x = sample(alpha)
    moved = tf.math.igamma(alpha + step, x + step * accumulator.jvp(x))
    assert_allclose(moved, tf.math.igamma(alpha, x), rtol=0, atol=1e-11)


def test_reads_of_a_variable(run):
    v = tf.Variable([[1.0, 2.0], [3.0, 4.0]])

    def f():
        with tf.GradientTape() as tape:
            batched = ops.ResourceGather(
                resource=v.handle, indices=[[1], [0]], dtype=v.dtype, batch_dims=1
            )
            targets = [v[0] * 1000, v.sparse_read([1, 1]) * 100, v.gather_nd([0, 1]) * 10, batched]
        return tape.gradient(targets, v)

    assert_array_equal(run(f), [[1000, 1011], [201, 200]])


def test_reference_variables():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        variable = ops.VariableV2(shape=[], dtype=tf.float32)
        _, taken = ops.RefSwitch(data=ops.RefIdentity(input=variable), pred=True)
        [gradient] = v1.gradients(tf.square(ops.RefMerge(inputs=[taken]).output), variable)
        session.run(ops.Assign(ref=variable, value=3.0))
        assert session.run(gradient) == 6


def test_checks_on_the_way_back():
    with pytest.raises(LookupError, match="not today"):
        gradients(lambda x: ops.PreventGradient(input=x, message="not today"), 1)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"in gradient\. the root"):
        gradients(lambda x: tf.sqrt(tf.debugging.check_numerics(x, "the root")), 0)


def test_a_fused_lstm_of_unknown_length():
    rng = np.random.default_rng(0)
    shapes = {
        "cs_prev": (1, 2),
        "h_prev": (1, 2),
        "w": (3, 8),
        "b": 8,
        "wci": 2,
        "wcf": 2,
        "wco": 2,
    }
    weights = {key: np.float32(rng.uniform(-1, 1, shape)) for key, shape in shapes.items()}

    def lstm(x):
        return ops.BlockLSTM(seq_len_max=np.int64(3), x=x, use_peephole=True, **weights).h

    x = rng.uniform(-1, 1, (3, 1, 1))
    traced = tf.function(lstm, input_signature=[tf.TensorSpec([None, 1, 1])])
    assert_allclose(gradients(traced, x), gradients(lstm, x), atol=1e-6)

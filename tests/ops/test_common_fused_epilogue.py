"""The fused products against the plain ones, followed by NumPy."""

import numpy as np
import pytest

import tfcore as tf

ACTIVATIONS = {
    "Identity": lambda x: x,
    "Relu": lambda x: np.maximum(x, 0),
    "Relu6": lambda x: np.clip(x, 0, 6),
    "LeakyRelu": lambda x: np.where(x > 0, x, 0.2 * x),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Tanh": np.tanh,
    "Swish": lambda x: x / (1 + np.exp(-x)),
    "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
}
SAME = {"strides": [1, 1, 1, 1], "padding": "SAME"}
PRODUCTS = [
    ("_MatMulFused", (1, 40), (40, 2), {}),
    ("_MatMulFused", (13, 300), (300, 83), {}),
    ("_MatMulFused", (20, 300), (300, 144), {}),
    ("_MatMulFused", (5, 0), (0, 7), {}),
    ("_MatMulFused", (2, 3, 20), (20, 64), {"batched": True}),
    ("_Conv2DFused", (1, 9, 9, 3), (3, 3, 3, 24), SAME),
    ("_Conv2DFused", (1, 6, 6, 300), (1, 1, 300, 64), SAME),
    ("_Conv2DFused", (2, 26, 27, 32), (3, 3, 32, 70), SAME),
    ("_DepthwiseConv2DFused", (1, 9, 11, 37), (3, 3, 37, 1), SAME),
    ("_DepthwiseConv2DFused", (1, 5, 6, 3), (2, 2, 3, 2), SAME),
]


def plain_product(op, x, weights):
    x, weights = x.astype(float), weights.astype(float)
    if op == "_MatMulFused":
        return x @ weights
    convolve = tf.raw_ops.Conv2D if op == "_Conv2DFused" else tf.raw_ops.DepthwiseConv2dNative
    return convolve(input=x, filter=weights, **SAME).numpy()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("op", "x_shape", "weights_shape", "attrs"), PRODUCTS)
def test_bias_residual_and_activation(run_op, activation, op, x_shape, weights_shape, attrs):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(x_shape, np.float32)
    weights = rng.standard_normal(weights_shape, np.float32) / 8
    product = plain_product(op, x, weights)
    bias = rng.standard_normal(product.shape[-1], np.float32)
    residual = 4 * rng.standard_normal(product.shape, np.float32)
    residual.flat[0] = np.nan
    wider = np.stack([residual[..., :1], -residual[..., :1]])
    for biases, residuals in [([], []), ([bias], []), ([], [wider]), ([bias], [residual])]:
        args = biases + residuals
        flags = {"has_bias": bool(biases), "has_residual": bool(residuals), **attrs}
        got = run_op(op, "x", x=x, weights=weights, args=args, activation=activation, **flags)
        np.testing.assert_allclose(got, ACTIVATIONS[activation](sum(args, product)), 1e-5, 5e-5)


@pytest.mark.parametrize(("activation", "ulps"), [("Tanh", 2), ("Sigmoid", 3), ("Elu", 4)])
def test_activations_keep_to_their_error_bounds(run_op, activation, ulps):
    sizes = np.geomspace(1e-30, 87, 50_000), np.linspace(0, 20, 50_000)
    x = np.concatenate([*sizes, *np.negative(sizes)]).astype(np.float32)[:, None]
    one = np.ones((1, 1), np.float32)
    got = run_op("_MatMulFused", "x", x=x, weights=one, args=[], activation=activation)
    expected = ACTIVATIONS[activation](x.astype(float))
    assert np.max(np.abs(got - expected) / np.spacing(np.abs(expected).astype(np.float32))) <= ulps


def test_a_residual_that_is_also_the_input_is_not_overwritten():
    rng = np.random.default_rng(1)
    x, weights = rng.integers(-3, 4, (2, 300, 300)).astype(np.float32)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        fed = tf.compat.v1.placeholder(tf.float32, x.shape)
        hidden = tf.matmul(fed, weights)
        got = session.run(tf.matmul(hidden, weights) + hidden, {fed: x})
    np.testing.assert_array_equal(got, x @ weights @ weights + x @ weights)


@pytest.mark.parametrize(
    ("args", "message"),
    [([], "call for 1 args"), ([np.ones(3, np.float32)], "one value for each channel")],
)
def test_a_bad_bias_is_refused(run_op, args, message):
    x = np.ones((2, 2), np.float32)
    with pytest.raises((tf.errors.InvalidArgumentError, ValueError), match=message):
        run_op("_MatMulFused", "x", x=x, weights=x, args=args, has_bias=True)

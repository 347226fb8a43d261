"""The everyday functions, against NumPy, eagerly and in a graph that knows no shapes."""

import numpy as np
import pytest

import tfcore as tf

X = np.random.default_rng(0).uniform(0.5, 2, (2, 3, 4)).astype(np.float32)
SOFTMAX = np.exp(X) / np.exp(X).sum(-1, keepdims=True)

CASES = {
    "cast": (lambda x: tf.cast(x, tf.int32), X.astype(np.int32)),
    "zeros_like": (tf.zeros_like, np.zeros_like(X)),
    "ones_like": (lambda x: tf.ones_like(x, tf.bool), np.ones(X.shape, bool)),
    "ones": (lambda x: tf.ones([tf.shape(x)[0], 1]), np.ones((2, 1), np.float32)),
    "zeros": (lambda x: tf.zeros([], tf.int8), np.int8(0)),
    "fill": (lambda x: tf.fill([2], x[0, 0, 0]), np.full(2, X[0, 0, 0])),
    "size": (lambda x: tf.stack([tf.size(x), tf.rank(x)]), np.array([24, 3], np.int32)),
    "reshape": (lambda x: tf.reshape(x, [-1, 6]), X.reshape(-1, 6)),
    "squeeze": (lambda x: tf.squeeze(tf.expand_dims(x, 1)[:1], 0), X[0][None]),
    "transpose": (tf.transpose, X.T),
    "concat": (lambda x: tf.concat([x, X], -1), np.concatenate([X, X], -1)),
    "unstack": (lambda x: tf.stack(tf.unstack(x, 3, 1), 2), X.transpose(0, 2, 1)),
    "tile": (lambda x: tf.tile(x, [1, 2, 1]), np.tile(X, [1, 2, 1])),
    "gather": (lambda x: tf.gather(x, [2, 0], axis=1), X[:, [2, 0]]),
    "where": (lambda x: tf.where(tf.greater(x, 1), x, 0), np.where(X > 1, X, np.float32(0))),
    "arithmetic": (lambda x: tf.divide(tf.subtract(tf.add(x, 1), tf.multiply(3, x)), 2), 0.5 - X),
    "unary": (lambda x: tf.math.log(tf.exp(tf.sqrt(tf.square(tf.abs(tf.negative(x)))))), X),
    "clip": (lambda x: tf.clip_by_value(x, 1, 1.5), X.clip(1, 1.5)),
    "sum": (tf.reduce_sum, X.sum()),
    "mean": (lambda x: tf.reduce_mean(x, [0, 2], keepdims=True), X.mean((0, 2), keepdims=True)),
    "max": (lambda x: tf.reduce_max(x, -1), X.max(-1)),
    "min": (lambda x: tf.reduce_min(x, []), X),
    "any": (lambda x: tf.reduce_any(x > 1.5, 0), (X > 1.5).any(0)),
    "argmax": (tf.argmax, X.argmax(0)),
    "argmin": (lambda x: tf.argmin(x, -1, tf.int32), X.argmin(-1).astype(np.int32)),
    "matmul": (lambda x: tf.matmul(x, x, transpose_b=True), X @ X.transpose(0, 2, 1)),
    "softmax": (tf.nn.softmax, SOFTMAX),
    "log_softmax": (tf.nn.log_softmax, np.log(SOFTMAX)),
    "relu": (lambda x: tf.nn.relu(x - 1), np.maximum(X - 1, 0)),
    "relu6": (lambda x: tf.nn.relu6(x * 4), np.minimum(X * 4, 6)),
    "leaky_relu": (lambda x: tf.nn.leaky_relu(-x, 0.5), -X / 2),
    "sigmoid": (tf.sigmoid, 1 / (1 + np.exp(-X))),
    "top_k": (lambda x: tf.math.top_k(x, 2).values, np.sort(X)[..., :1:-1]),
}


def in_graph(function):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        x = tf.compat.v1.placeholder(tf.float32)
        return session.run(function(x), {x: X})


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    "run", [lambda f: f(tf.constant(X)).numpy(), in_graph], ids=["eager", "graph"]
)
def test_matches_numpy(name, run):
    function, expected = CASES[name]
    result = run(function)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-6)


def test_softmax_along_another_axis():
    np.testing.assert_allclose(tf.nn.softmax(X, 0), np.exp(X) / np.exp(X).sum(0), rtol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="Axis 3"):
        tf.nn.softmax(X, 3)


@pytest.mark.parametrize("batch", [(), (2,)])
def test_complex_matmul_tells_transpose_from_adjoint(batch):
    z = np.broadcast_to(X[0] + 1j * X[1], (*batch, 3, 4))
    flipped = z.swapaxes(-1, -2)
    np.testing.assert_allclose(tf.matmul(z, z, transpose_a=True), flipped @ z, rtol=1e-5)
    np.testing.assert_allclose(tf.matmul(z, z, adjoint_b=True), z @ flipped.conj(), rtol=1e-5)


def test_v1_functions_keep_their_own_signatures():
    v1 = tf.compat.v1
    assert v1.reduce_sum(X, reduction_indices=1, keep_dims=True).shape == [2, 1, 4]
    assert v1.argmax(X, 1, "name").dtype is tf.int64
    assert v1.shape(X, "name", tf.int64).dtype is tf.int64
    assert v1.where([True, False], [[1, 2], [3, 4]], [[0, 0]] * 2).numpy().tolist() == [
        [1, 2],
        [0, 0],
    ]
    with pytest.raises(ValueError, match="not both"):
        v1.squeeze(X, [0], squeeze_dims=[0])

"""Activations and their gradients, biases, softmax and cross-entropy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

ACTIVATIONS = {
    "Relu": lambda x: np.maximum(x, 0),
    "Relu6": lambda x: np.clip(x, 0, 6),
    "LeakyRelu": lambda x: np.where(x > 0, x, float(np.float32(0.2)) * x),
    "Elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "Selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    "Softplus": lambda x: np.logaddexp(0, x),
    "Softsign": lambda x: x / (1 + np.abs(x)),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Tanh": np.tanh,
}
TOLERANCES = {"float16": 1e-3, "float32": 5e-7, "float64": 1e-14}


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("op", ACTIVATIONS)
def test_activation(op, dtype):
    x = np.append(np.linspace(-9, 9, 73), [1e-3, -1e-3, np.nan]).astype(dtype)
    got = getattr(raw_ops, op)(**{"x" if op in ("Sigmoid", "Tanh") else "features": x}).numpy()
    assert got.dtype == dtype
    with np.errstate(invalid="ignore"):
        assert_allclose(got, ACTIVATIONS[op](x.astype(np.float64)), rtol=TOLERANCES[dtype])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("op", ACTIVATIONS)
def test_gradient_matches_finite_differences(op, dtype):
    function = ACTIVATIONS[op]
    x, dy = np.arange(-8, 8, 0.37), np.linspace(-2, 2, 44)
    if op in ("Sigmoid", "Tanh"):
        arguments = {"y": function(x), "dy": dy}
    elif op in ("Elu", "Selu"):
        arguments = {"gradients": dy, "outputs": function(x)}
    else:
        arguments = {"gradients": dy, "features": x}
    got = getattr(raw_ops, f"{op}Grad")(**{k: v.astype(dtype) for k, v in arguments.items()})
    assert_allclose(got.numpy(), dy * (function(x + 1e-6) - function(x - 1e-6)) / 2e-6, atol=1e-6)


def test_gradients_do_not_broadcast():
    with pytest.raises(errors.InvalidArgumentError, match=r"\[1\].*\[2\]"):
        raw_ops.ReluGrad(gradients=np.ones(1), features=np.ones(2))


@pytest.mark.parametrize("shape", [(2, 5), (3, 4, 50), (2, 3, 40, 5), (0, 2, 3)], ids=str)
@pytest.mark.parametrize(("layout", "axis"), [("NHWC", -1), ("NCHW", 1)])
def test_bias(shape, layout, axis):
    value = np.random.default_rng(0).integers(99, size=shape).astype(np.float32)
    bias = np.arange(shape[axis], dtype=np.float32)
    channels_last = np.moveaxis(value, axis, -1)
    got = raw_ops.BiasAdd(value=value, bias=bias, data_format=layout).numpy()
    assert_array_equal(np.moveaxis(got, axis, -1), channels_last + bias, strict=True)
    got = raw_ops.BiasAddGrad(out_backprop=value, data_format=layout).numpy()
    assert_array_equal(got, channels_last.reshape(-1, len(bias)).sum(axis=0), strict=True)


@pytest.mark.parametrize(("value", "bias"), [((2,), (2,)), ((2, 3), (1,)), ((2, 3), (1, 3))])
def test_bad_bias(value, bias):
    with pytest.raises(errors.InvalidArgumentError, match=r"the (value|bias)"):
        raw_ops.BiasAdd(value=np.zeros(value), bias=np.zeros(bias))


def log_softmax(x):
    shifted = x.astype(np.float64) - x.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "shape", [(1,), (999, 2), (3, 7, 16), (50, 17), (40, 131), (2, 300_001)], ids=str
)
def test_softmax(shape, dtype):
    x = np.random.default_rng(1).uniform(1000, 1008, shape).astype(dtype)
    bound = 1e-6 if dtype == "float32" else 1e-12
    assert_allclose(raw_ops.Softmax(logits=x).numpy(), np.exp(log_softmax(x)), rtol=bound)
    assert_allclose(raw_ops.LogSoftmax(logits=x).numpy(), log_softmax(x), rtol=bound, atol=bound)


def test_masked_softmax():
    x = np.where(np.tri(40, dtype=bool), 0, -np.inf).astype(np.float32)
    x[-1, 20] = np.nan
    expected = np.tri(40) / np.arange(1, 41)[:, None]
    expected[-1] = np.nan
    assert_allclose(raw_ops.Softmax(logits=x).numpy(), expected, rtol=2e-7)


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_softmax_at_the_edges(dtype):
    x = np.array([[-np.inf, 1], [1, np.nan], [np.nan, 1], [np.inf, 1], [-np.inf, -np.inf]], dtype)
    assert_array_equal(raw_ops.Softmax(logits=x).numpy(), [[0, 1], *[[np.nan] * 2] * 4])
    assert_array_equal(raw_ops.LogSoftmax(logits=x).numpy(), [[-np.inf, 0], *[[np.nan] * 2] * 4])
    assert raw_ops.Softmax(logits=x[:, :0]).numpy().shape == (5, 0)
    with pytest.raises(errors.InvalidArgumentError, match="scalar"):
        raw_ops.Softmax(logits=x[0, 1])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(3, 1), (700, 10), (5, 5_000)], ids=str)
def test_cross_entropy(shape, dtype):
    rng = np.random.default_rng(2)
    logits, labels = rng.normal(size=shape).astype(dtype), rng.integers(shape[1], size=shape[0])
    one_hot = (labels[:, None] == np.arange(shape[1])).astype(dtype)
    for loss, backprop in (
        raw_ops.SoftmaxCrossEntropyWithLogits(features=logits, labels=one_hot),
        raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=labels),
    ):
        assert_allclose(loss.numpy(), -(one_hot * log_softmax(logits)).sum(axis=1), rtol=1e-6)
        assert_allclose(backprop.numpy(), np.exp(log_softmax(logits)) - one_hot, rtol=2e-6)


@pytest.mark.parametrize("label", [-1, 2])
def test_label_out_of_range(label):
    with pytest.raises(errors.InvalidArgumentError, match=rf"labels\[0\] is {label}"):
        raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=np.zeros((1, 2)), labels=[label])

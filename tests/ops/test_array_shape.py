import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tfcore
from tfcore import raw_ops as ops

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def check(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


def test_reading_shapes():
    check(ops.Shape(input=X), np.int32([2, 3, 4]))
    check(ops.Size(input=X, out_type=tfcore.int64), np.int64(24))
    check(ops.Rank(input=X), np.int32(3))
    assert [s.numpy().tolist() for s in ops.ShapeN(input=[X, X[0, 0, 0]])] == [[2, 3, 4], []]


def test_a_size_beyond_int32_is_refused_rather_than_wrapped():
    wide = ops.Fill(dims=np.int64([0, 2**33]), value=1.0)
    check(ops.Shape(input=wide, out_type=tfcore.int64), np.int64([0, 2**33]))
    with pytest.raises(tfcore.errors.InvalidArgumentError):
        ops.Shape(input=wide)


@pytest.mark.parametrize("shape", [[24], [-1, 4], [2, -1, 1, 3], [-1]])
def test_reshape(shape):
    check(ops.Reshape(tensor=X, shape=shape), X.reshape(shape))


def test_reshape_works_out_a_size_beside_a_zero():
    assert ops.Reshape(tensor=np.zeros((0, 3, 4)), shape=[0, -1]).shape.as_list() == [0, 12]


def test_adding_and_dropping_axes():
    check(ops.ExpandDims(input=X, axis=-2), X[:, :, None])
    check(ops.Squeeze(input=X[None, :, :1]), X[:, 0])
    check(ops.Squeeze(input=X[None, :, :1], axis=[-2]), X[None, :, 0])
    check(ops.EnsureShape(input=X, shape=[None, 3, 4]), X)


def test_bitcast_of_a_slice_that_starts_at_an_odd_byte():
    data = np.arange(17, dtype=np.uint8)
    rows = ops.Reshape(tensor=ops.Slice(input=data, begin=[1], size=[16]), shape=[2, 8])
    words = ops.Bitcast(input=rows, type=tfcore.int64)
    check(words, data[1:].copy().view(np.int64))
    check(ops.Bitcast(input=words, type=tfcore.uint8), data[1:].reshape(2, 8))


def test_broadcast_args():
    check(ops.BroadcastArgs(s0=[2, 1, 4], s1=[3, 1]), np.int32([2, 3, 4]))
    axes = ops.BroadcastGradientArgs(s0=[2, 1, 4], s1=[3, 1])
    assert [each.numpy().tolist() for each in axes] == [[1], [0, 2]]


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, ml_dtypes.bfloat16, np.complex128])
def test_constant_tensors(dtype):
    x = X.astype(dtype)
    check(ops.ZerosLike(x=x), np.zeros_like(x))
    check(ops.OnesLike(x=x), np.ones_like(x))
    check(ops.DeepCopy(x=x), x)
    check(ops.Fill(dims=[2, 5], value=x[0, 0, 1]), np.ones((2, 5), dtype))
    check(ops.Empty(shape=[3], dtype=dtype), np.zeros(3, dtype))


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("Reshape", {"tensor": X, "shape": [5, -1]}, "cannot reshape"),
        ("Reshape", {"tensor": X, "shape": [-1, -1]}, "one size may be -1"),
        ("ExpandDims", {"input": X, "axis": 4}, "dim"),
        ("Squeeze", {"input": X, "axis": [1]}, "cannot squeeze axis 1"),
        ("EnsureShape", {"input": X, "shape": [None, 4, 4]}, "does not fit"),
        ("Bitcast", {"input": X, "type": tfcore.float64}, "last dimension"),
        ("Fill", {"dims": [-2], "value": 0.0}, "dims"),
        ("Fill", {"dims": np.int64([2**40, 2**40]), "value": 0.0}, "overflow|too"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)

"""The functions that are made from the op registry."""

import inspect

import numpy as np
import pytest

import tfcore as tf
from tfcore import _core
from tfcore._raw_op import raw_op


def test_every_public_op_has_a_function():
    assert "MatMul" in dir(tf.raw_ops)
    for name in dir(tf.raw_ops):
        assert "name" in inspect.signature(getattr(tf.raw_ops, name)).parameters


def test_internal_ops_are_hidden():
    name = next(name for name in _core.op_names() if name.startswith("_"))
    assert not hasattr(tf.raw_ops, name)
    assert raw_op(name).__name__ == name


def test_signatures_use_tensorflows_keywords():
    assert str(inspect.signature(tf.raw_ops.Sum)) == "(*, input, axis, keep_dims=False, name=None)"
    assert list(inspect.signature(tf.raw_ops.Select).parameters) == ["condition", "x", "y", "name"]


def test_results_are_grouped_by_argument():
    top = tf.raw_ops.TopKV2(input=[1, 3, 2], k=1)
    assert (top.values.numpy().tolist(), top.indices.numpy().tolist()) == ([3], [1])
    parts = tf.raw_ops.Split(axis=0, value=[1, 2], num_split=2)
    assert [part.numpy().tolist() for part in parts] == [[1], [2]]
    mixed = tf.raw_ops.IdentityN(input=[1, "a"])
    assert [tensor.dtype for tensor in mixed] == [tf.int32, tf.string]
    assert tf.raw_ops.NoOp() is None


def test_tensors_then_arrays_decide_a_shared_dtype():
    assert tf.raw_ops.AddV2(x=1, y=tf.constant(2, tf.int8)).dtype is tf.int8
    assert tf.raw_ops.AddV2(x=1, y=np.float64(0.5)).numpy() == 1.5
    assert tf.raw_ops.Reshape(tensor=[7], shape=[]).shape == []


def test_a_tensor_as_an_attribute():
    assert tf.raw_ops.Const(value=np.array([1, 2]), dtype=tf.int64).numpy().tolist() == [1, 2]


def test_a_seeded_random_op_continues_its_sequence():
    draws = [tf.raw_ops.RandomUniform(shape=[4], dtype=tf.float32, seed=5, seed2=6) for _ in "ab"]
    assert draws[0].numpy().tolist() != draws[1].numpy().tolist()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tf.raw_ops.Add(1, 2), TypeError, "keyword arguments only"),
        (lambda: tf.raw_ops.Add(x=1), TypeError, "needs a value for y"),
        (lambda: tf.raw_ops.Add(x=1, y=1, z=1), TypeError, "no argument z"),
        (lambda: tf.raw_ops.Pack(values=1), TypeError, "must be a list"),
        (lambda: tf.raw_ops.Cast(x=1, DstT="x"), TypeError, "DstT"),
        (lambda: tf.raw_ops.Sum(input=[1], axis=0, keep_dims=1), TypeError, "keep_dims"),
        (lambda: tf.raw_ops.Pack(values=[1], axis=2**70), TypeError, "axis"),
        (lambda: tf.raw_ops.Sqrt(x=1), tf.errors.InvalidArgumentError, "int32"),
        (lambda: tf.raw_ops.DynamicStitch(indices=[0], data=[1, 2]), ValueError, "1 tensors"),
        (lambda: tf.raw_ops.VariableV2(shape=[], dtype=tf.int32), RuntimeError, "graph"),
        (lambda: tf.raw_ops.NoSuchOp, AttributeError, "NoSuchOp"),
    ],
)
def test_misuse(call, error, message):
    with pytest.raises(error, match=message):
        call()

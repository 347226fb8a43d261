"""Dtypes, shapes, specs and errors."""

import pickle

import ml_dtypes
import numpy as np
import pytest

import tfcore as tf


@pytest.mark.parametrize("value", ["float32", "float", 1, float, np.float32, np.dtype(">f4")])
def test_as_dtype(value):
    assert tf.as_dtype(value) is tf.float32
    assert tf.float32 == value


@pytest.mark.parametrize("value", ["f4", "x", 0, 99, int, None, np.datetime64])
def test_as_dtype_refuses(value):
    with pytest.raises(TypeError):
        tf.as_dtype(value)
    assert tf.float32 != value


def test_dtype_properties():
    assert (repr(tf.half), str(tf.half)) == ("tf.float16", "<dtype: 'float16'>")
    assert (tf.int8.min, tf.uint16.max, tf.float16.max) == (-128, 65535, 65504)
    assert tf.bfloat16.as_numpy_dtype is ml_dtypes.bfloat16
    assert tf.bfloat16.max == ml_dtypes.finfo(ml_dtypes.bfloat16).max
    assert tf.complex64.real_dtype is tf.float32
    assert (tf.complex128.size, tf.string.size, tf.string.as_numpy_dtype) == (16, 0, object)
    assert tf.uint8.is_unsigned and tf.qint8.is_quantized and not tf.qint8.is_integer
    assert tf.as_dtype(tf.qint8.as_numpy_dtype) is tf.qint8
    assert tf.as_dtype("int32_ref").base_dtype is tf.int32
    assert pickle.loads(pickle.dumps(tf.int64)) is tf.int64


def test_partial_shapes():
    shape = tf.TensorShape([2, None])
    assert (repr(shape), str(shape)) == ("TensorShape([2, None])", "(2, None)")
    assert (shape.rank, shape[0], shape[1:], shape.num_elements()) == (2, 2, [None], None)
    assert shape.merge_with([None, 3]).num_elements() == 6
    assert [1] + shape + [4] == (1, 2, None, 4)  # noqa: RUF005
    assert shape.is_compatible_with(None) and not shape.is_compatible_with([3, None])
    assert tf.TensorShape(shape.as_proto()) == pickle.loads(pickle.dumps(shape)) == shape
    with pytest.raises(ValueError, match="incompatible"):
        shape.merge_with([2])
    with pytest.raises(ValueError, match="-1"):
        tf.TensorShape([-1])
    with pytest.raises(TypeError, match="integer"):
        tf.TensorShape([1.5])


def test_unknown_rank():
    shape = tf.TensorShape(None)
    assert (str(shape), bool(shape), shape[0], shape[:2]) == ("<unknown>", False, None, [None] * 2)
    assert shape.with_rank(1) == [None]
    for call in (len, list, tf.TensorShape.as_list):
        with pytest.raises(ValueError, match="unknown rank"):
            call(shape)


def test_spec():
    spec = tf.TensorSpec([None, 2], tf.int32, "a")
    assert repr(spec) == "TensorSpec(shape=(None, 2), dtype=tf.int32, name='a')"
    assert spec.is_compatible_with(tf.constant([[1, 2]]))
    assert not spec.is_compatible_with(tf.constant([[1.0, 2.0]]))
    assert {spec: 1}[pickle.loads(pickle.dumps(spec))] == 1


def test_each_code_has_its_class():
    names = [name for name in vars(tf.errors) if name.isupper() and name[0] != "_" and name != "OK"]
    assert sorted(getattr(tf.errors, name) for name in names) == list(range(1, 17))
    for name in names:
        cls = getattr(tf.errors, name.title().replace("_", "") + "Error")
        error = pickle.loads(pickle.dumps(cls(None, None, "why")))
        assert isinstance(error, tf.errors.OpError)
        assert (type(error), error.error_code, str(error)) == (cls, getattr(tf.errors, name), "why")


def test_running_out_of_memory_is_an_error():
    with pytest.raises(tf.errors.ResourceExhaustedError):
        tf.zeros([2**30, 2**28])

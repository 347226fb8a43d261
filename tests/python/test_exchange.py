"""Sharing memory with NumPy, through DLPack and the buffer protocol."""

import gc
import threading
import weakref

import numpy as np
import pytest

import tfcore as tf

dlpack = tf.experimental.dlpack
DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES += ["float16", "float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 0, 3), (1, 2, 1, 2, 1, 2, 1)])
def test_every_route_keeps_values_and_memory(dtype, shape):
    array = np.arange(int(np.prod(shape))).astype(dtype).reshape(shape)
    tensor = dlpack.from_dlpack(array)
    assert (tensor.dtype.name, tuple(tensor.shape)) == (dtype, shape)
    again = dlpack.from_dlpack(dlpack.to_dlpack(tensor))
    for view in np.from_dlpack(tensor), np.asarray(tensor), np.asarray(again):
        np.testing.assert_array_equal(view, array, strict=True)
        assert np.shares_memory(view, array) or array.size == 0


def test_views_are_read_only_and_copies_are_not():
    tensor = tf.constant([1.0, 2.0])
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(tensor)[0] = 5
    for copy in tensor.numpy(), np.array(tensor):
        copy[0] = 5
    assert memoryview(tensor).tolist() == [1, 2]


def test_a_view_outlives_its_tensor_and_ignores_later_assignments():
    variable = tf.Variable([1.0, 2.0])
    views = np.asarray(variable.read_value()), np.from_dlpack(variable.read_value())
    variable.assign_add([10.0, 10.0])
    del variable
    assert [view.tolist() for view in views] == [[1, 2], [1, 2]]


def test_borrowed_memory_is_never_written():
    array = np.ones(4, np.float32)
    variable = tf.Variable(dlpack.from_dlpack(array))
    variable.assign_add(tf.ones([4]))
    assert (array.tolist(), variable.numpy().tolist()) == ([1] * 4, [2] * 4)


@pytest.mark.parametrize("pick", [np.s_[::2], np.s_[::-1, 1:], np.s_[:, 2], np.s_[:, None, ::-2]])
def test_strided_arrays_are_copied(pick):
    array = np.arange(20.0).reshape(4, 5)
    for view in array[pick], array.T[pick]:
        np.testing.assert_array_equal(dlpack.from_dlpack(view).numpy(), view)


def test_the_producer_is_released_with_the_last_tensor():
    array = np.ones(3)
    alive = weakref.ref(array)
    tensor = tf.reshape(dlpack.from_dlpack(array), [1, 3])
    del array
    assert alive() is not None
    del tensor
    assert alive() is None


def test_the_producer_is_released_when_an_op_on_another_thread_drops_it():
    array = np.ones(3, np.float32)
    alive = weakref.ref(array)
    variable = tf.Variable(tf.zeros([3]))
    variable.assign(dlpack.from_dlpack(array))
    del array
    thread = threading.Thread(target=variable.assign, args=([2.0, 2.0, 2.0],))
    thread.start()
    thread.join()
    gc.collect()
    assert alive() is None


def test_an_unused_capsule_releases_its_tensor():
    array = np.ones(3)
    alive = weakref.ref(array)
    capsule = dlpack.to_dlpack(dlpack.from_dlpack(array))
    del array
    assert alive() is not None
    del capsule
    assert alive() is None


def test_bfloat16_crosses_dlpack_and_reaches_numpy_as_a_copy():
    tensor = tf.constant([1.5, -2.0], tf.bfloat16)
    assert dlpack.from_dlpack(tensor).dtype == tf.bfloat16
    assert np.asarray(tensor).astype(float).tolist() == [1.5, -2.0]


def test_a_copy_can_be_asked_for():
    tensor = tf.constant([1, 2])
    copy = dlpack.from_dlpack(tensor.__dlpack__(max_version=(1, 0), copy=True))
    assert copy.numpy().tolist() == [1, 2]
    assert not np.shares_memory(np.asarray(copy), np.asarray(tensor))


def test_refusals():
    capsule = dlpack.to_dlpack(tf.constant(1))
    dlpack.from_dlpack(capsule)
    for call, match in [
        (lambda: dlpack.from_dlpack(capsule), "consumed"),
        (lambda: dlpack.from_dlpack([1, 2]), "got a list"),
        (lambda: dlpack.to_dlpack(tf.constant("text")), "dtype string"),
        (lambda: dlpack.to_dlpack([1]), "not a list"),
    ]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=match):
            call()
    with pytest.raises(BufferError, match="host memory"):
        tf.constant(1).__dlpack__(dl_device=(2, 0))
    with pytest.raises(BufferError, match="dtype string"):
        memoryview(tf.constant("text"))

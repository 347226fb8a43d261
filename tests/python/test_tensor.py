"""Eager tensors: operators, indexing and Python's protocols."""

import copy
import operator
import pickle
import sys
import threading
import weakref

import numpy as np
import pytest

import tfcore as tf

BINARY = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
    "ne",
]


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_binary_operators_match_numpy(name, dtype):
    apply = getattr(operator, name)
    x, y = np.array([[1, 2, 3], [7, 5, 4]], dtype), np.array([3, 2, 1], dtype)
    a, b = tf.constant(x), tf.constant(y)
    for result, expected in [
        (apply(a, b), apply(x, y)),
        (apply(a, 2), apply(x, 2)),
        (apply(2, b), apply(2, y)),
        (apply(a, y), apply(x, y)),
        (apply(x, b), apply(x, y)),
        (apply(a, y.tolist()), apply(x, y)),
        (apply(a, tf.Variable(y)), apply(x, y)),
    ]:
        assert isinstance(result, tf.Tensor)
        assert result.numpy().dtype == expected.dtype
        np.testing.assert_allclose(result.numpy(), expected, rtol=1e-6)


def test_other_operators():
    x = np.array([[1.0, -2.0], [3.0, 4.0]], np.float32)
    a = tf.constant(x)
    np.testing.assert_array_equal(-a, -x)
    np.testing.assert_array_equal(abs(a), abs(x))
    np.testing.assert_array_equal(a @ a, x @ x)
    np.testing.assert_array_equal(a[None] @ a, x[None] @ x)
    np.testing.assert_array_equal(~(a > 0) | (a > 3) & (a < 9) ^ False, [[0, 1], [0, 1]])
    assert int(~tf.constant(5) & 12 | 1 ^ tf.constant(2)) == ~5 & 12 | 1 ^ 2
    assert float(abs(tf.constant(3 + 4j))) == 5
    assert (tf.constant("a") + "b").numpy() == b"ab"
    assert (tf.constant(1, tf.uint8) / 2).dtype is tf.float32
    assert (tf.constant(1, tf.int64) + 2**40).numpy() == 2**40 + 1


def test_operands_are_never_overwritten():
    a = tf.constant(np.ones(4096, np.float32))
    assert (a + a + 1)[0] == 3
    assert a.numpy().sum() == 4096


def test_mismatched_operands():
    one = tf.constant(1)
    for other in (tf.constant(1.0), 1.5, tf.constant([1, 2]) * 1 > 0):
        with pytest.raises(tf.errors.InvalidArgumentError, match="int32"):
            one + other
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[2\].*\[3\]"):
        tf.zeros(2) + tf.zeros(3)
    with pytest.raises(TypeError, match="dtypes"):
        one / tf.constant(1.0)
    assert operator.eq(one, None) is False
    assert not tf.constant([1, 2]) == tf.constant([1, 2, 3])  # noqa: SIM201


@pytest.mark.parametrize(
    "key",
    [
        1,
        -1,
        np.int64(1),
        (),
        np.s_[1:],
        np.s_[::-1],
        np.s_[..., 2],
        np.s_[None, 1, ..., None],
        np.s_[1, -2:0:-1, ::2],
        np.s_[5:],
        np.s_[: 2**70],
    ],
    ids=repr,
)
def test_indexing_matches_numpy(key):
    x = np.arange(24).reshape(2, 3, 4)
    np.testing.assert_array_equal(tf.constant(x)[key].numpy(), x[key], strict=True)


def test_indexing_with_tensors_and_masks():
    x = np.arange(12).reshape(3, 4)
    a = tf.constant(x)
    np.testing.assert_array_equal(a[tf.constant(1), tf.constant(2, tf.int64) :], x[1, 2:])
    np.testing.assert_array_equal(a[a > 8], x[x > 8])
    np.testing.assert_array_equal(a[np.array([True, False, True])], x[::2])
    with pytest.raises(tf.errors.InvalidArgumentError):
        a[3]
    for bad in (1.0, "a", tf.constant([0, 1]), np.array([0, 1])):
        with pytest.raises(TypeError, match="An index must be"):
            a[bad]


def test_printed_forms_are_tensorflows():
    matrix = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    assert str(matrix) == "tf.Tensor(\n[[1. 2.]\n [3. 4.]], shape=(2, 2), dtype=float32)"
    assert (
        repr(matrix[0])
        == "<tf.Tensor: shape=(2,), dtype=float32, numpy=array([1., 2.], dtype=float32)>"
    )
    assert repr(tf.constant(1.5)) == "<tf.Tensor: shape=(), dtype=float32, numpy=1.5>"
    assert str(tf.constant("a")) == "tf.Tensor(b'a', shape=(), dtype=string)"
    assert f"{tf.constant(1.5):.2f} {tf.constant([1, 2])}" == "1.50 [1 2]"
    assert "dtype=resource" in repr(tf.Variable(1).handle)


def test_python_protocols():
    vector, scalar = tf.constant([4, 5]), tf.constant(1)
    assert (len(vector), vector.ndim, [int(item) for item in vector]) == (2, 1, [4, 5])
    assert (bool(scalar), float(scalar), complex(scalar), "ab"[scalar]) == (True, 1.0, 1, "b")
    assert np.asarray(vector, np.float64).dtype == np.float64
    assert weakref.ref(vector)() is vector
    for call in (
        lambda: len(scalar),
        lambda: iter(scalar),
        lambda: int(vector),
        lambda: hash(scalar),
        lambda: operator.index(tf.constant(1.0)),
        type(scalar),
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="ambiguous"):
        bool(vector)
    with pytest.raises(tf.errors.InvalidArgumentError, match="resource"):
        tf.Variable(1).handle.numpy()


@pytest.mark.parametrize("dtype", [tf.float32, tf.bfloat16, tf.qint8, tf.string])
def test_pickle_and_copy(dtype):
    tensor = tf.constant([b"a\0", b""] if dtype is tf.string else [1, 2], dtype)
    for clone in (pickle.loads(pickle.dumps(tensor)), copy.deepcopy(tensor)):
        assert clone.dtype is dtype
        assert clone.numpy().tolist() == tensor.numpy().tolist()


def test_operators_leak_no_references():
    a, operand = tf.constant([1.0]), [2.0]
    counted = (a, operand, type(a))
    before = list(map(sys.getrefcount, counted))
    for _ in range(100):
        (-(a + a) * 2.0 + operand).numpy()
    assert list(map(sys.getrefcount, counted)) == before


def test_threads_compute_eagerly_while_another_builds_a_graph():
    x = tf.constant(np.arange(5000.0))
    sums = []
    threads = [
        threading.Thread(target=lambda: sums.append((x + x).numpy().sum())) for _ in range(4)
    ]
    with tf.Graph().as_default():
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert (x + x).op.type == "AddV2"
    assert sums == [4999 * 5000] * 4

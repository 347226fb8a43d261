"""Python and NumPy values to tensors, and back."""

import array

import ml_dtypes
import numpy as np
import pytest

import tfcore as tf

NUMPY_DTYPES = [
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64", "complex64", "complex128",
    ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.int4,
]  # fmt: skip


@pytest.mark.parametrize(
    ("value", "dtype", "shape"),
    [
        (1.5, tf.float32, []),
        (3, tf.int32, []),
        (2**40, tf.int64, []),
        ([-(2**31), 2**31 - 1], tf.int32, [2]),
        ([0, 2**31], tf.int64, [2]),
        (True, tf.bool, []),
        (1j, tf.complex128, []),
        ([1, 2.5], tf.float32, [2]),
        ([1, True], tf.int32, [2]),
        ([], tf.float32, [0]),
        ([[], []], tf.float32, [2, 0]),
        (range(3), tf.int32, [3]),
        (array.array("i", [1, 2]), tf.int32, [2]),
        ([np.float64(1), 2.0], tf.float64, [2]),
        ([np.int64(1)], tf.int32, [1]),
        ([np.zeros(3), np.ones(3)], tf.float64, [2, 3]),
        ([np.array(1.0, np.float16)], tf.float16, [1]),
        (np.uint8(7), tf.uint8, []),
        ([["a", b"b"]], tf.string, [1, 2]),
    ],
)
def test_dtype_and_shape_follow_tensorflow(value, dtype, shape):
    tensor = tf.constant(value)
    assert (tensor.dtype, tensor.shape) == (dtype, shape)
    if dtype is not tf.string:
        np.testing.assert_array_equal(tensor.numpy(), value)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_arrays_round_trip(dtype, shape):
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    tensor = tf.constant(values)
    assert tensor.dtype.name == values.dtype.name
    assert tensor.numpy().dtype == values.dtype
    assert np.asarray(tensor).shape == shape
    assert tensor.numpy().tobytes() == values.tobytes()


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a.T,
        lambda a: a[::-1, ::2],
        lambda a: a.astype(">f4"),
        lambda a: np.broadcast_to(a[0], (5, 4)),
        lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1),
    ],
)
def test_memory_layout_does_not_matter(view):
    values = view(np.arange(12, dtype=np.float32).reshape(3, 4))
    tensor = tf.constant(values)
    assert tensor.dtype is tf.float32
    assert tensor.numpy().tolist() == values.tolist()


def test_a_tensor_shares_no_memory_with_arrays():
    source = np.ones(100_000)
    tensor = tf.constant(source)
    source[0] = tensor.numpy()[1] = 5
    assert tensor.numpy().sum() == 100_000


@pytest.mark.parametrize(
    "value",
    [["é", ""], np.array(["é", ""]), np.array([b"\xc3\xa9", b""]), np.array(["é", b""], "O")],
)
def test_strings_become_utf8(value):
    result = tf.constant(value).numpy()
    assert result.dtype == object
    assert result.tolist() == [b"\xc3\xa9", b""]


def test_bytes_keep_their_nuls():
    assert tf.constant(b"\0a\0").numpy() == b"\0a\0"


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        (1, tf.float64, 1.0),
        (True, tf.int32, 1),
        (2**64 - 1, tf.uint64, 2**64 - 1),
        (2**53 + 1, tf.int64, 2**53 + 1),
        (300, tf.uint8, 44),
        (0.1, tf.float64, 0.1),
        (np.array(1.75), tf.int32, 1),
        (-3, tf.qint8, -3),
        (1.5, "bfloat16", 1.5),
    ],
)
def test_a_given_dtype(value, dtype, expected):
    tensor = tf.constant(value, dtype)
    assert tensor.dtype == dtype
    assert tensor.numpy().item() == expected


@pytest.mark.parametrize(
    ("value", "dtype", "error", "message"),
    [
        ([[1], [2, 3]], None, ValueError, "non-rectangular"),
        ([1, [2]], None, ValueError, "non-rectangular"),
        ([1, "a"], None, ValueError, "mixed types"),
        ([True, 1], None, ValueError, "mixed types"),
        (None, None, ValueError, "NoneType"),
        ({1: 2}, None, ValueError, "dict"),
        (2**63, None, ValueError, "64 bits"),
        (1e40, None, ValueError, "too large for float32"),
        (np.array([1, 2], object), None, ValueError, "int"),
        (np.array(["2020-01-01"], "datetime64[D]"), None, ValueError, "datetime64"),
        (1.0, tf.int32, TypeError, "int32"),
        (1, tf.bool, TypeError, "bool"),
        ("a", tf.float32, TypeError, "float32"),
        (1, tf.string, TypeError, "string"),
    ],
)
def test_refusals(value, dtype, error, message):
    with pytest.raises(error, match=message):
        tf.constant(value, dtype)


def test_a_list_that_contains_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="dimensions"):
        tf.constant(endless)


def test_constant_with_a_shape():
    assert tf.constant([1, 2, 3, 4], shape=[2, 2]).numpy().tolist() == [[1, 2], [3, 4]]
    assert tf.constant("a", shape=[2]).numpy().tolist() == [b"a", b"a"]
    with pytest.raises(TypeError, match="2 elements"):
        tf.constant([1, 2], shape=[3])


def test_convert_to_tensor_packs_tensors_but_never_casts_them():
    packed = tf.convert_to_tensor([[1, tf.constant(2, tf.int8)], [3, 4]])
    assert packed.dtype is tf.int8
    assert packed.numpy().tolist() == [[1, 2], [3, 4]]
    assert tf.convert_to_tensor(packed) is packed
    with pytest.raises(ValueError, match="float32, not int8"):
        tf.convert_to_tensor(packed, tf.float32)


def test_a_hint_applies_only_if_the_value_fits():
    assert tf.convert_to_tensor(1, dtype_hint=tf.float64).dtype is tf.float64
    assert tf.convert_to_tensor(1.5, dtype_hint=tf.int32).dtype is tf.float32

"""Raw bytes, CSV records and serialized tensors."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "i8", "c8"])
def test_decode_raw(dtype, order):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    data = np.array([row.astype(order + dtype).tobytes() for row in x], object)
    decoded = ops.DecodeRaw(bytes=data, out_type=x.dtype, little_endian=order == "<")
    np.testing.assert_array_equal(decoded.numpy(), x, strict=True)


def test_decode_raw_checks_sizes():
    with pytest.raises(tf.errors.InvalidArgumentError, match="one size"):
        ops.DecodeRaw(bytes=["ab", "abcd"], out_type=tf.int16)
    with pytest.raises(tf.errors.InvalidArgumentError, match="whole number"):
        ops.DecodeRaw(bytes="abc", out_type=tf.int16)


def test_decode_padded_raw():
    decoded = ops.DecodePaddedRaw(input_bytes=["\1", "\1\2\3"], fixed_length=2, out_type=tf.uint8)
    assert decoded.numpy().tolist() == [[1, 0], [1, 2]]


def decode_csv(records, defaults, **options):
    defaults = [tf.constant(default) for default in defaults]
    columns = ops.DecodeCSV(records=records, record_defaults=defaults, **options)
    return [column.numpy().tolist() for column in columns]


def test_decode_csv():
    records = ['1,"a,""b""",2.5', "NA, c,", '"3",,-1']
    expected = [[1, 0, 3], [b'a,"b"', b" c", b"?"], [2.5, 9, -1]]
    assert decode_csv(records, [0, "?", 9.0], na_value="NA") == expected
    options = {"field_delim": ";", "use_quote_delim": False, "select_cols": [0, 2]}
    assert decode_csv(['"a;b;4;c'], ["", 0], **options) == [[b'"a'], [4]]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("1", "has 1 fields, not 2"),
        ("1,x", "field 1 of record 0 is not a valid int32"),
        ("1,", "no default"),
        ('1,"2', "unclosed quote"),
        ('1,2"', "unquoted field"),
    ],
)
def test_bad_csv(record, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        decode_csv([record], [0, np.zeros(0, np.int32)])


@pytest.mark.parametrize("x", [np.eye(2), np.zeros((0, 3), np.int8), np.array([b"a", b""], object)])
def test_tensors_survive_serialization(x):
    serialized = ops.SerializeTensor(tensor=x)
    parsed = ops.ParseTensor(serialized=serialized, out_type=tf.constant(x).dtype)
    np.testing.assert_array_equal(parsed.numpy(), x, strict=True)
    for data in (serialized, b"\xff"):
        with pytest.raises(tf.errors.InvalidArgumentError):
            ops.ParseTensor(serialized=data, out_type=tf.bool)

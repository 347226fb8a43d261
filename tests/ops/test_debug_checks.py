"""Assertions, printing and summaries."""

import struct
import time

import numpy as np
import pytest

import tfcore as tf
from tests.ops.examples import field

ops = tf.raw_ops


def test_assert_shows_its_data():
    data = [tf.constant("too big:"), tf.constant([1, 2, 3])]
    ops.Assert(condition=True, data=data)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[too big:\] \[1 2\.\.\.\]"):
        ops.Assert(condition=False, data=data, summarize=2)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_check_numerics(dtype):
    finite = np.array([0, np.finfo(dtype).max], dtype)
    np.testing.assert_array_equal(ops.CheckNumerics(tensor=finite, message="").numpy(), finite)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"loss: .* -Inf NaN"):
        ops.CheckNumericsV2(tensor=np.array([np.nan, 1, -np.inf], dtype), message="loss")


def test_print_stops_after_first_n(capfd):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = ops.Print(input=5, data=[tf.constant([1, 2])], message="x: ", first_n=2)
        assert [session.run(x) for _ in range(3)] == [5, 5, 5]
    assert capfd.readouterr().err == "x: [1 2]\n" * 2


def test_print_v2(capfd, tmp_path):
    for stream in ("stdout", "stderr", *[f"file://{tmp_path}/log"] * 2):
        ops.PrintV2(input=stream[:6], output_stream=stream, end="!")
    assert tuple(capfd.readouterr()) == ("stdout!", "stderr!")
    assert (tmp_path / "log").read_text() == "file:/!file:/!"
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        ops.PrintV2(input="", output_stream=f"file://{tmp_path}/absent/log")


def test_timestamp():
    assert ops.Timestamp().numpy() == pytest.approx(time.time(), abs=60)


def test_scalar_summaries_merge():
    a, b = (ops.ScalarSummary(tags=tag, values=2) for tag in "ab")
    values = [field(1, field(1, tag) + b"\x15" + struct.pack("<f", 2)) for tag in (b"a", b"b")]
    assert ops.MergeSummary(inputs=[a, b]).numpy() == b"".join(values)
    with pytest.raises(tf.errors.InvalidArgumentError, match="'a' is used twice"):
        ops.MergeSummary(inputs=[a, b, a])


def test_histogram_summary():
    largest = np.finfo(np.float64).max
    count = b"\x19" + struct.pack("<d", 2)
    limits, buckets = struct.pack("<3d", 0, 1e-12, largest), struct.pack("<3d", 0, 2, 0)
    expected = field(1, field(1, b"h") + field(5, count + field(6, limits) + field(7, buckets)))
    assert ops.HistogramSummary(tag="h", values=[0.0, 0.0]).numpy() == expected
    with pytest.raises(tf.errors.InvalidArgumentError, match="'h' is given"):
        ops.HistogramSummary(tag="h", values=[np.nan])

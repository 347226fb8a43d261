"""Cases for csrc/ops/debug."""

import tempfile
import time
from pathlib import Path

import numpy as np

from tests.compat import attempt, scenario
from tests.compat.cases.string import exact, text, texts


@exact("Assert")
def assertion(g):
    return {
        "condition": np.array(g.bool()),
        "data": [g.array(g.shape())],
        "summarize": g.int(-1, 3),
    }


@exact("CheckNumerics", "CheckNumericsV2")
def check_numerics(g):
    x = g.array(g.shape(), g.dtype())
    return {"tensor": g.with_specials(x) if g.bool() else x, "message": "checked"}


@exact("Print", fixed=["first_n"])
def print_nothing(g):
    return {"input": g.array(g.shape(), g.dtype()), "data": [g.array(g.shape())], "first_n": 0}


@scenario("PrintV2")
def print_to_file(tf, g):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.txt")
        for end in ("\n", "", "!"):
            tf.raw_ops.PrintV2(input=texts(g, []), output_stream=f"file://{path}", end=end)
        return [
            path.read_bytes(),
            attempt(tf, lambda: tf.raw_ops.PrintV2(input="a", output_stream="printer")),
            attempt(tf, lambda: tf.raw_ops.PrintV2(input=["a", "b"])),
        ]


@scenario("Timestamp", rounds=1)
def timestamp(tf, g):
    now = tf.raw_ops.Timestamp()
    return [now.dtype.name, now.shape.as_list(), abs(now.numpy() - time.time()) < 60]


@exact("ScalarSummary")
def scalar_summary(g):
    values = g.array(g.shape(0, 2), g.dtype())
    return {"tags": texts(g, values.shape), "values": values}


@exact("HistogramSummary")
def histogram_summary(g):
    return {"tag": text("weights"), "values": g.with_specials(g.array(g.shape(), g.dtype()), 0.01)}


@scenario("MergeSummary")
def merge_summary(tf, g):
    a, b = (tf.raw_ops.ScalarSummary(tags=[t, ""], values=g.array([2])) for t in "ab")
    histogram = tf.raw_ops.HistogramSummary(tag="c", values=g.array([9]))
    return [
        attempt(tf, lambda inputs=inputs: tf.raw_ops.MergeSummary(inputs=inputs))
        for inputs in ([a, histogram, b], [a, a], [tf.constant(b"\xff")], [tf.constant(b"")])
    ]

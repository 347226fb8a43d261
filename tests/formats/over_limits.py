"""Inputs that are past a limit. test_limits.py runs this file, under caps on memory and time.

It prints the class and the message of each case's error, as JSON.
"""

import json
import os
import resource
import struct
import sys
import time
from pathlib import Path

import numpy as np

import tfcore as tf
from tfcore._model_file import read_graph

MEMORY_HEADROOM = 1 << 29
CPU_SECONDS = 60
CASES = []
case = CASES.append
ops = tf.raw_ops
FLOAT = {"type": 1}


def run_graph(nodes, functions=()):
    graph_def = tf.compat.v1.GraphDef(node=nodes, library={"function": functions})
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        session.run(nodes[-1]["name"])


def constant(*dims):
    shape = {"dim": [{"size": size} for size in dims]}
    tensor = {"dtype": 1, "tensor_shape": shape, "float_val": [1]}
    return {"name": "x", "op": "Const", "attr": {"dtype": FLOAT, "value": {"tensor": tensor}}}


def function(name, *callees):
    """Passes a number through each of the callees in turn."""
    values = ["x", *(f"n{i}:y:0" for i in range(len(callees)))]
    arguments = {"input_arg": [{"name": "x", **FLOAT}], "output_arg": [{"name": "y", **FLOAT}]}
    return {
        "signature": {"name": name, **arguments},
        "node_def": [
            {"name": f"n{i}", "op": f, "input": [values[i]]} for i, f in enumerate(callees)
        ],
        "ret": {"y": values[-1]},
    }


def run_calls(depth, calls_each):
    functions = [function(f"f{i}", *[f"f{i + 1}"] * calls_each) for i in range(depth)]
    call = {"name": "y", "op": "f0", "input": ["x"]}
    run_graph([constant(), call], [*functions, function(f"f{depth}")])


def write_model(file, contents, size=None):
    Path(file).write_bytes(contents)
    os.truncate(file, size or len(contents))
    return file


@case
def deep_calls():
    run_calls(5000, 1)


@case
def calls_that_double():
    run_calls(60, 2)


@case
def recursive_dataset():
    @tf.function
    def outer():
        numbers = tf.data.Dataset.range(1).flat_map(
            lambda _: tf.data.Dataset.range(1).flat_map(tf.data.Dataset.range)
        )
        return numbers.prefetch(1).reduce(np.int64(0), tf.add)

    with tf.Graph().as_default() as graph:
        name = outer().op.name
    graph_def = graph.as_graph_def()
    for body in graph_def.library.function:
        for node in body.node_def:
            if node.op == "FlatMapDataset" and body.signature.input_arg:
                node.attr["f"].func.name = body.signature.name
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        session.run(name)


@case
def long_dataset():
    element = {"output_types": [tf.int64], "output_shapes": [[]]}
    zero = tf.constant(0, tf.int64)
    dataset = ops.RangeDataset(start=zero, stop=1, step=1, **element)
    for _ in range(100_000):
        dataset = ops.SkipDataset(input_dataset=dataset, count=zero, **element)


@case
def nested_optionals():
    """Freeing them must not overflow the stack either."""
    wrap = lambda i, inner: (i + 1, ops.OptionalFromValue(components=[inner]))  # noqa: E731
    nest = tf.function(
        lambda: tf.while_loop(lambda i, _: i < 300_000, wrap, (0, ops.OptionalNone()))
    )
    ops.ZerosLike(x=nest()[1])


@case
def many_outputs():
    attrs = {"T": FLOAT, "num": {"i": 1_000_000}}
    nodes = [{"name": f"n{i}", "op": "Unpack", "input": ["x"], "attr": attrs} for i in range(2000)]
    run_graph([constant(1), *nodes])


@case
def huge_constant():
    run_graph([constant(1 << 40), {"name": "y", "op": "Neg", "input": ["x"], "attr": {"T": FLOAT}}])


@case
def overflowing_shape():
    tf.fill([1 << 40, 1 << 40], 1.0)


@case
def high_rank():
    tf.reshape(1.0, [1] * 255)


@case
def huge_file():
    read_graph(write_model("graph.pb", b"\x0a\x00", 3 << 30))


@case
def huge_text_file():
    read_graph(write_model("graph.pbtxt", b"node {}\n" * 1000, 1 << 40))


@case
def deep_text():
    read_graph(write_model("graph.pbtxt", b"node { experimental_type { " + b"args { " * 100_000))


@case
def huge_record():
    with tf.io.TFRecordWriter("records") as writer:
        writer.write(struct.pack("<Q", 1 << 50))
    # That record's contents and checksum make the header of another.
    write_model("records", Path("records").read_bytes()[12:], 1 << 40)
    next(iter(tf.data.TFRecordDataset("records")))


@case
def memory_of_an_op():
    tf.zeros([1 << 30, 1 << 10])


@case
def memory_of_a_function():
    tf.function(lambda x: tf.tile(x, [1 << 20, 1 << 20]))(tf.ones([1, 1]))


@case
def memory_of_a_list():
    ops.TensorListReserve(element_shape=[1], num_elements=(1 << 31) - 1, element_dtype=tf.float32)


def cap_resources():
    tf.constant(0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS * (1 + 9 * IS_SANITIZED),) * 2)
    if not IS_SANITIZED:  # A sanitizer needs terabytes of addresses, and has its own cap.
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY_HEADROOM,) * 2)


if __name__ == "__main__":
    IS_SANITIZED = "san.so" in os.environ.get("LD_PRELOAD", "")
    cap_resources()
    outcomes = {}
    for each in CASES:
        if each.__name__ == "memory_of_a_list" and IS_SANITIZED:
            continue
        start = time.process_time()
        try:
            each()
        except Exception as error:
            outcomes[each.__name__] = f"{type(error).__name__}: {error}"
        print(each.__name__, f"{time.process_time() - start:.2f} s", file=sys.stderr)
    assert tf.add(1, 2).numpy() == 3
    print(json.dumps(outcomes))

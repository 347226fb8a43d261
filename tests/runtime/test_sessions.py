import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
v1 = tf.compat.v1


def graph_with_unknown_ops():
    graph_def = v1.GraphDef()
    graph_def.node.add(name="words", op="SentencepieceTokenizeOp")
    graph_def.node.add(name="mystery", op="NoSuchOp", input=["words"])
    graph_def.node.add(name="y", op="Neg", input=["mystery:1"]).attr["T"].type = 3
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return graph


def test_missing_ops_are_listed_together_with_their_package():
    with pytest.raises(tf.errors.NotFoundError) as caught:
        v1.Session(graph=graph_with_unknown_ops()).run("y:0")
    for part in ("NoSuchOp", "SentencepieceTokenizeOp", "tensorflow-text"):
        assert part in caught.value.message


def test_feeding_past_a_missing_op_works():
    assert v1.Session(graph=graph_with_unknown_ops()).run("y:0", {"mystery:1": 4}) == -4


def test_buffer_reuse_leaves_feeds_constants_and_variables_alone(optimization):
    fed = np.arange(4096, dtype=np.float32)
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32)
        variable = tf.Variable(fed)
        session.run(variable.initializer)
        doubled = x + x
        results = [-x, -doubled, doubled, x * tf.constant(fed), -variable]
        for _ in range(2):
            values = session.run(results, {x: fed})
            np.testing.assert_array_equal(values, [-fed, -2 * fed, 2 * fed, fed * fed, -fed])
    np.testing.assert_array_equal(fed, np.arange(4096))


def test_a_read_keeps_its_value_when_the_variable_changes_afterwards(optimization):
    with tf.Graph().as_default(), v1.Session() as session:
        handle = ops.VarHandleOp(dtype=tf.int32, shape=[], shared_name="v")
        session.run(ops.AssignVariableOp(resource=handle, value=1))
        before = ops.ReadVariableOp(resource=handle, dtype=tf.int32)
        with tf.control_dependencies([before]):
            bump = ops.AssignAddVariableOp(resource=handle, value=1)
        with tf.control_dependencies([bump]):
            after = ops.ReadVariableOp(resource=handle, dtype=tf.int32)
        assert [session.run([before, after]) for _ in range(2)] == [[1, 2], [2, 3]]


def test_a_very_deep_graph_needs_no_deep_stack():
    graph_def = v1.GraphDef()
    depth = 50_000
    for i in range(depth, 0, -1):
        graph_def.node.add(name=f"n{i}", op="Neg", input=[f"n{i - 1}"]).attr["T"].type = 1
    graph_def.node.add(name="n0", op="Placeholder").attr["dtype"].type = 1
    with tf.Graph().as_default(), v1.Session() as session:
        (last,) = tf.import_graph_def(graph_def, return_elements=[f"n{depth}:0"], name="")
        assert last.shape.rank is None
        assert session.run(last, {"n0:0": 3.0}) == 3


def test_many_threads_share_a_session():
    weights = np.random.default_rng(0).standard_normal((96, 96), dtype=np.float32)
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32)
        y = ops.Relu(features=ops.MatMul(a=x, b=weights))
        session = v1.Session()

    def work(seed):
        for batch in np.random.default_rng(seed).standard_normal((20, 64, 96), dtype=np.float32):
            expected = np.maximum(batch.astype(np.float64) @ weights, 0)
            np.testing.assert_allclose(session.run(y, {x: batch}), expected, atol=1e-4)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_compute():
    program = """
import os, numpy as np, tfcore as tf
x = tf.constant(np.ones((256, 256), np.float32))
tf.matmul(x, x)
if os.fork() == 0:
    os._exit(int(tf.matmul(x, x).numpy()[3, 4]) - 200)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    environment = {**os.environ, "TFCORE_NUM_THREADS": "3"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, timeout=60)
    assert output.strip() == b"56"

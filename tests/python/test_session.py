"""Running graphs."""

import signal
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore.compat.v1 as tf


@pytest.fixture
def session():
    with tf.Session(graph=tf.Graph(), config=tf.ConfigProto(allow_soft_placement=True)) as session:
        tf.add(tf.placeholder(tf.float32, [None, 2], "x"), 1, name="y")
        yield session


def test_the_result_has_the_structure_of_the_fetches(session):
    pair = namedtuple("Pair", "first second")
    text, y = tf.constant("a"), session.graph.get_tensor_by_name("y:0")
    result = session.run(
        {"a": [y, "y:0"], "b": pair(text, y.op), "c": ("y", [])}, {"x:0": [[1, 2]]}
    )
    assert [value.tolist() for value in result["a"]] == [[[2, 3]]] * 2
    assert result["a"][0].dtype == np.float32
    assert (result["b"].first, result["b"].second, result["c"]) == (b"a", None, (None, []))


def test_any_tensor_may_be_fed(session):
    y = session.graph.get_tensor_by_name("y:0")
    assert (y * 2).eval({y: np.ones((1, 2))}).tolist() == [[2, 2]]
    name, default = tf.placeholder(tf.string), tf.placeholder_with_default(7, [])
    assert session.run([name, default], {name: "é"}) == ["é".encode(), 7]
    assert session.run([name, default], {(name, default): (b"\0", 8)}) == [b"\0", 8]


@pytest.mark.parametrize(
    ("fetch", "feeds", "error", "message"),
    [
        ("y:0", {}, tf.errors.InvalidArgumentError, "'x'"),
        ("y:0", {"x:0": [1, 2]}, ValueError, r"shape \(2,\).*\(None, 2\)"),
        ("y:0", {"x:0": [["a", "b"]]}, ValueError, "x:0"),
        ("y:0", {"x:0": [[1, 2], [3]]}, ValueError, "x:0"),
        ("y:0", {"x": [[1, 2]]}, TypeError, "'x'"),
        ("y:0", {"z:0": 1}, TypeError, "z:0"),
        ("y:0", {"x:0": tf.constant([[1.0, 2.0]])}, TypeError, "NumPy or Python"),
        ("z:0", {}, ValueError, "z:0"),
        ("y:3", {}, ValueError, "y:3"),
        (None, {}, TypeError, "None"),
    ],
)
def test_bad_runs(session, fetch, feeds, error, message):
    with pytest.raises(error, match=message):
        session.run(fetch, feeds)


def test_closed_and_empty_sessions(session):
    session.run("y:0", {"x:0": [[1, 2]]})
    session.close()
    with pytest.raises(RuntimeError, match="closed"):
        session.run("y:0", {"x:0": [[1, 2]]})
    with pytest.raises(RuntimeError, match="empty"):
        tf.Session(graph=tf.Graph()).run("y:0")


def test_each_session_has_its_own_variables(session):
    counter = tf.Variable(10, name="counter")
    increment = counter.assign_add(1)
    with pytest.raises(tf.errors.FailedPreconditionError, match="counter"):
        session.run(counter)
    other = tf.Session()
    for each in (session, other):
        each.run(tf.global_variables_initializer())
    assert [session.run(increment), increment.eval(), counter.eval()] == [11, 12, 12]
    assert other.run(counter) == 10
    assert tf.trainable_variables() == [counter]


def test_threads_run_while_the_graph_grows(session):
    y = session.graph.get_tensor_by_name("y:0")

    def work(factor):
        return session.run(y * factor, {"x:0": [[0, 0]]})[0, 0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == list(range(40))


ENDLESS_LOOP = """
import os, signal, threading
from google.protobuf import text_format
import tfcore.compat.v1 as tf

TYPE = "attr { key: 'T' value { type: DT_BOOL } }"
loop = text_format.Parse(f'''
    node {{ name: "go" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_BOOL }} }} }}
    node {{ name: "enter" op: "Enter" input: "go" {TYPE}
            attr {{ key: "frame_name" value {{ s: "loop" }} }} }}
    node {{ name: "merge" op: "Merge" input: ["enter", "next"] {TYPE}
            attr {{ key: "N" value {{ i: 2 }} }} }}
    node {{ name: "cond" op: "LoopCond" input: "merge" }}
    node {{ name: "switch" op: "Switch" input: ["merge", "cond"] {TYPE} }}
    node {{ name: "next" op: "NextIteration" input: "switch:1" {TYPE} }}
    node {{ name: "exit" op: "Exit" input: "switch" {TYPE} }}
''', tf.GraphDef())
tf.import_graph_def(loop, name="")
session = tf.Session()
assert not session.run("exit:0", {"go:0": False})
"""


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_ctrl_c_stops_an_endless_loop():
    result = run_python(
        ENDLESS_LOOP
        + "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        + "threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        + "session.run('exit:0', {'go:0': True})"
    )
    assert result.returncode == -signal.SIGINT
    assert result.stderr.endswith("KeyboardInterrupt\n")


def test_python_exits_cleanly_while_daemon_threads_compute():
    result = run_python(
        ENDLESS_LOOP
        + "def multiply():\n"
        + "    while True: tf.ones([5000]) * 2\n"
        + "threading.Thread(target=multiply, daemon=True).start()\n"
        + "loop = lambda: session.run('exit:0', {'go:0': True})\n"
        + "threading.Thread(target=loop, daemon=True).start()\n"
        + "threading.Event().wait(0.2)"
    )
    assert (result.returncode, result.stderr) == (0, "")

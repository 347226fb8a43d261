"""tf.device, tf.config and tf.profiler, on a machine that has only its CPU."""

import json
import time

import pytest

import tfcore as tf

v1 = tf.compat.v1
profiler = tf.profiler.experimental
HOST = "/job:localhost/replica:0/task:0/device:CPU:0"


@pytest.mark.parametrize(
    ("name", "canonical"),
    [
        ("", ""),
        ("cpu", "/device:CPU:*"),
        ("/gpu:1", "/device:GPU:1"),
        ("/job:ps/task:2/device:MY_CHIP:*", "/job:ps/task:2/device:MY_CHIP:*"),
        (HOST, HOST),
    ],
)
def test_device_names(name, canonical):
    assert tf.DeviceSpec.from_string(name).to_string() == canonical


@pytest.mark.parametrize("name", ["junk", "CPU:x", "/task:-1", "/cpu:0/gpu:0", "CPU:0\0", "é", 3])
def test_bad_device_names(name):
    with pytest.raises(ValueError, match="device"), tf.device(name):
        pass


def test_scopes_nest_in_a_graph():
    with tf.Graph().as_default(), tf.device("/job:worker/gpu:1"):
        with tf.device("/cpu:0"):
            assert tf.constant(1).device == "/job:worker/device:CPU:0"
        with tf.device(None):
            assert tf.constant(1).device == ""
        y = tf.constant(1) + 1
        assert y.device == "/job:worker/device:GPU:1"
        assert v1.Session().run(y) == v1.Session(config=v1.ConfigProto()).run(y) == 2


def test_imported_nodes_take_the_scope_unless_they_ask_for_a_device():
    with tf.Graph().as_default() as source:
        tf.constant(1, name="free")
        with tf.device("/gpu:0"):
            tf.constant(2, name="bound")
    meta = v1.MetaGraphDef(graph_def=source.as_graph_def())
    for clear_devices, bound in [(False, "/device:GPU:0"), (True, "/device:CPU:0")]:
        with tf.Graph().as_default() as graph, tf.device("/cpu:0"):
            v1.train.import_meta_graph(meta, clear_devices)
        assert [op.device for op in graph.get_operations()] == ["/device:CPU:0", bound]


def test_an_absent_device_is_an_error_only_without_soft_placement():
    with tf.device("/GPU:0"):
        x = tf.constant(1.0)
        assert (x + 1).device == HOST
        tf.config.set_soft_device_placement(False)
        try:
            with pytest.raises(tf.errors.InvalidArgumentError, match="no device /device:GPU:0"):
                x + 1
            with tf.device("CPU"):
                assert x + 1 == 2
        finally:
            tf.config.set_soft_device_placement(True)


def test_the_cpu_may_have_several_names():
    (cpu,) = tf.config.list_physical_devices()
    assert tf.config.get_visible_devices() == [cpu]
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    tf.config.set_soft_device_placement(False)
    try:
        second = tf.config.list_logical_devices("CPU")[1]
        with tf.device(second):
            assert (second.name, tf.add(1, 2)) == ("/device:CPU:1", 3)
    finally:
        tf.config.set_soft_device_placement(True)
        tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()])
    with pytest.raises(ValueError, match="only on accelerators"):
        tf.config.experimental.get_memory_info("CPU:0")


@pytest.mark.parametrize(
    ("option", "more_ops"),
    [
        ({"constant_folding": False}, ["Exp"]),
        ({"common_subgraph_elimination": False}, ["Tanh"]),
        ({"arithmetic_optimization": False}, ["Mul"]),
        ({"remapping": False}, ["MatMul", "Relu"]),
        ({"disable_meta_optimizer": True}, ["Exp", "MatMul", "Mul", "Relu", "Tanh"]),
    ],
)
def test_each_switch_turns_its_pass_off(option, more_ops):
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [1, 1])
        y = tf.nn.relu(tf.nn.bias_add(x @ [[2.0]], [1.0])) + tf.tanh(x) + tf.tanh(x)
        y = y * 1.0 + tf.exp(tf.constant(0.0))
        compiled = session._core.make_callable([x._id], [y._id], [])
        before, answer = compiled.compiled_ops(), session.run(y, {x: [[1]]})
        tf.config.optimizer.set_experimental_options(option)
        try:
            assert option.items() <= tf.config.optimizer.get_experimental_options().items()
            after = compiled.compiled_ops()
            assert session.run(y, {x: [[1]]}) == pytest.approx(answer)
        finally:
            tf.config.optimizer.set_experimental_options(dict.fromkeys(option))
    assert [op for op in more_ops if after.count(op) <= before.count(op)] == []


def test_a_profile_has_spans_and_ops(tmp_path):
    f = tf.function(lambda x: tf.tanh(x, name="squash"))
    with profiler.Trace("too_early"):
        tf.sqrt(1.0)
    for level in (2, 1):
        with profiler.Profile(tmp_path, profiler.ProfilerOptions(host_tracer_level=level)):
            with pytest.raises(tf.errors.AlreadyExistsError):
                profiler.start(tmp_path)
            with profiler.Trace("step", batch="seventh"):
                f(tf.constant(1.0) + 1)
    with pytest.raises(tf.errors.UnavailableError):
        profiler.stop()
    full, brief = (
        file.read_bytes() for file in sorted(tmp_path.glob("plugins/profile/*/*.xplane.pb"))
    )
    words = [b"seventh", b"squash:Tanh", b"AddV2:AddV2", b"too_early", b"Sqrt"]
    assert [word in full for word in words] == [True, True, True, False, False]
    assert [word in brief for word in words] == [True, False, False, False, False]


def test_a_profile_has_a_table_and_a_trace(tmp_path):
    def wait(x):
        time.sleep(0.01)
        return tf.sqrt(tf.ones([1000, 1000]))[0, 0] + x

    f = tf.function(lambda x: tf.py_function(wait, [x], tf.float32))
    with profiler.Profile(tmp_path), profiler.Trace("a:step", batch=7):
        f(tf.constant(1.0))
    (trace,) = tmp_path.glob("plugins/profile/*/*.trace.json")
    events = json.loads(trace.read_text())["traceEvents"]
    (step,) = (event for event in events if event["name"] == "a:step")
    assert step["args"] == {"batch": 7}
    (caller,) = (event for event in events if event["name"].endswith("PyFunc"))
    assert step["dur"] > caller["dur"] > 10_000

    (table,) = tmp_path.glob("plugins/profile/*/*.ops.txt")
    rows = map(str.split, table.read_text().splitlines()[1:])
    milliseconds = {name: float(ms) for ms, _, _, name in rows}
    assert "step" not in milliseconds
    # The ops that it ran have rows of their own.
    assert milliseconds[caller["args"]["op"]] + milliseconds["Sqrt"] < caller["dur"] / 1e3 + 0.002

"""What holds for any accelerator that has a float32 AddV2 and Mul. It tests the first one visible.

test_devices.py runs this with the example device. Where there is a real one: `pytest` this file.
"""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore as tf

v1 = tf.compat.v1
ACCELERATORS = [d.name for d in tf.config.list_logical_devices() if d.device_type != "CPU"]
DEVICE, LAST = (ACCELERATORS or [""])[0], (ACCELERATORS or [""])[-1]
CPU = "/device:CPU:0"
pytestmark = pytest.mark.skipif(not ACCELERATORS, reason="there is no accelerator")


def on(device, make, *args):
    with tf.device(device):
        return make(*args)


def check(tensor, device, expected):
    assert tensor.device == "/job:localhost/replica:0/task:0" + device
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-6)


def values(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


@pytest.fixture
def strict():
    tf.config.set_soft_device_placement(False)
    yield
    tf.config.set_soft_device_placement(True)


@pytest.fixture
def policy():
    yield tf.config.experimental.set_device_policy
    tf.config.experimental.set_device_policy(None)


@pytest.mark.parametrize("dtype", ["float16", "float64", "int32", "uint8", "bool", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (5, 7)])
def test_copies_keep_every_value(dtype, shape):
    array = np.abs(values(*shape) * 9).astype(dtype)
    there = on(DEVICE, tf.constant, array)
    check(there, DEVICE, array)
    check(on(LAST, tf.identity, there), LAST, array)
    check(on(CPU, tf.identity, there), CPU, array)


def test_a_large_copy():
    array = np.arange(2_500_000, dtype=np.float32)
    np.testing.assert_array_equal(on(DEVICE, tf.constant, array).numpy(), array)


def test_the_source_of_a_copy_may_change_at_once():
    array = np.zeros(1000, np.float32)
    tensors = []
    for i in range(20):
        array[:] = i
        tensors.append(on(DEVICE, tf.constant, array))
    assert [set(tensor.numpy()) for tensor in tensors] == [{i} for i in range(20)]


def test_memory_is_reused_behind_a_long_queue():
    x = total = on(DEVICE, tf.constant, values(300))
    for i in range(100):
        total = total + x * float(i)
    np.testing.assert_allclose(total, values(300) * 4951, rtol=1e-5)


def test_placement():
    x = values(4)
    check(tf.constant(x), DEVICE, x)
    check(tf.add(x, x), DEVICE, 2 * x)
    check(on("CPU", tf.add, tf.constant(x), x), CPU, 2 * x)
    check(on(LAST, tf.add, tf.constant(x), x), LAST, 2 * x)
    check(on(CPU, on, None, tf.add, x, x), DEVICE, 2 * x)
    check(on("/device:ABSENT:0", tf.add, x, x), DEVICE, 2 * x)
    check(on(DEVICE, tf.strings.length, "abc"), CPU, 3)


def test_ops_that_compute_nothing_move_nothing():
    x = on(LAST, tf.constant, values(6))
    check(tf.squeeze(tf.expand_dims(tf.reshape(x, [2, 3]), 0)), LAST, values(6).reshape(2, 3))
    check(tf.stop_gradient(on(CPU, tf.constant, 1.0)), CPU, 1)
    check(tf.raw_ops.Shape(input=x), CPU, [6])


def test_python_reads_tensors_on_a_device():
    x = on(DEVICE, tf.constant, [1.5, 2.5])
    assert (float(x[0]), np.asarray(x).tolist(), bool(x[1] > 2)) == (1.5, [1.5, 2.5], True)
    assert "1.5" in repr(x)
    assert tf.zeros(on(DEVICE, tf.constant, [2, 3])).shape == (2, 3)
    assert tf.make_ndarray(tf.make_tensor_proto(x)).tolist() == [1.5, 2.5]
    assert tf.numpy_function(lambda a: a * 2, [x], tf.float32).numpy().tolist() == [3, 5]
    assert tf.py_function(lambda a: a * 2, [x], tf.float32).numpy().tolist() == [3, 5]


def test_without_soft_placement(strict):
    with pytest.raises(tf.errors.InvalidArgumentError, match="no kernel"):
        on(DEVICE, tf.strings.length, "abc")
    with pytest.raises(tf.errors.InvalidArgumentError, match="no device /device:ABSENT:0"):
        on("/device:ABSENT:0", tf.add, 1.0, 1.0)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no kernel"):
        tf.function(lambda s: on(DEVICE, tf.strings.length, s))(tf.constant("abc"))
    assert on(DEVICE, tf.function(tf.strings.length), tf.constant("abc")) == 3
    check(on(DEVICE, tf.add, 1.0, 1.0), DEVICE, 2)


def test_copy_policies(policy, capfd):
    here, there = on(CPU, tf.constant, 1.0), on(DEVICE, tf.constant, 2.0)
    for name in ("explicit", "silent_for_int32"):
        policy(name)
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"input 0 of AddV2 is on .*CPU"):
            here + there
        check(
            on(DEVICE, tf.identity, here) + tf.multiply(there, 2.0) * 1.0 + np.float32(1), DEVICE, 6
        )
    assert not capfd.readouterr().err
    policy("warn")
    check(here + there, DEVICE, 3)
    assert "so it is copied" in capfd.readouterr().err


def test_scopes_belong_to_their_threads():
    def work(index):
        device = [CPU, DEVICE, LAST][index % 3]
        with tf.device(device):
            total = tf.constant(0.0)
            for _ in range(30):
                total = total + float(index)
            check(total, device, 30 * index)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(9)))


def test_variables_stay_where_they_were_made():
    v = on(LAST, tf.Variable, [1.0, 2.0, 3.0])
    first = v.read_value()
    on(CPU, v.assign_add, [1.0, 1.0, 1.0])
    v.assign_sub([0.5, 0.5, 0.5])
    v.scatter_nd_update([[1]], [9.0])
    check(v, LAST, [1.5, 9, 3.5])
    check(v.read_value(), LAST, [1.5, 9, 3.5])
    check(first, LAST, [1, 2, 3])
    assert tf.gather(v, [2]).numpy().tolist() == [3.5]
    v.assign(on(CPU, tf.constant, [7.0, 8.0, 9.0]))
    check(v.read_value(), LAST, [7, 8, 9])

    w = on(CPU, tf.Variable, [1.0])
    on(DEVICE, w.assign_add, [1.0])
    check(w.read_value(), CPU, [2])


def descend(pairs):
    for gradient, variable in pairs:
        variable.assign_sub(0.3 * gradient)


def train(device, is_traced):
    with tf.device(device):
        w, b = tf.Variable(values(3, 2)), tf.Variable(values(2))
        update = descend if is_traced else tf.optimizers.Adam(0.1).apply_gradients

        def step(x):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(tf.nn.relu(x @ w + b) * 2.0 - 1.0))
            update(zip(tape.gradient(loss, [w, b]), [w, b], strict=True))

        step = tf.function(step) if is_traced else step
        for seed in range(4):
            step(tf.constant(values(5, 3, seed=seed)))
    return w


@pytest.mark.parametrize("is_traced", [False, True])
def test_training_agrees_with_the_cpu(is_traced):
    w = train(DEVICE, is_traced)
    assert w.device.endswith(DEVICE)
    assert np.abs(w.numpy() - values(3, 2)).max() > 0.1
    np.testing.assert_allclose(w.numpy(), train(CPU, is_traced).numpy(), atol=1e-5)


def test_a_function_follows_the_scope_of_each_call():
    offset = tf.constant([1.0, 2.0])
    f = tf.function(lambda x: x * offset + offset)
    for device in (None, CPU, LAST, DEVICE, CPU):
        check(on(device, f, tf.constant([3.0, 4.0])), device or DEVICE, [4, 10])
    assert f.experimental_get_tracing_count() == 1


def test_scopes_inside_a_function(capfd):
    inner = tf.function(lambda x: tf.multiply(x, x, name="second"))

    @tf.function
    def f(x):
        return on(LAST, inner, on(CPU, lambda: tf.add(x, x, name="first")))

    tf.debugging.set_log_device_placement(True)
    try:
        assert f(tf.constant(3.0)) == 36
    finally:
        tf.debugging.set_log_device_placement(False)
    lines = capfd.readouterr().err.splitlines()
    assert any("first" in line and line.endswith(CPU) for line in lines)
    assert any("second" in line and line.endswith(LAST) for line in lines)


def test_control_flow_on_values_of_a_device():
    @tf.function
    def f(x, flag, index):
        history = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        while x < 20.0:
            x = x * 2.0 if flag else x + 7.0
            history = history.write(history.size(), x)
        return tf.switch_case(index, [lambda: x, lambda: history.stack() + 1.0])

    with tf.device(DEVICE):
        assert f(*map(tf.constant, (3.0, True, 1))).numpy().tolist() == [7, 13, 25]
        assert f(*map(tf.constant, (3.0, False, 0))) == 24


def test_sessions():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [2])
        y = on(LAST, lambda: x * x + 1.0)
        length = on(DEVICE, tf.strings.length, v1.placeholder_with_default("abc", []))
    with v1.Session(graph=graph) as session:
        assert session.run(y, {x: [2, 3]}).tolist() == [5, 10]
        assert session.run(length) == 3
    with v1.Session(graph=graph, config=v1.ConfigProto()) as session:
        assert session.run(y, {x: [2, 3]}).tolist() == [5, 10]
        with pytest.raises(tf.errors.InvalidArgumentError, match="no kernel"):
            session.run(length)


def test_datasets_run_their_functions_on_the_host():
    scale = on(DEVICE, tf.Variable, 2.0)
    data = tf.data.Dataset.from_tensor_slices(on(DEVICE, tf.constant, [1.0, 2.0, 3.0]))
    data = data.map(lambda x: (x * scale, scale.read_value())).batch(3)
    assert [part.numpy().tolist() for part in next(iter(data))] == [[2, 4, 6], [2, 2, 2]]


def test_checkpoints_and_saved_models(tmp_path):
    module = tf.Module()
    module.v = on(LAST, tf.Variable, [1.0, 2.0])
    module.f = tf.function(lambda x: x * module.v, input_signature=[tf.TensorSpec([2])])
    checkpoint = tf.train.Checkpoint(module)
    path = checkpoint.save(str(tmp_path / "state"))
    module.v.assign([0.0, 0.0])
    checkpoint.restore(path)
    check(module.v.read_value(), LAST, [1, 2])
    tf.saved_model.save(module, str(tmp_path / "model"))
    for device in (CPU, DEVICE):
        loaded = on(device, tf.saved_model.load, str(tmp_path / "model"))
        check(loaded.v, device, [1, 2])
        assert loaded.f(tf.constant([3.0, 4.0])).numpy().tolist() == [3, 8]


def test_memory_is_counted():
    info = tf.config.experimental.get_memory_info
    gc.collect()
    tf.config.experimental.reset_memory_stats(LAST)
    before = info(LAST)["current"]
    x = on(LAST, tf.constant, values(1000))
    assert info(LAST) == {"current": before + 4000, "peak": before + 4000}
    del x
    assert info(LAST) == {"current": before, "peak": before + 4000}

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tests.processes import run_python

FIXTURES = Path(__file__).parents[1] / "fixtures"
THREADS = 8


@pytest.fixture(autouse=True)
def pool_of_three():
    tf.config.threading.set_intra_op_parallelism_threads(3)
    yield
    tf.config.threading.set_intra_op_parallelism_threads(0)


def together(work, count=THREADS):
    barrier = threading.Barrier(count)

    def start(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(start, range(count)))


def test_eighty_thousand_calls_into_one_model(tmp_path):
    weights = np.arange(12, dtype=np.float32).reshape(4, 3)
    model = tf.Module()
    model.weights, model.calls = tf.Variable(weights), tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None, 4])])
    def serve(x):
        model.calls.assign_add(1)
        return tf.nn.relu(x @ model.weights - 5)

    model.serve = serve
    tf.saved_model.save(model, tmp_path)
    loaded = tf.saved_model.load(tmp_path)

    def work(number):
        rng = np.random.default_rng(number)
        inputs = rng.integers(-9, 9, (50, number + 1, 4)).astype(np.float32)
        cases = [(tf.constant(x), np.maximum(x @ weights - 5, 0).tolist()) for x in inputs]
        return sum(loaded.serve(x).numpy().tolist() == y for x, y in cases * 200)

    assert together(work) == [10_000] * THREADS
    assert int(loaded.calls) == 80_000


@pytest.mark.parametrize("name", ["keras_cnn", "tf1_model", "tf2_control_flow", "tf2_tables"])
def test_first_calls_race_into_a_real_model(name):
    tolerance = json.loads((FIXTURES / name / "case.json").read_text()).get("atol", 1e-5)
    inputs, expected = (dict(np.load(FIXTURES / name / f"{n}.npz")) for n in ("inputs", "expected"))
    model = tf.saved_model.load(FIXTURES / name / "saved_model", "serve")

    def work(_):
        for _ in range(10):
            for key, value in model.signatures["serving_default"](**inputs).items():
                if value.dtype.is_floating:
                    np.testing.assert_allclose(value, expected[key], 1e-4, tolerance)
                else:
                    np.testing.assert_equal(
                        value.numpy().astype(expected[key].dtype), expected[key]
                    )

    together(work)


def test_threads_share_a_session_and_the_pool():
    graph, matrix = tf.Graph(), np.arange(128 * 128).reshape(128, 128).astype(np.float32) % 5
    with graph.as_default():
        x = tf.compat.v1.placeholder(tf.float32, [None, 128])
        fetches = [tf.matmul(x, matrix) + k for k in range(4)]
    session = tf.compat.v1.Session(graph=graph)

    def work(number):
        product = (matrix + number) @ matrix
        for k in list(range(4)) * 10:
            assert (session.run(fetches[k], {x: matrix + number}) == product + k).all()

    together(work)


def test_a_call_sees_one_whole_value_of_a_variable_that_changes():
    weights = tf.Variable(tf.zeros([64, 64]))
    serve = tf.function(lambda: tf.ones([4, 64]) @ weights)

    def work(number):
        last = 0
        for _ in range(300):
            if number < 2:
                weights.assign_add(tf.ones([64, 64]))
            result = serve().numpy()
            assert (result == result[0, 0]).all() and result[0, 0] >= last
            last = result[0, 0]

    together(work)
    assert serve()[0, 0] == 600 * 64


def test_threads_train_models_of_their_own():
    def train(_):
        kernel = tf.Variable(tf.random.stateless_normal([3, 3, 8, 8], [1, 2]))
        images = tf.random.stateless_normal([2, 16, 16, 8], [3, 4])
        optimizer = tf.keras.optimizers.Adam()

        def step():
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.nn.conv2d(images, kernel, 1, "SAME") ** 2)
            optimizer.apply_gradients([(tape.gradient(loss, kernel), kernel)])

        for run in [step, tf.function(step)] * 3:
            run()
        return kernel.numpy().tobytes()

    assert set(together(train, 4)) == {train(0)}


def test_pipelines_start_and_stop_on_many_threads():
    numbers = tf.data.Dataset.range(12).cache()
    pairs = numbers.interleave(lambda n: tf.data.Dataset.range(n, n + 2), 3, 2, 3)
    dataset = pairs.map(lambda n: n * n, 3).batch(2, num_parallel_calls=2).prefetch(2)

    def work(_):
        for length in (1, 5, 12):
            found = [pair.tolist() for pair in dataset.take(length).as_numpy_iterator()]
            assert found == [[n * n, (n + 1) ** 2] for n in range(length)]

    together(work, 4)


def test_the_limit_may_change_while_others_compute():
    x = np.arange(200 * 200).reshape(200, 200).astype(np.float32) % 3
    expected = x @ x

    def work(number):
        for turn in range(40):
            if number == 0:
                tf.config.threading.set_intra_op_parallelism_threads(turn % 5)
            assert (tf.matmul(x, x).numpy() == expected).all()

    together(work, 3)


@pytest.mark.parametrize("kind", ["function", "loaded", "session"])
def test_python_runs_during_a_call(kind, tmp_path):
    """The call ends only when Python code on this thread has seen it begin."""
    output = run_python(f"""
        import faulthandler, threading, tfcore as tf
        faulthandler.dump_traceback_later(300, exit=True)
        model = tf.Module()
        model.stage = stage = tf.Variable(0)

        def wait(stage):
            with tf.control_dependencies([stage.assign(1)]):
                return tf.while_loop(lambda n: stage.read_value() < 2, lambda n: n + 1, [0])

        call = model.wait = tf.function(lambda: wait(stage), input_signature=[])
        read, release = stage.numpy, lambda: stage.assign(2)
        if {kind!r} == "loaded":
            tf.saved_model.save(model, {str(tmp_path)!r})
            model = tf.saved_model.load({str(tmp_path)!r})
            call, stage = model.wait, model.stage
            read = stage.numpy
        if {kind!r} == "session":
            with tf.Graph().as_default():
                stage, session = tf.Variable(0), tf.compat.v1.Session()
                ops = wait(stage), stage.read_value(), stage.assign(2)
                session.run(stage.initializer)
            call, read, release = (lambda op=op: session.run(op) for op in ops)
        thread = threading.Thread(target=call)
        thread.start()
        while read() == 0:
            pass
        release()
        thread.join()
        print("done")
    """)
    assert output == "done\n"


def test_threads_may_be_the_first_to_use_each_namespace():
    run_python("""
        import operator, sys, threading, tfcore as tf
        sys.setswitchinterval(1e-5)
        names = '''function data.Dataset saved_model.load train.Checkpoint GradientTape nn.relu
            linalg.inv io.gfile.GFile compat.v1.Session lookup.StaticHashTable image.resize cond
            random.normal autograph.to_code math.add while_loop'''.split()
        barrier = threading.Barrier(len(names))

        def use(name):
            barrier.wait()
            operator.attrgetter(name)(tf)
            assert int(tf.function(lambda x: x[0] + 1)(tf.constant([1]))) == 2

        for name in names:
            threading.Thread(target=use, args=[name]).start()
    """)

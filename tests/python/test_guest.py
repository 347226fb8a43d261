"""Living in someone else's process: its memory, its other libraries, and pickles."""

import copy
import importlib.util
import pickle
import sys

import numpy as np
import pytest

import tfcore as tf
from tests.processes import run_python


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_a_hundred_thousand_training_steps():
    output = run_python(
        """
        import gc, resource, sys, tfcore as tf
        weights = [tf.Variable(tf.random.normal(shape, seed=1)) for shape in ([4, 8], [8, 1])]
        optimizer = tf.keras.optimizers.Adam()
        rows = tf.data.Dataset.from_tensor_slices(tf.random.normal([400, 4], seed=2))
        batches = rows.shuffle(50, seed=3).batch(4)

        def step(x):
            with tf.GradientTape() as tape:
                y = tf.tanh(x @ weights[0]) @ weights[1]
                loss = tf.reduce_mean((y - x[:, :1]) ** 2)
            optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
            return loss

        traced = tf.function(step)

        def train(epochs, eager_every):
            for epoch in range(epochs):
                for x in batches:
                    loss = (traced if epoch % eager_every else step)(x)
            gc.collect()
            pages = int(open("/proc/self/statm").read().split()[1])
            print(pages * resource.getpagesize(), sys.getallocatedblocks(), float(loss))

        # Python 3.10 gives a function a cache at its 1,024th call.
        train(26, eager_every=2)
        train(1000, eager_every=25)
        """,
        ASAN_OPTIONS="detect_leaks=0:quarantine_size_mb=0:thread_local_quarantine_size_kb=0",
    )
    before, after = (np.array(line.split(), float) for line in output.splitlines())
    # The least that malloc gives, once a step, would come to 3 MB.
    assert after[0] - before[0] < 1e6
    assert after[1] - before[1] < 500
    assert after[2] < 1e-3


def test_results_repeat_for_a_seed():
    code = """
        import hashlib, time, tfcore as tf
        tf.config.threading.set_intra_op_parallelism_threads(3)
        tf.random.set_seed(7)
        generator = tf.random.Generator.from_seed(1)

        def augment(n):
            pause = tf.numpy_function(lambda: time.sleep(time.time_ns() % 997e3 / 1e9), [], [])
            return tf.random.normal([16, 16, 4]) + generator.normal([4]), n % 3

        def noisy(n):
            return tf.data.Dataset.range(6).map(lambda _: tf.random.uniform([], 0, 99, tf.int64))

        dataset = tf.data.Dataset.range(8).shuffle(8).interleave(noisy, 4, 1, 4).map(augment, 4)
        shapes = {"filter": [3, 3, 4, 16], "dense": [4096, 3], "bias": [3]}
        weights = {name: tf.Variable(tf.random.normal(shapes[name]) / 9) for name in shapes}
        optimizer = tf.keras.optimizers.Adam()

        def step(images, labels):
            with tf.GradientTape() as tape:
                x = tf.nn.dropout(tf.nn.conv2d(images, weights["filter"], 1, "SAME"), 0.2)
                x = tf.reshape(x, [-1, 4096]) @ weights["dense"] + weights["bias"]
                loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x + x * x + tf.sin(x))
            gradients = tape.gradient(loss, weights)
            optimizer.apply_gradients((gradients[name], weights[name]) for name in weights)

        for run in (step, tf.function(step)):
            for batch in dataset.batch(16).prefetch(2):
                run(*batch)
        print(hashlib.sha256(b"".join(w.numpy().tobytes() for w in weights.values())).hexdigest())
    """
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


class Net(tf.Module):
    def __init__(self):
        super().__init__(name="net")
        self.weights = [tf.Variable([1.0, 2.0], name="w")]
        self.shared = self.weights[0]
        self.noise = tf.random.Generator.from_seed(1)
        self.optimizer = tf.keras.optimizers.Adam(0.1)

    @tf.function
    def step(self):
        self.optimizer.apply_gradients([(self.noise.normal([2]), self.shared)])
        return self.weights[0] + 0


COPIERS = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("duplicate", COPIERS)
def test_a_copy_of_a_model_trains_on_alike(duplicate):
    net = Net()
    net.step()
    twin = duplicate(net)
    assert twin.shared is twin.weights[0] is not net.shared
    for _ in range(2):
        np.testing.assert_equal(twin.step().numpy(), net.step().numpy())


@pytest.mark.parametrize("duplicate", COPIERS)
def test_a_variable_keeps_its_settings(duplicate):
    variable = tf.Variable(
        [b"a\0", b"\xff"], False, name="words", shape=[None], constraint=tf.identity,
        aggregation=tf.VariableAggregation.SUM, synchronization=tf.VariableSynchronization.ON_READ,
    )  # fmt: skip
    twin = duplicate(variable)
    assert twin.numpy().tolist() == [b"a\0", b"\xff"]
    for name in ("name", "trainable", "shape", "constraint", "aggregation", "synchronization"):
        assert getattr(twin, name) == getattr(variable, name), name


def test_a_pickle_opens_in_a_process_that_has_not_imported_tfcore():
    values = [tf.Variable([1.5], dtype=tf.float16), tf.constant([["a"]]), tf.zeros([0, 2], tf.bool)]
    output = run_python(f"import pickle; print(pickle.loads({pickle.dumps(values)!r}))")
    assert output == f"{values}\n"


USES = {
    "tfcore": "print(float((tfcore.ones([200, 200]) @ tfcore.ones([200, 200]))[0, 0]));"
    "tfcore.compat.v1.GraphDef().SerializeToString(); "
    "list(tfcore.data.Dataset.range(3).prefetch(1))",
    "torch": "print(float((torch.ones(200, 200) @ torch.ones(200, 200))[0, 0]))",
    "pyarrow": "import pyarrow.compute; print(pyarrow.compute.sum([1.0] * 200).as_py())",
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("library", ["torch", "pyarrow"])
def test_imports_in_either_order(library, order):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    steps = [f"import {name}; {USES[name]}" for name in ("tfcore", library)[::order]]
    assert run_python(*steps, *steps) == "200.0\n" * 4

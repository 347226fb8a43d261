"""The tasks in TensorFlow's API, which tfcore runs too."""

import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tasks
from tasks import Call, Floats, values

tf: Any = importlib.import_module(os.environ["BENCHMARK_MODULE"])
VERSION = tf.__version__
_XLA = "BENCHMARK_XLA" in os.environ


def _traced(function: Callable[..., Any], *arrays: Any) -> Call:
    compiled = tf.function(function, jit_compile=_XLA or None)
    arguments = [tf.constant(array) for array in arrays]
    return lambda: compiled(*arguments)


def add(size: int) -> Call | None:
    a, b = tf.constant(values(size)), tf.constant(values(size, seed=1))
    return None if _XLA else lambda: a + b


def tiny_function(size: int) -> Call:
    return _traced(lambda x: x * 2 + 1, values(size))


def matmul(size: int) -> Call:
    return _traced(lambda a, b: a @ b, values(size, size), values(size, size, seed=1))


def convolution(shape: tuple[int, ...], filters: int) -> Call:
    kernel = tasks.weights(3, 3, shape[-1], filters)
    return _traced(lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"), values(*shape), kernel)


def gelu(size: int) -> Call:
    return _traced(
        lambda x: 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.044715 * x * x * x))), values(size)
    )


def softmax(shape: tuple[int, ...]) -> Call:
    return _traced(lambda x: tf.nn.softmax(x), values(*shape))


def loop(size: int) -> Call:
    def repeat(x: Any) -> Any:
        return tf.while_loop(
            lambda i, _: i < tasks.LOOP_STEPS, lambda i, y: (i + 1, y * 0.999 + x), (0, x)
        )[1]

    return _traced(repeat, values(size))


def _training(network: Callable[..., Any], start: list[Floats], x: Floats, traced: bool) -> Call:
    variables = [tf.Variable(array) for array in start]
    optimizer = tf.optimizers.Adam(tasks.LEARNING_RATE, epsilon=tasks.EPSILON)

    def step(x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = network(x, *variables)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    batch = tf.constant(x), tf.constant(tasks.labels(len(x)))
    return _traced(step, *batch) if traced else lambda: step(*batch)


def train_mlp(batch: int, traced: bool) -> Call | None:
    def network(x: Any, *p: Any) -> Any:
        return tf.nn.relu(tf.nn.relu(x @ p[0] + p[1]) @ p[2] + p[3]) @ p[4] + p[5]

    return None if _XLA and not traced else _training(network, *tasks.mlp_data(batch), traced)


def train_cnn(batch: int) -> Call:
    def network(x: Any, *p: Any) -> Any:
        for kernel, bias in (p[0:2], p[2:4]):
            x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, kernel, 1, "SAME"), bias))
            x = tf.nn.max_pool2d(x, 2, 2, "VALID")
        return tf.reshape(x, [batch, -1]) @ p[4] + p[5]

    return _training(network, *tasks.cnn_data(batch), traced=True)


def pipeline(batch: int) -> Call | None:
    dataset = tf.data.Dataset.range(tasks.PIPELINE_ITEMS).map(lambda i: i * 2 + 1).batch(batch)
    return None if _XLA else lambda: list(dataset)[-1]


def model(folder: Path) -> Call:
    loaded = tf.saved_model.load(str(folder / "saved_model"))
    x = np.load(folder / "input.npy")

    def serve(x: Any) -> Any:
        (output,) = loaded.signatures["serving_default"](x=x).values()
        return output

    run = tf.function(serve, jit_compile=True) if _XLA else serve
    return lambda: run(tf.constant(x)).numpy()

"""The tasks in JAX. Each call waits for its result."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import tasks
from tasks import Call, Floats, values

VERSION = jax.__version__


def _traced(function: Callable[..., Any], *arrays: Any) -> Call:
    compiled, arguments = jax.jit(function), [jnp.asarray(array) for array in arrays]
    return lambda: compiled(*arguments).block_until_ready()


def _convolve(x: Any, kernel: Any) -> Any:
    layouts = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=layouts)


def add(size: int) -> Call:
    a, b = jnp.asarray(values(size)), jnp.asarray(values(size, seed=1))
    return lambda: (a + b).block_until_ready()


def tiny_function(size: int) -> Call:
    return _traced(lambda x: x * 2 + 1, values(size))


def matmul(size: int) -> Call:
    return _traced(jnp.matmul, values(size, size), values(size, size, seed=1))


def convolution(shape: tuple[int, ...], filters: int) -> Call:
    return _traced(_convolve, values(*shape), tasks.weights(3, 3, shape[-1], filters))


def gelu(size: int) -> Call:
    return _traced(
        lambda x: 0.5 * x * (1 + jnp.tanh(0.7978845608 * (x + 0.044715 * x * x * x))), values(size)
    )


def softmax(shape: tuple[int, ...]) -> Call:
    return _traced(jax.nn.softmax, values(*shape))


def loop(size: int) -> Call:
    return _traced(
        lambda x: jax.lax.fori_loop(0, tasks.LOOP_STEPS, lambda _, y: y * 0.999 + x, x),
        values(size),
    )


def _training(network: Callable[..., Any], start: list[Floats], inputs: Floats) -> Call:
    def loss_of(parameters: list[Any], x: Any, y: Any) -> Any:
        return -jnp.take_along_axis(jax.nn.log_softmax(network(x, *parameters)), y, 1).mean()

    def adam(state: tuple[Any, ...], x: Any, y: Any) -> tuple[Any, Any]:
        count, parameters, means, squares = state
        loss, gradients = jax.value_and_grad(loss_of)(parameters, x, y)
        means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, gradients)
        squares = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, squares, gradients)
        rate = tasks.LEARNING_RATE * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        parameters = jax.tree.map(
            lambda p, m, v: p - rate * m / (jnp.sqrt(v) + tasks.EPSILON), parameters, means, squares
        )
        return (count + 1, parameters, means, squares), loss

    update = jax.jit(adam, donate_argnums=0)
    state = (jnp.float32(1), *([jnp.array(a * scale) for a in start] for scale in (1, 0, 0)))
    batch = jnp.asarray(inputs), jnp.asarray(tasks.labels(len(inputs))[:, None])

    def step() -> Any:
        nonlocal state
        state, loss = jax.block_until_ready(update(state, *batch))
        return loss

    return step


def train_mlp(batch: int, traced: bool) -> Call | None:
    def network(x: Any, *p: Any) -> Any:
        return jax.nn.relu(jax.nn.relu(x @ p[0] + p[1]) @ p[2] + p[3]) @ p[4] + p[5]

    return _training(network, *tasks.mlp_data(batch)) if traced else None


def train_cnn(batch: int) -> Call:
    def network(x: Any, *p: Any) -> Any:
        for kernel, bias in (p[0:2], p[2:4]):
            x = jax.nn.relu(_convolve(x, kernel) + bias)
            x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        return x.reshape(batch, -1) @ p[4] + p[5]

    return _training(network, *tasks.cnn_data(batch))

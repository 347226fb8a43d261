"""Gradients through calls, conditionals and loops, against the same code run eagerly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore as tf

WEIGHTS = tf.Variable([[0.5, -0.3], [0.2, 0.9]], dtype=tf.float64)
TABLE = tf.Variable([[0.1, 0.7], [-0.4, 0.3], [0.8, -0.6]], dtype=tf.float64)


@tf.function
def traced_layer(x):
    return tf.tanh(tf.linalg.matvec(WEIGHTS, x))


def layer(x):
    """A call in a graph, and plain ops in the eager code that serves as the truth."""
    return traced_layer.python_function(x) if tf.executing_eagerly() else traced_layer(x)


def calls(x):
    return layer(layer(x) * x) * tf.gather(TABLE, 1)


def conditional(x):
    def choose(y):
        return tf.cond(y[0] > 0, lambda: layer(y) * tf.exp(x), lambda: tf.sin(y) * TABLE[0])

    return choose(x) * choose(-x)


def cases(x):
    branches = [lambda: x * x, lambda: layer(x), lambda: tf.ones_like(x)]
    return (
        tf.add_n(
            [tf.switch_case(tf.argmax(x, output_type=tf.int32) + i, branches) for i in (0, 1, 7)]
        )
        * x
    )


def loop(x):
    def body(i, a, b, idle):
        return i + 1, b * tf.gather(TABLE, i), layer(a) + x, idle * 2

    return tf.while_loop(lambda i, *_: i < 3, body, (0, x, tf.ones_like(x), x))[1]


def no_iterations(x):
    return tf.while_loop(lambda y: y[0] > 9, lambda y: [layer(y)], [x * x])[0]


def nested_loops(x):
    for i in tf.range(3):
        for _ in tf.range(i):
            x = layer(x) if x[0] > 0.3 else x * x + 0.5
    return x


def recurrent(x):
    inputs = tf.TensorArray(x.dtype, 3).unstack(TABLE * x)
    outputs = tf.TensorArray(x.dtype, 0, dynamic_size=True)
    for i in tf.range(3):
        x = layer(x + inputs.read(i))
        outputs = outputs.write(i, x)
    return tf.reduce_prod(outputs.stack(), 0)


def slices(x):
    rows = TABLE * x
    for i in tf.range(3):
        x = tf.sin(x + rows[i]) * rows[i:, 0][0] + rows[2 - i]
    return x


def growing(x):
    def body(y):
        return [tf.concat([y, tf.sin(y[-1:] * y[:1])], 0)]

    [y] = tf.while_loop(lambda y: tf.size(y) < 5, body, [x], [tf.TensorShape([None])])
    return y[-2:]


def sweeps(x):
    return tf.scan(lambda a, b: a * b + x, tf.map_fn(layer, TABLE * x))[-1]


@tf.custom_gradient
def soft(x):
    e = tf.exp(x)
    return tf.math.log1p(e), lambda dy: dy * 3 * e / (1 + e)  # three times the truth


def custom(x):
    for _ in tf.range(2):
        x = soft(layer(x)) if x[0] > 0 else x
    return soft(x)


PROGRAMS = [
    calls,
    conditional,
    cases,
    loop,
    no_iterations,
    nested_loops,
    recurrent,
    slices,
    growing,
    sweeps,
    custom,
]
X = tf.constant([0.7, 0.4], tf.float64)
DIRECTION = tf.constant([1.0, -2.0], tf.float64)


def gradients(f, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x) * DIRECTION
    found = tape.gradient(y, [x, WEIGHTS, TABLE], unconnected_gradients="zero")
    return tf.concat([tf.reshape(g, [-1]) for g in found], 0)


def second_order(f, x):
    return gradients(lambda y: gradients(f, y)[:2], x)


def tangent(f, x):
    with tf.autodiff.ForwardAccumulator([x, WEIGHTS], [DIRECTION, tf.ones_like(WEIGHTS)]) as a:
        y = f(x)
    return a.jvp(y)


def hessian_product(f, x):
    return tangent(lambda y: gradients(f, y), x)


@pytest.mark.parametrize("derive", [gradients, second_order, tangent, hessian_product])
@pytest.mark.parametrize("program", PROGRAMS)
def test_traced_code_has_the_derivatives_of_eager_code(program, derive):
    expected = derive(program, X)
    assert np.any(expected)
    traced = tf.function(program, input_signature=[tf.TensorSpec([2], tf.float64)])
    assert_allclose(derive(traced, X), expected, rtol=1e-9)
    assert_allclose(tf.function(lambda x: derive(program, x))(X), expected, rtol=1e-9)
    if derive is gradients or program in (calls, custom):
        assert_allclose(tf.function(lambda x: derive(traced, x))(X), expected, rtol=1e-9)


def test_eager_loops_agree_with_finite_differences():
    theoretical, numerical = tf.test.compute_gradient(tf.function(recurrent), [X], 1e-6)
    assert_allclose(theoretical, numerical, atol=1e-8)


@pytest.mark.parametrize("place", ["call", "branch", "loop"])
def test_effects_and_random_numbers_are_not_repeated(run, place):
    count, x = tf.Variable(0), tf.Variable(1.0)

    @tf.function
    def noisy(y):
        count.assign_add(1)
        return y * tf.random.uniform([], 1, 2)

    @tf.function
    def program(y):
        if place == "loop":
            for _ in tf.range(3):
                y = noisy(y)
            return y
        return noisy(y) if place == "call" else tf.cond(y > 0, lambda: noisy(y), lambda: y)

    def f():
        with tf.GradientTape() as tape:
            y = program(x)
        return y, tape.gradient(y, x)

    y, gradient = run(f)
    assert_allclose(gradient, y, rtol=1e-6)
    assert count == (3 if place == "loop" else 1)


def test_a_call_keeps_gradients_sparse_absent_and_finite(run):
    zero, unused = tf.Variable(0.0), tf.Variable(1.0)

    @tf.function
    def program():
        return tf.gather(TABLE, [2]), zero * 2, tf.sqrt(zero) * unused

    def f():
        with tf.GradientTape() as tape:
            rows, doubled, _ = program()
        return tape.gradient([rows, doubled], [TABLE, zero, unused])

    rows, finite, absent = run(f)
    assert_array_equal(rows.indices, [2])
    assert (finite, absent) == (2, None)


@pytest.mark.parametrize("persistent", [False, True])
def test_a_function_may_do_much_that_has_no_gradient(run, persistent):
    table = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["1", "2"], [3.0, 5.0]), 0.0
    )
    made = []

    @tf.function
    def program():
        if not made:
            made.append(tf.Variable(2.0))
        total = 1.0
        for number in tf.data.Dataset.range(2).map(lambda i: i + 1):
            tf.debugging.assert_positive(total)
            total = total * made[0] + table.lookup(tf.strings.as_string(number))
        return total, "done", None

    def f():
        with tf.GradientTape(persistent) as tape:
            total, _, _ = program()
        return tape.gradient(total, made[0])

    assert run(f) == 7  # of (w + 3) * w + 5


def test_a_training_loop_in_one_function():
    w = tf.Variable(0.0)

    @tf.function
    def train():
        for _ in tf.range(3):
            with tf.GradientTape() as tape:
                loss = tf.cond(w < 5, lambda: (w - 8) ** 2, lambda: -w)
            w.assign_sub(tape.gradient(loss, w) / 4)

    train()
    assert w == 6.25


def test_a_captured_tensor_gets_its_gradient():
    x = tf.constant(3.0)
    squared = tf.function(lambda: x * x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = squared()
    assert tape.gradient(y, x) == 6


def test_gradients_in_a_function():
    @tf.function
    def f(x):
        doubled = 2 * x
        y = loop(doubled) * x
        stopped = tf.gradients(y, [x], stop_gradients=[doubled])
        return tf.gradients(y, [x, WEIGHTS], DIRECTION), stopped, tf.hessians(x**3 * x[0], x)

    (of_x, of_weights), [stopped], [hessian] = f(X)
    expected = gradients(lambda x: loop(2 * x) * x, X)
    assert_allclose([*of_x, *of_weights.numpy().flat], expected[:6])
    assert_allclose(stopped, loop(2 * X))
    assert_allclose(hessian, [[12 * 0.49, 3 * 0.16], [3 * 0.16, 6 * 0.28]])
    with pytest.raises(RuntimeError, match="GradientTape"):
        tf.gradients(X, X)


def test_gradients_in_a_session():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32, [None]), tf.Variable(2.0)
        y = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * x * w), (0, x))[1]
        session.run(w.initializer)
        assert_allclose(session.run(y, {x: [1, 2]}), [8, 128])
        of_x, of_w, none = v1.gradients(y, [x, w, v1.placeholder(tf.float32)])
        assert none is None
        found = session.run([of_x, of_w], {x: [1, 2]})
    assert_allclose(found[0], [32, 256])
    assert_allclose(found[1], 12 * 17)


def test_a_v1_conditional():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [])
        negative, positive = tf.raw_ops.Switch(data=x, pred=x > 0)
        y = tf.raw_ops.Merge(inputs=[negative * 5, positive * positive]).output
        [gradient] = v1.gradients(y, x)
        assert [session.run(gradient, {x: value}) for value in (-1, 3)] == [5, 6]

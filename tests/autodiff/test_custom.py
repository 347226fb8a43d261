"""Gradients that users supply."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore as tf
from tests.autodiff import custom_model


def gradient(f, *values):
    xs = [tf.constant(value) for value in values]
    with tf.GradientTape() as tape:
        tape.watch(xs)
        y = f(*xs)
    return tape.gradient(y, xs)


@tf.custom_gradient
def log1pexp(x):
    e = tf.exp(x)
    return tf.math.log(1 + e), lambda dy: dy * (1 - 1 / (1 + e))


def test_a_custom_gradient_replaces_an_unstable_one(run):
    assert run(lambda: gradient(log1pexp, 100.0)) == [1]
    assert run(lambda: gradient(tf.function(log1pexp), 100.0)) == [1]
    assert run(lambda: gradient(lambda x: gradient_at(x), 0.0)) == [0.25]


def gradient_at(x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = log1pexp(x)
    return tape.gradient(y, x)


def test_several_results_and_arguments(run):
    @tf.custom_gradient
    def f(pair, factor, offset=0):
        def back(first, second, count):
            return [first + 10 * second + tf.cast(count, tf.float32), None], None

        return {"a": pair[0] * factor + offset, "b": (pair[1], tf.size(pair[0]))}, back

    assert run(lambda: gradient(lambda x, y: f([x, y], 2.0, offset=1)["b"][0], 1.0, 2.0)) == [
        10,
        None,
    ]


def test_variables_and_methods(run):
    class Scaler:
        w = tf.Variable(2.0)

        @tf.custom_gradient
        def __call__(self, x):
            return x * self.w, lambda dy, variables: (dy * 7, [dy * 9 for _ in variables])

    def f():
        x = tf.constant(1.0)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = Scaler()(x)
        return tape.gradient(y, [x, Scaler.w])

    assert run(f) == [7, 9]


def test_python_control_flow_in_both_functions(run):
    @tf.custom_gradient
    def clipped(x):
        def back(dy):
            if dy > 1:
                return tf.ones_like(dy)
            return dy

        return (x if x > 0 else -x), back

    @tf.function
    def f(x):
        return clipped(x) * x

    assert run(lambda: gradient(f, 5.0) + gradient(f, -0.5)) == [6, 0]


def test_mistakes_are_explained():
    w = tf.Variable(2.0)
    with pytest.raises(TypeError, match="'variables'"):
        tf.custom_gradient(lambda x: (x * w, lambda dy: dy))(tf.constant(1.0))
    with pytest.raises(ValueError, match="must return 2 gradients, not 1"):
        gradient(tf.custom_gradient(lambda x, y: (x * y, lambda dy: dy)), 1.0, 2.0)


def test_recompute_grad_and_pass_through(run):
    w = tf.Variable(2.0)

    def f():
        x = tf.constant(1.0)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.recompute_grad(lambda a, b: tf.sin(a * w) * b)(x, x)
            y = tf.grad_pass_through(tf.round)(y)
        return tape.gradient(y, [x, w])

    assert_allclose(run(f), [2 * np.cos(2) + np.sin(2), np.cos(2)], rtol=1e-5)


def test_python_in_a_graph_runs_once_and_has_a_gradient(run):
    calls = []

    def cube(x):
        calls.append(x)
        return x**3

    wrapped = tf.function(lambda x: tf.py_function(cube, [x], tf.float32))
    assert run(lambda: gradient(wrapped, 2.0)) == [12]
    assert len(calls) == 1


def test_a_registered_gradient_can_override_an_ops(run):
    @tf.function
    def f(x):
        with tf.compat.v1.get_default_graph().gradient_override_map(
            {"Square": "TripledInput", "Round": "Identity"}
        ):
            return tf.round(tf.square(x))

    assert run(lambda: gradient(f, 2.5)) == [7.5]
    with tf.autodiff.ForwardAccumulator(x := tf.constant(2.5), 1.0) as accumulator:
        assert accumulator.jvp(f(x)) == 7.5


@tf.RegisterGradient("TripledInput")
def _(op, dy):
    return dy * op.inputs[0] * 3


def test_an_op_has_one_gradient():
    for name in ("TripledInput", "Mul"):
        with pytest.raises(KeyError, match="two gradients"):
            tf.no_gradient(name)


def test_custom_gradients_are_saved(tmp_path):
    model = custom_model.build(tf)
    eager = custom_model.build(tf)
    type(eager).__call__ = type(eager).__call__.python_function
    expected = custom_model.gradients(tf, eager)
    tf.saved_model.save(model, tmp_path / "with")
    found = custom_model.all_gradients(tf, tf.saved_model.load(tmp_path / "with"))
    assert_allclose(found, [expected] * 3, rtol=1e-5)

    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(model, tmp_path / "without", options=options)
    with pytest.warns(UserWarning, match="was not saved"):
        plain = custom_model.gradients(tf, tf.saved_model.load(tmp_path / "without"))
    assert_array_equal(np.sign(plain[:1]), -np.sign(expected[:1]))

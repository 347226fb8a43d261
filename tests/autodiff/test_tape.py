import gc
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore as tf


def test_sources_keep_their_structure(run):
    w, frozen = tf.Variable(2.0), tf.Variable(5.0, trainable=False)
    x, unwatched = tf.constant([1.0, 3.0]), tf.constant(7.0)

    def f():
        with tf.GradientTape() as tape:
            tape.watch(x)
            middle = x * w
            y = middle * middle * frozen + unwatched
        assert [v is w for v in tape.watched_variables()] == [True]
        return tape.gradient(y, {"w": w, "others": (x, middle, frozen, unwatched)})

    found = run(f)
    assert found["w"] == 200
    assert_array_equal(found["others"][:2], [[40, 120], [20, 60]])
    assert found["others"][2:] == (None, None)


def test_a_gradient_uses_the_value_that_was_read(run):
    v = tf.Variable(3.0)

    def f():
        with tf.GradientTape() as tape:
            y = v * v
            v.assign(10.0)
        return tape.gradient(y, v)

    assert run(f) == 6


def test_several_targets_with_weights(run):
    v = tf.Variable([1.0, 2.0])

    def f():
        with tf.GradientTape() as tape:
            targets = [v * v, tf.reduce_sum(v), v]
        return tape.gradient(targets, v, [tf.constant([1.0, 10.0]), None, np.float32([100, 0])])

    assert_array_equal(run(f), [103, 41])


def test_unconnected_gradients(run):
    v, other = tf.Variable(1.0), tf.Variable([1.0, 2.0])

    def f():
        with tf.GradientTape(persistent=True) as tape:
            y = v + tf.stop_gradient(other) + tf.cast(tf.cast(other, tf.int32), tf.float32)
        zero = tf.UnconnectedGradients.ZERO
        return tape.gradient(y, other), tape.gradient(y, other, unconnected_gradients=zero)

    none, zeros = run(f)
    assert none is None
    assert_array_equal(zeros, [0, 0])


def test_nested_tapes_give_a_third_derivative(run):
    x = tf.Variable(0.5)

    def f():
        with tf.GradientTape() as outer:
            with tf.GradientTape() as middle:
                with tf.GradientTape() as inner:
                    y = tf.exp(2 * x) + x**3
                first = inner.gradient(y, x)
            second = middle.gradient(first, x)
        return first, second, outer.gradient(second, x)

    assert_allclose(run(f), [2 * np.e + 0.75, 4 * np.e + 3, 8 * np.e + 6], rtol=1e-6)


def test_a_persistent_tape_records_its_own_gradient(run):
    x = tf.Variable(2.0)

    def f():
        with tf.GradientTape(persistent=True) as tape:
            first = tape.gradient(x**4, x)
        return tape.gradient(first, x)

    assert run(f) == 48


def test_stop_recording_and_reset(run):
    x = tf.Variable(3.0)

    def f():
        with tf.GradientTape(persistent=True) as tape:
            forgotten = x * x
            tape.reset()
            with tape.stop_recording():
                constant = x * x
            y = constant * x + forgotten
        return tape.gradient(y, x)

    assert run(f) == 9


def test_variables_can_be_left_unwatched():
    a, b = tf.Variable(2.0), tf.Variable(3.0)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(a)
        y = a * b
    assert tape.gradient(y, [a, b]) == [3, None]


def test_misuse_is_explained():
    x = tf.Variable([1.0, 2.0])
    with tf.GradientTape(persistent=True) as tape:
        with pytest.raises(ValueError, match="still recording"), tape:
            pass
        y = x * x
    with pytest.raises(ValueError, match="not float"):
        tape.watch(1.0)
    with pytest.raises(TypeError, match="None"):
        tape.gradient(None, x)
    with pytest.raises(ValueError, match="unconnected_gradients"):
        tape.gradient(y, x, unconnected_gradients="nothing")
    with pytest.raises(ValueError, match=r"shape \(3,\)"):
        tape.gradient(y, x, tf.ones(3))
    with pytest.raises(RuntimeError, match="not recording"), tape.stop_recording():
        pass
    with tf.GradientTape() as tape:
        y = x * x
    tape.gradient(y, x)
    with pytest.raises(RuntimeError, match="non-persistent"):
        tape.gradient(y, x)


def test_an_op_without_a_gradient_is_named_only_if_it_is_on_the_way():
    x, w = tf.Variable(1.0), tf.Variable(2.0)
    with tf.GradientTape(persistent=True) as tape:
        y = tf.raw_ops.Bitcast(input=x, type=tf.float32) * w
    assert tape.gradient(y, w) == 1
    with pytest.raises(LookupError, match="Bitcast"):
        tape.gradient(y, x)


def test_gathers_give_rows(run):
    table = tf.Variable(np.arange(8.0).reshape(4, 2))

    def f():
        with tf.GradientTape(persistent=True) as tape:
            y = tf.reduce_sum(tf.gather(table, [[3, 1]]) * 2) + tf.gather(tf.identity(table), 3)
            mixed = y + tf.reduce_sum(table)
        return tape.gradient(y, table), tape.gradient(mixed, table)

    rows, mixed = run(f)
    assert isinstance(rows, tf.IndexedSlices)
    assert sorted(rows.indices.numpy()) == [1, 3, 3]
    assert_array_equal(tf.convert_to_tensor(rows), [[0, 0], [4, 4], [0, 0], [5, 5]])
    assert_array_equal(mixed, [[2, 2], [6, 6], [2, 2], [7, 7]])


def test_jacobians(run):
    x = tf.constant([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    w, unused = tf.Variable([[1.0, 0.0, 2.0], [0.0, 3.0, 1.0]]), tf.Variable([1.0])

    def f():
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = tf.square(x) @ w
        zeros = tape.jacobian(y, unused, unconnected_gradients="zero")
        return tape.jacobian(y, [w, unused]), zeros, tape.batch_jacobian(y, x)

    (of_w, none), zeros, batched = run(f)
    assert_allclose(of_w, np.einsum("bi,jk->bjik", x.numpy() ** 2, np.eye(3)))
    assert none is None
    assert_array_equal(zeros, np.zeros([3, 3, 1]))
    assert_allclose(batched, np.einsum("bi,ij->bji", 2 * x.numpy(), w.numpy()))


def test_a_jacobian_can_be_differentiated(run):
    x = tf.Variable([1.0, 2.0])

    def f():
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                y = x**3 * x[::-1]
            jacobian = inner.jacobian(y, x)
        return outer.jacobian(jacobian, x)

    assert_allclose(run(f), [[[12, 3], [3, 0]], [[0, 12], [12, 12]]])


def test_a_tape_frees_what_it_does_not_need():
    x = tf.Variable([1.0, 2.0])
    gc.disable()
    try:
        with tf.GradientTape() as tape:
            only_added, dead_end, multiplied = x * 2, x * 3, x * 4
            y = tf.sin(multiplied) + only_added
            tf.sin(dead_end)
        references = list(map(weakref.ref, (only_added, dead_end, multiplied)))
        del only_added, dead_end, multiplied
        assert [reference() is None for reference in references] == [True, True, False]
        assert_allclose(tape.gradient(y, x), 4 * np.cos([4, 8]) + 2, rtol=1e-6)
        assert references[2]() is None

        with tf.GradientTape(persistent=True) as tape:
            multiplied = x * 4
            y = tf.sin(multiplied)
        reference = weakref.ref(multiplied)
        del multiplied, tape
        assert reference() is None
    finally:
        gc.enable()


def test_a_long_chain_needs_no_recursion():
    x = tf.Variable(1.0)
    with tf.GradientTape(persistent=True) as tape:
        y = x.read_value()
        for _ in range(5000):
            y = -y
    assert tape.gradient(y, x) == 1
    del y


def test_a_long_chain_is_freed_without_recursion():
    def drop_chain():
        with tf.GradientTape() as tape:
            y = x.read_value()
            for _ in range(100_000):
                y = -y
            del y
        finished.append(tape)

    x, finished = tf.Variable(1.0), []
    usual = threading.stack_size(1 << 20)
    try:
        thread = threading.Thread(target=drop_chain)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert finished


def test_a_cycle_through_a_step_is_collected():
    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        factor = x * 3
        factor.owner = factor * x  # whose step keeps `factor`
    reference = weakref.ref(factor)
    del factor
    gc.collect()
    assert reference() is None
    assert len(tape.watched_variables()) == 1


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_operators_record_variables_and_numbers_on_either_side(dtype):
    a, b = np.array([[1, 2], [4, 8]], dtype), np.array([[2, 1], [0.5, 4]], dtype)
    x, v = tf.constant(a), tf.Variable(b)
    # The first call of an op leaves a shortcut for the second.
    for _ in range(2):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = (x @ v) + (x / v) - (v * x) + (3 - x) * 2 + (x[None] @ v)[0]
        dx, dv = tape.gradient(y, [x, v])
        ones = np.ones_like(a)
        assert_array_equal(dx, 2 * ones @ b.T + 1 / b - b - 2)
        assert_array_equal(dv, 2 * a.T @ ones - a / b**2 - a)


def test_many_uses_of_a_tensor_add_up():
    v = tf.Variable(np.ones((3, 2), "f"))
    with tf.GradientTape() as tape:
        terms = [tf.reduce_sum(v * i if i % 3 else tf.gather(v, [1]) * i) for i in range(14)]
    dense, rows = sum(i for i in range(14) if i % 3), sum(range(0, 14, 3))
    expected = np.array([[dense] * 2, [dense + rows] * 2, [dense] * 2])
    assert_array_equal(tape.gradient(terms, v), expected)


def test_a_tape_records_only_its_own_thread():
    x, results = tf.Variable(2.0), []
    with tf.GradientTape() as tape:
        thread = threading.Thread(target=lambda: results.append(x * x))
        thread.start()
        thread.join()
        y = results[0] * x
    assert tape.gradient(y, x) == 4


def test_forward_mode_nests_with_itself_and_with_tapes(run):
    x, direction = tf.Variable([1.0, 2.0]), tf.constant([1.0, 10.0])

    def f():
        with tf.autodiff.ForwardAccumulator(x, direction) as outer:
            with tf.autodiff.ForwardAccumulator(x, direction) as inner, tf.GradientTape() as tape:
                y = tf.reduce_sum(x**3)
            gradient = tape.gradient(y, x)
        with tf.GradientTape() as tape, tf.autodiff.ForwardAccumulator(x, direction) as under:
            slope = under.jvp(tf.reduce_sum(x**3))
        assert inner.jvp(direction) is None
        return inner.jvp(y), outer.jvp(inner.jvp(y)), outer.jvp(gradient), tape.gradient(slope, x)

    first, second, forward_over_reverse, reverse_over_forward = run(f)
    assert (first, second) == (123, 1206)
    assert_array_equal([forward_over_reverse, reverse_over_forward], [[6, 120]] * 2)


def test_forward_mode_reports_a_missing_gradient_when_asked():
    x = tf.constant(2.0)
    with tf.autodiff.ForwardAccumulator(x, 1.0) as accumulator:
        good, bad = x * x, tf.raw_ops.Bitcast(input=x, type=tf.float32) * x
    assert accumulator.jvp(good) == 4
    with pytest.raises(LookupError, match="Bitcast"):
        accumulator.jvp(bad)


def test_the_checker_sees_a_wrong_gradient():
    @tf.custom_gradient
    def wrong(x):
        return x * x, lambda dy: dy * x

    (theoretical,), (numerical,) = tf.test.compute_gradient(lambda x: wrong(x)[:2], [[1.0, 2, 3]])
    assert_array_equal(theoretical, [[1, 0, 0], [0, 2, 0]])
    assert_allclose(numerical, [[2, 0, 0], [0, 4, 0]], atol=1e-3)

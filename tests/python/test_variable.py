"""Eager variables."""

import copy

import numpy as np
import pytest

import tfcore as tf


def test_updates_do_not_change_earlier_reads():
    variable = tf.Variable([1.0, 2.0])
    before = variable.read_value()
    variable.assign_add([1, 1]).assign_sub(tf.constant([0.5, 0.5]))
    assert variable.numpy().tolist() == [1.5, 2.5]
    assert variable.assign(np.zeros(2)).numpy().tolist() == [0, 0]
    assert before.numpy().tolist() == [1, 2]


def test_variables_of_one_name_are_distinct():
    first, second = tf.Variable(1, name="v"), tf.Variable(lambda: 2, name="v", trainable=False)
    clone = copy.deepcopy(second)
    second.assign(3)
    assert (int(first), int(second), int(clone)) == (1, 3, 2)
    assert (clone.name, clone.trainable, first.trainable) == ("v:0", False, True)


def test_it_reads_as_a_tensor():
    variable = tf.Variable([[1, 2]], dtype=tf.float64)
    assert (np.ones(2) + variable * 2).numpy().tolist() == [[3, 5]]
    assert float(variable[0, 1]) == 2
    assert float(tf.reduce_sum(variable)) == 3
    assert (variable == [[1, 0]]).numpy().tolist() == [[True, False]]
    assert np.asarray(variable).dtype == np.float64
    assert repr(tf.Variable(1, name="a")) == "<tf.Variable 'a:0' shape=() dtype=int32, numpy=1>"


def test_an_assignment_keeps_to_the_declared_shape_and_dtype():
    variable = tf.Variable([1.0, 2.0])
    with pytest.raises(ValueError, match=r"shape \(1,\)"):
        variable.assign([1.0])
    with pytest.raises(ValueError, match="int32"):
        variable.assign(tf.constant([1, 2]))
    with pytest.raises(tf.errors.InvalidArgumentError):
        variable.assign_add([1.0])
    assert variable.numpy().tolist() == [1, 2]
    assert tf.Variable([1], shape=[None]).assign([1, 2, 3]).numpy().shape == (3,)


def test_parts_are_assigned_in_place():
    variable = tf.Variable(np.zeros((3, 2), np.float32))
    variable[::2, -1].assign([1, 2])
    variable.scatter_add(tf.IndexedSlices([[1.0, 1.0], [2.0, 2.0]], [1, 1]))
    tf.function(lambda: variable[0, 0].assign(9))()
    assert variable.scatter_nd_sub([[2, 1]], [5]).numpy().tolist() == [[9, 1], [3, 3], [0, -3]]
    with pytest.raises(TypeError, match="IndexedSlices"):
        variable.scatter_update([1.0])


def test_gradients_reach_the_result_of_an_update():
    variable = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        square = variable.assign_add(2.0) * variable
    assert float(tape.gradient(square, variable)) == 6


def test_references_are_keys():
    first, second = tf.Variable(1), tf.Variable(1)
    assert {first.ref(): "a", second.ref(): "b"}[first.ref()] == "a"
    assert second.ref().deref() is second


def test_creators_run_from_the_innermost():
    def suffix(text):
        return lambda create, **options: create(**options | {"name": options["name"] + text})

    with tf.variable_creator_scope(suffix("_outer")), tf.variable_creator_scope(suffix("_inner")):
        variable = tf.Variable(1, False, name="v")
    assert (variable.name, variable.trainable) == ("v_inner_outer:0", False)
    assert tf.Variable(1, name="v").name == "v:0"

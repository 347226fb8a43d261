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

import numpy as np

import tfcore as tf


def test_the_devices_are_listed():
    names = [device.name for device in tf.config.list_logical_devices("EXAMPLE")]
    assert names == ["/device:EXAMPLE:0", "/device:EXAMPLE:1"]


def test_ops_run_on_the_device_that_is_asked_for():
    with tf.device("EXAMPLE:1"):
        y = tf.constant([[1.0], [2.0]]) * [10.0, 20.0] - tf.fill([2], 1.0)
    assert y.device.endswith("/device:EXAMPLE:1")
    assert y.numpy().tolist() == [[9, 19], [19, 39]]


def test_an_op_without_a_kernel_falls_back_to_the_cpu():
    with tf.device("EXAMPLE:0"):
        y = tf.sqrt(tf.constant([4.0, 9.0]))
    assert y.device.endswith("/device:CPU:0")
    assert y.numpy().tolist() == [2, 3]


def test_a_variable_is_updated_on_its_device():
    v = tf.Variable(np.ones(3, np.float32))
    before = v.read_value()
    v.assign_add([1.0, 2.0, 3.0])
    assert v.device.endswith("/device:EXAMPLE:0")
    assert v.numpy().tolist() == [2, 3, 4]
    assert before.numpy().tolist() == [1, 1, 1]

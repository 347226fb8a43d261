import numpy as np
import pytest

import tfcore as tf


def test_values_move_towards_zero():
    x = np.linspace(-2, 2, 12, dtype=np.float32).reshape(3, 4)
    y = tf.raw_ops.SoftShrink(x=x, threshold=0.75)
    np.testing.assert_allclose(y.numpy(), np.sign(x) * np.maximum(np.abs(x) - 0.75, 0))


def test_a_traced_function_knows_the_shape():
    shrink = tf.function(lambda x: tf.raw_ops.SoftShrink(x=x))
    traced = shrink.get_concrete_function(tf.TensorSpec([None, 2], tf.float32))
    assert traced.outputs[0].shape.as_list() == [None, 2]
    assert traced(tf.constant([[3.0, -0.25]])).numpy().tolist() == [[2.5, 0.0]]


def test_a_negative_threshold_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError, match="must not be negative"):
        tf.raw_ops.SoftShrink(x=1.0, threshold=-1.0)

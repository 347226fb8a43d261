"""A model with custom gradients, a conditional and a loop, for either runtime."""

import numpy as np


def build(tf):
    class Model(tf.Module):
        def __init__(self):
            self.scale = tf.Variable([1.5, -0.5])
            self.table = tf.Variable([[0.1, 0.2], [0.3, 0.4]])

        @tf.function(input_signature=[tf.TensorSpec([None, 2])])
        def __call__(self, x):
            @tf.custom_gradient
            def reverse(y):
                e = tf.exp(y)

                def gradient(dy, variables):
                    return -dy * e * y, [tf.reduce_sum(dy, 0) * 7]

                return e * self.scale, gradient

            x = reverse(x * 0.5)
            for i in tf.range(2):
                x = tf.tanh(x + tf.gather(self.table, i))
                x = x * self.scale if x[0, 0] > 0.9 else tf.sin(x) - self.scale
            return x

    return Model()


def gradients(tf, model, persistent=False):
    x = tf.constant([[0.2, 0.4], [-0.3, 0.1]])
    with tf.GradientTape(persistent) as tape:
        tape.watch(x)
        y = model(x)
    found = tape.gradient(y, [x, model.scale, model.table])
    return tf.concat([tf.reshape(tf.convert_to_tensor(g), [-1]) for g in found], 0)


def all_gradients(tf, model):
    """By each way that a loaded function is differentiated."""
    traced = tf.function(lambda: gradients(tf, model))
    return np.array([gradients(tf, model), gradients(tf, model, persistent=True), traced()])

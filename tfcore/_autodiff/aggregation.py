"""The choices that `tf.gradients` accepts for how to add up a tensor's gradients."""


class AggregationMethod:
    """They affect only TensorFlow's use of memory, and tfcore treats them all alike."""

    ADD_N = DEFAULT = 0
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2

"""Cases for csrc/ops/collective, in groups of one. tests/distribute has larger groups."""

import itertools

from tests.compat import scenario

# TensorFlow remembers what each key was used for.
_keys = itertools.count(1)


def alone():
    return {"group_size": 1, "group_key": 1, "instance_key": next(_keys)}


@scenario("CollectiveReduceV2")
def reduce_alone(tf, g):
    x = g.array(g.shape(empty=False), g.choice(["float32", "float64", "int32", "int64"]))
    return [
        tf.raw_ops.CollectiveReduceV2(
            input=x, **alone(), ordering_token=[], merge_op=merge, final_op=final
        )
        for merge, final in itertools.product(["Add", "Mul", "Min", "Max"], ["Id", "Div"])
    ]


@scenario("CollectiveGatherV2", "CollectiveBcastSendV2")
def move_alone(tf, g):
    x = g.array(g.shape(1, 3, empty=False), g.choice(["float16", "float64", "int32", "int64"]))
    return [
        tf.raw_ops.CollectiveGatherV2(input=x, **alone(), ordering_token=[]),
        tf.raw_ops.CollectiveBcastSendV2(input=x, **alone()),
    ]


@scenario("CollectiveReduceScatterV2", "CollectiveBcastRecvV2")
def inferred_shapes(tf, g):
    """TensorFlow runs neither of these on one CPU."""
    shape = g.shape(1, 3)
    with tf.Graph().as_default():
        received = tf.raw_ops.CollectiveBcastRecvV2(**alone(), shape=shape, T=tf.float32)
        part = tf.raw_ops.CollectiveReduceScatterV2(
            input=received, **alone(), ordering_token=[], merge_op="Add", final_op="Id"
        )
    return [received.shape.as_list(), part.dtype.name, part.shape.is_compatible_with(shape)]

import pytest

import tfcore as tf

v1 = tf.compat.v1


def placeholder_def(producer):
    graph_def = v1.GraphDef()
    graph_def.versions.producer = producer
    node = graph_def.node.add(name="x", op="Placeholder")
    node.attr["dtype"].type = 1
    node.attr["shape"].shape.SetInParent()
    return graph_def


@pytest.mark.parametrize(("producer", "rank"), [(0, None), (21, None), (22, 0)])
def test_an_empty_placeholder_shape_once_meant_unknown(producer, rank):
    with tf.Graph().as_default():
        (x,) = tf.import_graph_def(placeholder_def(producer), return_elements=["x:0"])
    assert x.shape.rank == rank


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ({"name": "x", "op": "NoOp"}, "two nodes named 'x'"),
        ({"name": "y", "op": "NoOp", "input": ["^z"]}, "not in the GraphDef"),
        ({"name": "y", "op": "Neg", "input": ["x"]}, "needs the attribute 'T'"),
        ({"name": "y", "op": "LogicalNot", "input": ["x"]}, "must be bool"),
        ({"name": "y", "op": "LogicalNot", "input": ["x:1"]}, "does not exist"),
        ({"name": "y", "op": "LogicalNot"}, "needs 1 inputs"),
    ],
)
def test_a_bad_graph_is_refused_whole(node, message):
    graph_def = placeholder_def(30)
    graph_def.node.add(**node)
    with tf.Graph().as_default() as graph, pytest.raises(ValueError, match=message):
        tf.import_graph_def(graph_def)
    assert graph.get_operations() == []


def test_partly_known_shapes_flow_through_shape_arithmetic():
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32, [None, 4, 6])
        shape = tf.shape(x)
        target = tf.stack([shape[0], shape[2], tf.size(tf.zeros([2, 2]))])
        assert tf.reshape(x, target).shape.as_list() == [None, 6, 4]

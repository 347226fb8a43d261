"""Building, inspecting and importing graphs."""

import numpy as np
import pytest

import tfcore.compat.v1 as tf


@pytest.fixture
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture(scope="module")
def doubler():
    with tf.Graph().as_default() as graph:
        tf.multiply(tf.placeholder(tf.float32, [None], "x"), 2, name="y")
    return graph.as_graph_def()


def test_tensors_know_their_shapes_and_neighbours(graph):
    x = tf.placeholder(tf.float32, [None, 3], name="x")
    y = tf.matmul(x, np.ones((4, 3), np.float32), transpose_b=True, name="y")
    assert repr(y) == "<tf.Tensor 'y:0' shape=(None, 4) dtype=float32>"
    assert (y.op.type, y.op.inputs[0], x.consumers()) == ("MatMul", x, [y.op])
    assert y.op.get_attr("transpose_b") is True
    assert x.op.get_attr("dtype") is tf.float32
    assert y.op.node_def.input[0] == "x"
    assert graph.get_tensor_by_name("y:0") is y
    assert graph.get_operations()[0] is graph.get_operation_by_name("x")
    x.set_shape([5, None])
    assert x.shape == [5, 3]
    with pytest.raises(ValueError, match="incompatible"):
        x.set_shape([6, 3])


def test_names_are_unique_within_scopes(graph):
    names = [tf.constant(1, name=name).op.name for name in ("a", "a_1", "a", "a")]
    with graph.name_scope("s") as scope, tf.name_scope("t"):
        names.append(tf.constant(1).op.name)
    with graph.name_scope("s"):
        names.append(tf.constant(1).op.name)
    with graph.name_scope(scope):
        names.append(tf.constant(1).op.name)
    assert names == ["a", "a_1", "a_2", "a_3", "s/t/Const", "s_1/Const", "s/Const"]
    with pytest.raises(ValueError, match="not a valid name"):
        tf.constant(1, name="a b")


@pytest.mark.parametrize(
    ("method", "name", "error"),
    [
        ("get_tensor_by_name", "nothing:0", KeyError),
        ("get_tensor_by_name", "c:1", KeyError),
        ("get_tensor_by_name", "c", ValueError),
        ("get_tensor_by_name", 3, TypeError),
        ("get_operation_by_name", "nothing", KeyError),
        ("get_operation_by_name", "c:0", ValueError),
    ],
)
def test_failed_lookups(graph, method, name, error):
    tf.constant(1, name="c")
    with pytest.raises(error):
        getattr(graph, method)(name)


def test_a_refused_op_adds_no_node(graph):
    x, y, n = tf.zeros([2]), tf.zeros([3]), tf.constant(1)
    count = len(graph.get_operations())
    with pytest.raises(ValueError, match=r"\[2\].*\[3\]"):
        x + y
    with pytest.raises(TypeError, match="has dtype int32, but must have float32"):
        x + n
    with pytest.raises(TypeError, match="has dtype int32"):
        tf.sqrt(n)
    with tf.Graph().as_default():
        stranger = tf.zeros([2])
    with pytest.raises(ValueError, match="another graph"):
        x + stranger
    assert len(graph.get_operations()) == count


def test_symbolic_tensors_have_no_value(graph):
    x = tf.placeholder(tf.int32)
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError):
        bool(x)
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError):
        list(x)
    with pytest.raises(NotImplementedError):
        np.asarray(x)
    assert not tf.executing_eagerly()


def test_create_op_takes_messages_and_infers_types(graph):
    inputs = [tf.constant([1, 2]), tf.constant([3, 4])]
    op = graph.create_op("Pack", inputs, attrs={"axis": tf.AttrValue(i=1)}, name="p")
    assert tf.Session().run(op.outputs[0]).tolist() == [[1, 3], [2, 4]]
    with pytest.raises(tf.errors.NotFoundError, match="NoSuchOp"):
        graph.create_op("NoSuchOp", [])


def test_collections_and_finalize(graph):
    a, b = tf.constant(1, name="a"), tf.constant(1, name="b")
    tf.add_to_collection("k", a)
    graph.add_to_collection("k", b)
    assert (tf.get_collection("k"), graph.get_collection("k", "b")) == ([a, b], [b])
    graph.finalize()
    with pytest.raises(RuntimeError, match="finalized"):
        tf.constant(1)


def test_as_graph_def_adds_shapes(graph):
    tf.placeholder(tf.int32, [None, 2])
    (shape,) = graph.as_graph_def(add_shapes=True).node[0].attr["_output_shapes"].list.shape
    assert tf.TensorShape(shape) == [None, 2]


def test_import_prefixes_maps_and_returns(graph, doubler):
    assert tf.import_graph_def(doubler) is None
    y, op = tf.import_graph_def(doubler, {"x:0": tf.constant([4.0])}, ["y:0", "x"])
    assert (y.name, op.name) == ("import_1/y:0", "import_1/x")
    assert tf.Session().run(y).tolist() == [8]
    names = [tf.import_graph_def(doubler, return_elements=["y"], name="")[0].name for _ in "ab"]
    assert names == ["y", "y_1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"return_elements": ["z:0"]}, "'z'"),
        ({"return_elements": ["y:1"]}, "y:1"),
        ({"input_map": {"z:0": 1.0}}, "z:0"),
        ({"input_map": {"x:0": 1}}, "int32"),
    ],
)
def test_bad_imports(graph, doubler, options, message):
    with pytest.raises(ValueError, match=message):
        tf.import_graph_def(doubler, **options)


def test_import_needs_a_message(graph):
    with pytest.raises(TypeError, match="GraphDef"):
        tf.import_graph_def(b"bytes")


def test_an_op_that_we_lack_fails_only_when_needed(graph, doubler):
    graph_def = tf.GraphDef()
    graph_def.CopyFrom(doubler)
    graph_def.node.add(name="odd", op="Addons>Odd", input=["y"])
    tf.import_graph_def(graph_def, name="")
    assert tf.Session().run("y:0", {"x:0": [1]}).tolist() == [2]
    with pytest.raises(tf.errors.NotFoundError, match="Addons>Odd"):
        tf.Session().run("odd:0", {"x:0": [1]})


def test_the_default_graph():
    first = tf.get_default_graph()
    with tf.Graph().as_default() as inner:
        assert tf.get_default_graph() is inner
        with pytest.raises(AssertionError):
            tf.reset_default_graph()
    tf.reset_default_graph()
    assert tf.get_default_graph() not in (first, inner)
    with pytest.raises(RuntimeError, match="needs a graph"):
        tf.placeholder(tf.float32)

"""What an optimizer plugin sees and may do. test_optimizers.py runs this with its C half loaded."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tfcore._protos import message_class

v1 = tf.compat.v1
runtime = ctypes.CDLL(str(Path(tf.sysconfig.get_lib(), "libtfcore.so")))
runtime.TF_NewGraphProperties.restype = runtime.TF_NewFunctionLibraryDefinition.restype = c_void_p
plugin = ctypes.CDLL(tf.plugins.status()[0]["path"])


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t), ("deallocator", c_void_p))

    def read(self):
        return ctypes.string_at(self.data, self.length)


class View:
    """One call of the optimizer. Its methods work only during that call."""

    def __init__(self, buffer, item, status):
        self.buffer, self.item, self.status = buffer, c_void_p(item), c_void_p(status)
        self.graph = v1.GraphDef.FromString(buffer.contents.read())
        self.nodes = {node.name: node for node in self.graph.node}
        self.fetches, self.kept = self.names("FetchNodes"), self.names("NodesToPreserve")
        self.output = None

    def names(self, kind):
        count, size = c_int(), c_size_t()
        runtime[f"TF_Get{kind}ListSize"](self.item, byref(count), byref(size), self.status)
        starts, lengths = (c_void_p * count.value)(), (c_size_t * count.value)()
        storage = ctypes.create_string_buffer(size.value)
        runtime[f"TF_Get{kind}List"](self.item, starts, lengths, count, storage, size, self.status)
        return [ctypes.string_at(*pair).decode() for pair in zip(starts, lengths, strict=True)]

    def properties(self, name, side, assume_valid_feeds=True):
        """The dtype, shape and value of each input or output of a node."""
        handle = c_void_p(runtime.TF_NewGraphProperties(self.item))
        runtime.TF_InferStatically(handle, assume_valid_feeds, False, True, False, self.status)
        count = c_int()
        runtime[f"TF_Get{side}PropertiesListSize"](handle, name.encode(), byref(count), self.status)
        buffers = [Buffer() for _ in range(count.value)]
        pointers = (POINTER(Buffer) * count.value)(*map(ctypes.pointer, buffers))
        runtime[f"TF_Get{side}PropertiesList"](handle, name.encode(), pointers, count, self.status)
        runtime.TF_DeleteGraphProperties(handle)
        return [decode_properties(buffer.read()) for buffer in buffers]

    def op_def(self, name):
        library = c_void_p(runtime.TF_NewFunctionLibraryDefinition(self.buffer, self.status))
        buffer = Buffer()
        runtime.TF_LookUpOpDef(library, name.encode(), byref(buffer), self.status)
        runtime.TF_DeleteFunctionLibraryDefinition(library)
        code = runtime.TF_GetCode(self.status)
        self.fail(0, "")
        return code or message_class("OpDef").FromString(buffer.read())

    def fail(self, code, message):
        runtime.TF_SetStatus(self.status, code, c_char_p(message.encode()))


def decode_properties(data):
    """The dtype is a varint of one byte, and the shape and value are short messages."""
    shape = message_class("TensorShapeProto").FromString(data[4 : 4 + data[3]])
    value = data[6 + data[3] :]
    value = (
        tf.make_ndarray(message_class("TensorProto").FromString(value)).tolist() if value else None
    )
    return tf.as_dtype(data[1]), None if shape.unknown_rank else [d.size for d in shape.dim], value


@pytest.fixture
def optimizer():
    """Sets what the plugin does to each View, and returns the list that those are added to."""
    views, alive, failures = [], [], []

    def install(change=lambda view: None):
        @ctypes.CFUNCTYPE(None, POINTER(Buffer), c_void_p, POINTER(Buffer), c_void_p)
        def callback(graph, item, output, status):
            try:
                views.append(view := View(graph, item, status))
                change(view)
                data = view.graph.SerializeToString() if view.output is None else view.output
                alive.append(data)
                output[0] = Buffer(ctypes.cast(c_char_p(data), c_void_p), len(data))
            except Exception as error:
                failures.append(error)

        alive.append(callback)
        c_void_p.in_dll(plugin, "optimize").value = ctypes.cast(callback, c_void_p).value
        return views

    yield install
    c_void_p.in_dll(plugin, "optimize").value = None
    options = tf.config.optimizer.get_experimental_options()
    tf.config.optimizer.set_experimental_options(dict.fromkeys(options))
    assert not failures
    assert c_int.in_dll(plugin, "created").value == c_int.in_dll(plugin, "destroyed").value


def sine_to_cosine(view):
    for node in view.graph.node:
        node.op = node.op.replace("Sin", "Cos")


def sine():
    return tf.function(lambda x: tf.sin(x * 2 + x))


def test_a_function_as_the_plugin_sees_it(optimizer):
    v = tf.Variable([1.0, 2.0])
    inner = tf.function(lambda t: tf.sin(t, name="wave"))
    seen = {}

    @tf.function
    def f(x):
        v.assign_add([1.0, 1.0])
        return tf.add(inner(tf.multiply(x, 2.0, name="twice")), v, name="sum")

    def look(view):
        seen.update(twice=view.properties("twice", "Input"), sum=view.properties("sum", "Input"))
        seen.update(
            result=view.properties(view.fetches[0], "Output"), none=view.properties("?", "Input")
        )

    views = optimizer(look)
    for _ in range(3):
        result = f(tf.zeros([3, 2]))
    assert result.numpy().tolist() == [[4, 5]] * 3
    (view,) = views
    assert [view.nodes[name].op for name in view.fetches] == ["_Retval"]
    assert {view.nodes[name].op for name in view.kept} == {
        "_Arg",
        "_Retval",
        "AssignAddVariableOp",
        "ReadVariableOp",
    }
    assert {node.device for node in view.graph.node} == {
        "/job:localhost/replica:0/task:0/device:CPU:0"
    }
    # The call is gone, with nothing left in between.
    assert view.nodes["sum"].input[0] == "PartitionedCall/wave"
    assert list(view.nodes["PartitionedCall/wave"].input) == ["twice"]
    assert seen == {
        "twice": [(tf.float32, [3, 2], None), (tf.float32, [], 2.0)],
        "sum": [(tf.float32, [3, 2], None), (tf.float32, [2], None)],
        "result": [],
        "none": [],
    }


def test_a_session_as_the_plugin_sees_it(optimizer):
    shapes = []

    def change(view):
        shapes.extend(view.properties("y", "Output", valid)[0][1] for valid in (True, False))
        sine_to_cosine(view)

    views = optimizer(change)
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 2], name="x")
        first, second = tf.split(tf.exp(x), 2, axis=1, name="halves")
        y = tf.sin(first * second, name="y")
        tf.tan(x, name="unused")
        assert session.run(y, {x: [[0, 0]], second: [[0]]}).tolist() == [[1]]
        assert session.graph.get_operation_by_name("y").type == "Sin"
    (view,) = views
    assert (view.fetches, view.kept) == (["y:0"], ["halves/fed_1", "x", "y"])
    assert "unused" not in view.nodes
    assert shapes == [[-1, 1], None]


def test_the_bodies_of_loops_and_the_library(optimizer):
    op_defs = []

    def change(view):
        sine_to_cosine(view)
        if view.graph.library.function:
            names = [view.graph.library.function[0].signature.name, "Sin", "_Arg"]
            op_defs.extend(view.op_def(name).name == name for name in names)
            op_defs.append(view.op_def("Nothing") == 5)

    optimizer(change)
    f = tf.function(
        lambda x: tf.while_loop(
            lambda i, x: i < 2, lambda i, x: (i + 1, tf.sin(x)), (tf.constant(0), x)
        )
    )
    assert f(tf.constant(0.0))[1].numpy() == pytest.approx(np.cos(1))
    assert op_defs == [True] * 4


def test_effects_keep_their_order_when_calls_are_inlined(optimizer):
    optimizer(lambda view: view.graph.node.reverse())
    v = tf.Variable(1.0)
    double, bump = tf.function(lambda: v.assign(v * 2)), tf.function(lambda: v.assign_add(1.0))

    @tf.function
    def f():
        bump()
        middle = v.read_value()
        double()
        bump()
        return middle, v.read_value()

    assert [float(value) for value in f()] == [2, 5]


def test_a_plugin_may_bring_its_own_function(optimizer):
    cosine = tf.function(lambda x: tf.cos(x)).get_concrete_function(tf.TensorSpec([])).function_def

    def change(view):
        for node in view.graph.node:
            if node.op == "Sin":
                view.graph.library.function.append(cosine)
                node.op = cosine.signature.name
                node.attr.clear()

    optimizer(change)
    assert sine()(tf.constant(0.0)) == 1


def test_loaded_models_are_optimized(optimizer, tmp_path):
    module = tf.Module()
    module.f = tf.function(lambda x: tf.sin(x * 2 + x), input_signature=[tf.TensorSpec([])])
    tf.saved_model.save(module, str(tmp_path), signatures=module.f)
    optimizer(sine_to_cosine)
    loaded = tf.saved_model.load(str(tmp_path))
    assert (
        loaded.f(0.0) == loaded.signatures["serving_default"](x=tf.constant(0.0))["output_0"] == 1
    )


@pytest.mark.parametrize(
    "options",
    [{"disable_meta_optimizer": True}, {"use_plugin_optimizers": False}, {"min_graph_nodes": 50}],
)
def test_options_keep_the_plugin_away(optimizer, options):
    optimizer(sine_to_cosine)
    f = sine()
    assert f(tf.constant(0.0)) == 1
    tf.config.optimizer.set_experimental_options(options)
    assert f(tf.constant(0.0)) == 0


def test_a_sessions_own_options(optimizer):
    optimizer(sine_to_cosine)
    config = v1.ConfigProto()
    with tf.Graph().as_default():
        y = tf.sin(tf.constant(0.0))
        assert v1.Session(config=config).run(y) == 0
        config.graph_options.rewrite_options.min_graph_nodes = -1
        assert v1.Session(config=config).run(y) == 1
        optimizer(lambda view: view.fail(13, "no luck"))
        config.graph_options.rewrite_options.fail_on_optimizer_errors = True
        with pytest.raises(tf.errors.InternalError, match="plugin for CPU failed: no luck"):
            v1.Session(config=config).run(y)


def edit(name, **fields):
    def change(view):
        sine_to_cosine(view)
        for field in fields:
            view.nodes[name].ClearField(field)
        view.nodes[name].MergeFrom(v1.NodeDef(**fields))

    return change


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda view: view.fail(10, "nothing to change"), None),
        (lambda view: view.fail(13, "no luck"), "no luck"),
        (lambda view: setattr(view, "output", b"\xff\xff"), "failed"),
        (lambda view: setattr(view, "output", b""), "no node named"),
        (edit("Sin", op="Unheard"), "Unheard"),
        (edit("Sin", input=["nowhere"]), "nowhere"),
        (edit("mul", input=["x", "Sin"]), "cycle"),
    ],
)
def test_a_plugin_that_fails_changes_nothing(optimizer, capfd, change, warning):
    views = optimizer(change)
    assert sine()(tf.constant(0.0)) == 0
    assert len(views) == 1
    printed = capfd.readouterr().err
    assert warning in printed if warning else not printed

"""Checks of the ops in probe_kernels.c. test_kernel_abi.py runs them where that plugin is found."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tfcore as tf
from tfcore._protos import message_class

ops, v1 = tf.raw_ops, tf.compat.v1


def copies():
    return int(ops.ProbeCount()[3])


def test_writes_reach_the_variable_and_no_earlier_read():
    v = tf.Variable([1.0, 2.0])
    read = tf.function(lambda: v + 0)
    value = tf.constant([10.0, 20.0])
    ops.ProbeAssign(v=v.handle, x=value)
    assert read().numpy().tolist() == [10, 20]
    before = copies()
    ops.ProbeUpdate(v=v.handle, x=[1.0, 2.0])
    assert value.numpy().tolist() == [10, 20]
    ops.ProbeUpdate(v=v.handle, x=[1.0, 2.0])
    assert copies() == before + 1
    assert read().numpy().tolist() == [16, 32]


def test_a_mismatch_fails_the_op_and_leaves_the_variable_usable():
    v = tf.Variable([1.0, 2.0])
    for op in (ops.ProbeAssign, ops.ProbeUpdate):
        with pytest.raises(tf.errors.InvalidArgumentError, match="3"):
            op(v=v.handle, x=[1.0, 2.0, 3.0])
        with pytest.raises(tf.errors.InvalidArgumentError, match="int32"):
            op(v=tf.Variable([1, 2]).handle, x=[1.0, 2.0])
    empty = ops.VarHandleOp(dtype=tf.float32, shape=[2])
    with pytest.raises(tf.errors.FailedPreconditionError):
        ops.ProbeAddToBoth(a=empty, b=v.handle, term=[1.0, 1.0])
    assert v.numpy().tolist() == [1, 2]


def test_locked_updates_from_many_threads_lose_nothing():
    a, b, one = tf.Variable(np.zeros(4096, "f")), tf.Variable(np.zeros(4096, "f")), tf.ones([4096])

    def work(pair):
        for _ in range(100):
            ops.ProbeAddToBoth(a=pair[0].handle, b=pair[1].handle, term=one)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [(a, b), (b, a), (a, a), (a, b)]))
    assert (set(a.numpy()), set(b.numpy())) == ({500}, {300})
    earlier = a.read_value()
    ops.ProbeSwap(a=a.handle, b=b.handle)
    assert (set(a.numpy()), set(b.numpy()), set(earlier.numpy())) == ({300}, {500}, {500})


def test_references_and_temporary_variables():
    with tf.Graph().as_default(), v1.Session() as session:
        kept = ops.ProbeAssignRef(v=ops.VariableV2(shape=[2], dtype=tf.float32), x=[1.0, 2.0])
        temporary = ops.ProbeAddToRefs(a=ops.ProbeTemporary(), b=kept, term=[0.5, 1.0])
        assert session.run(ops.ProbeDestroy(v=temporary)).tolist() == [7.5, 8]
        assert session.run(kept.op.inputs[0]).tolist() == [1.5, 3]


def test_a_resource_lives_as_long_as_its_session():
    with tf.Graph().as_default():
        count = ops.ProbeCount()
        for deleted in range(2):
            with v1.Session() as session:
                runs = [session.run(count)[:3].tolist() for _ in range(2)]
            gc.collect()
            assert runs == [[n, tf.errors.ALREADY_EXISTS, deleted] for n in (11, 12)]


def test_the_plugin_does_the_arithmetic_inside_variants():
    values = np.arange(12, dtype="f").reshape(3, 2, 2)
    lists = [ops.TensorListFromTensor(tensor=value, element_shape=[2]) for value in values]

    def stack(handle):
        return ops.TensorListStack(input_handle=handle, element_shape=[2], element_dtype=tf.float32)

    np.testing.assert_array_equal(stack(ops.ProbeCombine(lists=lists)), values.prod(0))
    np.testing.assert_array_equal(stack(ops.ProbeCombine(lists=lists[:1])), np.ones((2, 2)))
    np.testing.assert_array_equal(stack(ops.AddN(inputs=lists)), values.sum(0))


@pytest.mark.parametrize("name", ["ProbeLater", "ProbeDeferred"])
def test_a_kernel_may_finish_on_another_thread(name):
    op = getattr(ops, name)
    assert tf.function(lambda x: op(x=op(x=x) - 1))(tf.constant(2.0)).numpy() == 3
    with pytest.raises(tf.errors.AbortedError, match="zero"):
        op(x=0.0)


def test_the_kernels_of_a_step_share_a_rendezvous():
    with tf.Graph().as_default(), v1.Session() as session:
        with tf.control_dependencies([ops.ProbeSend(x=[1.0, 2.0])]):
            received = ops.ProbeReceive()
        assert session.run(received).tolist() == [1, 2]


def test_a_kernel_sees_its_node_and_its_run():
    config = v1.ConfigProto(allow_soft_placement=True)
    function = tf.function(lambda: tf.constant(1)).get_concrete_function()
    with tf.Graph().as_default() as graph, v1.Session(config=config) as session:
        function()
        v = ops.VarHandleOp(dtype=tf.int8, shape=[5], shared_name="weights", name="weights")
        outputs = ops.ProbeInspect(v=v, values=[1.0, 2.0], f=function, shape=[3, 8], name="probe")
        (numbers, texts), (again, _) = session.run(outputs), session.run(outputs)
    codes = [tf.errors.FAILED_PRECONDITION, tf.errors.OUT_OF_RANGE]
    assert numbers[:-1].tolist() == [1, 3, *codes, 1, 0, tf.float64.as_datatype_enum, 1]
    assert numbers[-1] != again[-1]
    kinds = ["ResourceHandleProto", "FunctionDefLibrary", "ConfigProto", "NodeDef", "NameAttrList"]
    handle, library, seen_config, node, name = (
        message_class(kind).FromString(bytes(text))
        for kind, text in zip(kinds, texts, strict=False)
    )
    assert (handle.name, handle.dtypes_and_shapes[0].shape.dim[0].size) == ("weights", 5)
    assert library == graph.as_graph_def().library
    assert name.name in [entry.signature.name for entry in library.function]
    assert seen_config == config
    assert (node.name, node.op, len(node.input), node.attr["N"].i) == (
        "probe",
        "ProbeInspect",
        3,
        2,
    )
    assert bytes(texts[5]) == b"2 5 cde -5 1 19 9 8 3"
    assert bytes(texts[6]).endswith(b"/device:CPU:0")


def test_a_kernel_cannot_break_its_schema_and_a_kernel_def_selects_it():
    with pytest.raises(tf.errors.InvalidArgumentError, match="must be int32"):
        ops.ProbeFaulty(x=1)
    with pytest.raises(tf.errors.InternalError, match="left output 0 unset"):
        ops.ProbeFaulty(x=1.0)
    with pytest.raises(tf.errors.NotFoundError, match="T=bool"):
        ops.ProbeFaulty(x=True)

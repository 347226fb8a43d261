"""Resource variables, V1 reference variables and iterators."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
UFUNCS = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Min": np.minimum,
    "Max": np.maximum,
}


def variable(value):
    value = tf.constant(value)
    handle = ops.VarHandleOp(dtype=value.dtype, shape=value.shape)
    ops.AssignVariableOp(resource=handle, value=value)
    return handle


def read(handle, dtype=tf.float64):
    return ops.ReadVariableOp(resource=handle, dtype=dtype).numpy()


def test_a_read_is_a_snapshot():
    handle = variable(np.arange(3.0))
    before = ops.ReadVariableOp(resource=handle, dtype=tf.float64)
    ops.AssignAddVariableOp(resource=handle, value=np.full(3, 5.0))
    ops.AssignSubVariableOp(resource=handle, value=np.ones(3))
    assert before.numpy().tolist() == [0, 1, 2]
    assert read(handle).tolist() == [4, 5, 6]


def test_handles_share_a_variable_only_by_name():
    a, b, c = (ops.VarHandleOp(dtype=tf.int32, shape=[], shared_name=n) for n in ("v", "v", "w"))
    ops.AssignVariableOp(resource=a, value=7)
    assert read(b, tf.int32) == 7
    assert not ops.VarIsInitializedOp(resource=c).numpy()
    ops.DestroyResourceOp(resource=a)
    with pytest.raises(tf.errors.FailedPreconditionError, match="uninitialized"):
        read(b, tf.int32)


def test_assignments_are_checked():
    handle = variable(np.zeros(3))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[3\].*\[2\]"):
        ops.AssignVariableOp(resource=handle, value=np.zeros(2), validate_shape=True)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[3\].*\[\]"):
        ops.AssignAddVariableOp(resource=handle, value=np.float64(1))
    with pytest.raises(tf.errors.InvalidArgumentError, match="float64, not int32"):
        read(handle, tf.int32)
    ops.AssignVariableOp(resource=handle, value=np.zeros((2, 5)))
    assert ops.VariableShape(input=handle).numpy().tolist() == [2, 5]


@pytest.mark.parametrize("verb", UFUNCS)
def test_scatter_applies_repeated_indices_in_turn(verb):
    rng = np.random.default_rng(0)
    expected, updates = rng.uniform(1, 2, (4, 3)), rng.uniform(1, 2, (2, 2, 3))
    indices = np.array([[3, 0], [3, 1]])
    handle = variable(expected)
    getattr(ops, f"ResourceScatter{verb}")(resource=handle, indices=indices, updates=updates)
    UFUNCS[verb].at(expected, indices, updates)
    np.testing.assert_allclose(read(handle), expected)


def test_a_bad_scatter_changes_nothing():
    handle = variable(np.array([6, 8]))
    with pytest.raises(tf.errors.InvalidArgumentError):
        ops.ResourceScatterUpdate(resource=handle, indices=[0, 2], updates=np.array([1, 1]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="zero"):
        ops.ResourceScatterDiv(resource=handle, indices=[0, 1], updates=np.array([2, 0]))
    assert read(handle, tf.int64).tolist() == [6, 8]


def test_parts_of_a_variable():
    x = np.arange(12.0).reshape(3, 4)
    handle = variable(x)
    ops.ResourceScatterNdAdd(ref=handle, indices=[[0, 1], [2, 3]], updates=np.array([10.0, 20.0]))
    ops.ResourceStridedSliceAssign(
        ref=handle, begin=[1, 3], end=[2, 0], strides=[1, -2], value=np.array([-1.0, -2.0])
    )
    x[[0, 2], [1, 3]] += [10, 20]
    x[1:2, 3:0:-2] = [-1, -2]
    np.testing.assert_array_equal(read(handle), x)
    source = {"resource": handle, "dtype": tf.float64}
    rows = ops.ResourceGather(indices=[[2], [0]], **source)
    np.testing.assert_array_equal(rows.numpy(), x[[[2], [0]]])
    picks = ops.ResourceGather(indices=[1, 3, 0], batch_dims=1, **source)
    np.testing.assert_array_equal(picks.numpy(), x[[0, 1, 2], [1, 3, 0]])
    assert ops.ResourceGatherNd(indices=[2, 3], **source).numpy() == x[2, 3]


def test_reference_variables_keep_their_value_between_runs():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        ref = ops.VariableV2(shape=[2], dtype=tf.int32)
        step = ops.ScatterAdd(ref=ops.AssignAdd(ref=ref, value=[1, 1]), indices=[1], updates=[10])
        with pytest.raises(tf.errors.FailedPreconditionError):
            session.run(step)
        session.run(ops.Assign(ref=ref, value=[0, 0]))
        assert [session.run(step).tolist() for _ in range(2)] == [[1, 11], [2, 22]]


def test_count_up_to():
    counter = variable(np.int32(1))
    counts = [ops.ResourceCountUpTo(resource=counter, limit=3, T=tf.int32) for _ in range(2)]
    assert [count.numpy() for count in counts] == [1, 2]
    with pytest.raises(tf.errors.OutOfRangeError):
        ops.ResourceCountUpTo(resource=counter, limit=3, T=tf.int32)


def test_an_iterators_output_is_for_feeding():
    elements = {"output_types": [tf.float32], "output_shapes": [[None, 2]]}
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        iterator = ops.IteratorV2(shared_name="", container="", **elements)
        (batch,) = ops.IteratorGetNext(iterator=iterator, **elements)
        assert batch.shape.as_list() == [None, 2]
        assert session.run(batch * 2, {batch: [[1, 2]]}).tolist() == [[2, 4]]
        with pytest.raises(tf.errors.FailedPreconditionError, match="Feed"):
            session.run(batch)

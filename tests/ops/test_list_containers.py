"""Tensor lists, optionals, tensor arrays and stacks."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)
FLOATS = {"element_dtype": tf.float32}


def refused(message):
    return pytest.raises(tf.errors.InvalidArgumentError, match=message)


def stacked(handle):
    return ops.TensorListStack(input_handle=handle, element_shape=-1, **FLOATS).numpy().tolist()


def from_rows():
    return ops.TensorListFromTensor(tensor=ROWS, element_shape=[2])


def test_an_edit_leaves_the_original_list_alone():
    original = from_rows()
    edited = ops.TensorListSetItem(input_handle=original, index=1, item=[9.0, 9.0])
    pushed = ops.TensorListPushBack(input_handle=original, tensor=[7.0, 7.0])
    popped, last = ops.TensorListPopBack(input_handle=original, element_shape=-1, **FLOATS)
    assert stacked(original) == ROWS.tolist()
    assert stacked(edited) == [[0, 1], [9, 9], [4, 5]]
    assert stacked(pushed) == [*ROWS.tolist(), [7, 7]]
    assert [*stacked(popped), last.numpy().tolist()] == ROWS.tolist()


def test_branches_of_a_graph_do_not_see_each_others_edits():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        rows = tf.compat.v1.placeholder(tf.float32)
        shared = ops.TensorListFromTensor(tensor=rows, element_shape=[2])
        branches = [
            ops.TensorListSetItem(input_handle=ops.Identity(input=shared), index=i, item=[9.0, 9.0])
            for i in (0, 1)
        ]
        stacks = [ops.TensorListStack(input_handle=b, element_shape=-1, **FLOATS) for b in branches]
        assert stacks[0].shape.as_list() == [None, 2]
        results = session.run(stacks, {rows: ROWS})
    assert [result[:, 0].tolist() for result in results] == [[9, 2, 4], [0, 9, 4]]


def test_unset_elements_are_zeros_once_their_shape_is_known():
    reserved = ops.TensorListReserve(element_shape=[-1], num_elements=2, **FLOATS)
    with refused("not fully known"):
        stacked(reserved)
    handle = ops.TensorListSetItem(input_handle=reserved, index=1, item=[1.0, 2.0, 3.0])
    assert stacked(handle) == [[0, 0, 0], [1, 2, 3]]
    item = ops.TensorListGetItem(input_handle=handle, index=0, element_shape=-1, **FLOATS)
    assert item.numpy().tolist() == [0, 0, 0]


def test_scatter_gather_split_and_concat():
    handle = ops.TensorListScatterV2(
        tensor=ROWS, indices=[3, 0, 1], element_shape=-1, num_elements=5
    )
    picked = ops.TensorListGather(input_handle=handle, indices=[1, 4], element_shape=-1, **FLOATS)
    assert picked.numpy().tolist() == [[4, 5], [0, 0]]
    pieces = ops.TensorListSplit(tensor=ROWS, element_shape=[-1, 2], lengths=np.array([1, 0, 2]))
    joined, lengths = ops.TensorListConcat(input_handle=pieces, **FLOATS)
    assert (joined.numpy().tolist(), lengths.numpy().tolist()) == (ROWS.tolist(), [1, 0, 2])


def test_lists_add_up():
    terms = [from_rows(), ops.ZerosLike(x=from_rows()), from_rows()]
    assert stacked(ops.AddN(inputs=terms)) == (2 * ROWS).tolist()


def test_list_arguments_are_checked():
    with refused("index 3 is outside a list of 3"):
        ops.TensorListGetItem(input_handle=from_rows(), index=3, element_shape=-1, **FLOATS)
    with refused("does not fit"):
        ops.TensorListPushBack(input_handle=from_rows(), tensor=[1.0])
    with refused("holds float32, not int32"):
        ops.TensorListSetItem(input_handle=from_rows(), index=0, item=[1, 2])
    with refused("tensor list"):
        ops.TensorListLength(input_handle=ops.OptionalNone())


def test_optionals():
    spec = {"output_types": [tf.float32], "output_shapes": [[None, 2]]}
    full = ops.OptionalFromValue(components=[tf.constant(ROWS)])
    assert ops.OptionalHasValue(optional=full).numpy()
    assert ops.OptionalGetValue(optional=full, **spec)[0].numpy().tolist() == ROWS.tolist()
    with refused("no value"):
        ops.OptionalGetValue(optional=ops.OptionalNone(), **spec)


class Array:
    """Calls the tensor array ops of one version on one handle."""

    def __init__(self, version, made):
        self.version = version
        self.handle = made[0] if version == "V3" else made

    @classmethod
    def new(cls, version, size, **options):
        make = getattr(ops, f"TensorArray{version}")
        return cls(version, make(size=size, dtype=tf.float32, **options))

    def __getattr__(self, verb):
        op = getattr(ops, f"TensorArray{verb}{self.version}")
        return lambda **arguments: op(handle=self.handle, flow_in=0.0, **arguments)


@pytest.mark.parametrize("version", ["V2", "V3"])
def test_tensor_array(version):
    array = Array.new(version, 1, dynamic_size=True)
    array.Scatter(indices=[2, 0, 1], value=ROWS)
    assert array.Size().numpy() == 3
    with refused("already been written"):
        array.Write(index=0, value=ROWS[0])
    assert array.Gather(indices=[0, 2], dtype=tf.float32).numpy().tolist() == [[2, 3], [0, 1]]
    with refused("clear_after_read"):
        array.Read(index=0, dtype=tf.float32)


@pytest.mark.parametrize("version", ["V2", "V3"])
def test_gradient_arrays_sum_their_writes(version):
    array = Array.new(version, 2)
    array.Split(value=ROWS, lengths=np.array([2, 1]))
    for _ in range(2):
        gradient = Array(version, array.Grad(source="gradients"))
        gradient.Write(index=1, value=[[1.0, 2.0]])
    assert gradient.Concat(dtype=tf.float32)[0].numpy().tolist() == [[0, 0], [0, 0], [2, 4]]
    with refused("outside"):
        array.Write(index=2, value=ROWS)


def test_stack():
    stack = ops.StackV2(max_size=2, elem_type=tf.int32)
    for value in (1, 2):
        ops.StackPushV2(handle=stack, elem=value)
    with refused("full"):
        ops.StackPushV2(handle=stack, elem=3)
    assert [ops.StackPopV2(handle=stack, elem_type=tf.int32).numpy() for _ in range(2)] == [2, 1]
    with refused("empty"):
        ops.StackPopV2(handle=stack, elem_type=tf.int32)

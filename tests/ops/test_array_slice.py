import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tfcore
from tfcore import raw_ops as ops

X = np.arange(120, dtype=np.float32).reshape(4, 5, 6)
TEXT = np.array([b"item number %d, long enough for the heap" % i for i in range(120)], object)
both_kinds = pytest.mark.parametrize("x", [X, TEXT.reshape(X.shape)], ids=["plain", "string"])


def check(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


def check_all(tensors, expected):
    for tensor, array in zip(tensors, expected, strict=True):
        check(tensor, array)


@both_kinds
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_joining_and_cutting(x, axis):
    parts = np.split(x, [1, 1], axis)
    check(ops.ConcatV2(values=parts, axis=axis), x)
    check(ops.Concat(values=parts, concat_dim=axis), x)
    check_all(ops.SplitV(value=x, size_splits=[1, 0, -1], axis=axis, num_split=3), parts)
    layers = list(np.moveaxis(x, axis, 0))
    check(ops.Pack(values=layers, axis=axis), x)
    check_all(ops.Unpack(value=x, num=len(layers), axis=axis), layers)
    check_all(ops.Split(axis=axis, value=x, num_split=len(layers)), np.split(x, len(layers), axis))


def test_concat_helpers():
    offsets = ops.ConcatOffset(concat_dim=1, shape=[[2, 3], [2, 4], [2, 1]])
    check_all(offsets, np.int32([[0, 0], [0, 3], [0, 7]]))
    check(ops.ParallelConcat(values=np.split(X, 4), shape=X.shape), X)


@both_kinds
def test_slice(x):
    check(ops.Slice(input=x, begin=[1, 2, 0], size=[2, -1, 3]), x[1:3, 2:, :3])
    check(ops.Slice(input=x, begin=[4, 0, 0], size=[0, -1, -1]), x[4:])


def slice_arguments(items):
    def mask(test):
        return sum(1 << i for i, item in enumerate(items) if test(item))

    ranges = [
        i if isinstance(i, slice) else slice(i if isinstance(i, int) else 0, 0) for i in items
    ]
    return {
        "begin": np.int64([item.start or 0 for item in ranges]),
        "end": np.int64([item.stop or 0 for item in ranges]),
        "strides": np.int64([item.step or 1 for item in ranges]),
        "begin_mask": mask(lambda item: isinstance(item, slice) and item.start is None),
        "end_mask": mask(lambda item: isinstance(item, slice) and item.stop is None),
        "ellipsis_mask": mask(lambda item: item is ...),
        "new_axis_mask": mask(lambda item: item is None),
        "shrink_axis_mask": mask(lambda item: isinstance(item, int)),
    }


@pytest.mark.parametrize(
    "items",
    [
        np.s_[()],
        np.s_[-1,],
        np.s_[1, 2, 3],
        np.s_[1:3, None, ::2],
        np.s_[..., -2],
        np.s_[None, ::-1, ..., None, 4:0:-3],
        np.s_[3:1, -100:100],
        np.s_[100:-100:-1, 2, ..., 1:],
        np.s_[:: 2**63 - 1, :: -(2**63)],
    ],
    ids=str,
)
def test_strided_slices_follow_python(items):
    arguments = slice_arguments(items)
    check(ops.StridedSlice(input=X, **arguments), X[items])
    expected = np.zeros_like(X)
    expected[items] = X[items]
    check(ops.StridedSliceGrad(shape=np.int64(X.shape), dy=X[items], **arguments), expected)
    expected = X.copy()
    expected[items] = -1
    source = tfcore.constant(X)
    check(ops.TensorStridedSliceUpdate(input=source, value=-1.0, **arguments), expected)
    check(source, X)


def test_inferred_shapes_keep_what_is_known():
    with tfcore.Graph().as_default():
        x = tfcore.compat.v1.placeholder(tfcore.float32, [None, 5, 6])
        sliced = ops.StridedSlice(input=x, **slice_arguments(np.s_[1:, None, ::2, 0]))
        assert sliced.shape.as_list() == [None, 1, 3]
        assert ops.ConcatV2(values=[x, X], axis=1).shape.as_list() == [4, 10, 6]


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("ConcatV2", {"values": [X, X[1:]], "axis": 1}, "cannot concatenate"),
        ("Pack", {"values": [X, X[1:]]}, "cannot stack"),
        ("Unpack", {"value": X, "num": 3}, "cannot unpack"),
        ("Split", {"value": X, "axis": 1, "num_split": 2}, "equal parts"),
        ("SplitV", {"value": X, "axis": 0, "size_splits": [5, -1], "num_split": 2}, "add up"),
        ("Slice", {"input": X, "begin": [3, 0, 0], "size": [2, 1, 1]}, "do not fit axis 0"),
        ("StridedSlice", {"input": X, **slice_arguments((4,))}, "out of bounds"),
        ("StridedSlice", {"input": X, **slice_arguments((0, 0, 0, 0))}, "indexes 4 axes"),
        ("StridedSlice", {"input": X, **slice_arguments((..., ...))}, "one ellipsis"),
        ("StridedSlice", {"input": X, "begin": [0], "end": [1], "strides": [0]}, "zero"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore
from tfcore import raw_ops as ops

A = np.float32([[0, 1, 0, 2], [0, 0, 0, 0], [3, 0, -4, 0]])
B = np.float32([[5, -1, 0, 0], [0, 0, 6, 0], [0, 0, 1, 0]])


def sparse(dense, prefix=""):
    parts = np.argwhere(dense), dense[dense != 0], np.int64(dense.shape)
    return {
        prefix + name: part
        for name, part in zip(("indices", "values", "shape"), parts, strict=True)
    }


def check_sparse(tensors, dense):
    for tensor, expected in zip(tensors, sparse(dense).values(), strict=True):
        assert_array_equal(tensor.numpy(), expected, strict=True)


def lists(tensors):
    return [tensor.numpy().tolist() for tensor in tensors]


def to_dense(indices, values, shape, **attrs):
    return ops.SparseToDense(
        sparse_indices=indices, output_shape=shape, sparse_values=values, default_value=9.0, **attrs
    ).numpy()


def test_to_dense():
    assert_array_equal(to_dense(**sparse(A)), np.where(A, A, 9))
    assert_array_equal(to_dense([2, 0], 1.0, [3], validate_indices=False), [1, 9, 1])


@pytest.mark.parametrize(
    ("indices", "message"), [([1, 0], "out of order"), ([1, 1], "repeated"), ([0, 3], "bounds")]
)
def test_to_dense_checks_its_indices(indices, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        to_dense(indices, 1.0, [3])


def test_reshape_and_reorder():
    indices, values, shape = sparse(A).values()
    moved = ops.SparseReshape(input_indices=indices, input_shape=shape, new_shape=[2, -1, 2])
    assert lists(moved) == [np.argwhere(A.reshape(2, 3, 2)).tolist(), [2, 3, 2]]
    ordered = ops.SparseReorder(
        input_indices=indices[::-1], input_values=values[::-1], input_shape=shape
    )
    assert lists(ordered) == [indices.tolist(), values.tolist()]


def test_fill_empty_rows_of_unordered_entries():
    result = ops.SparseFillEmptyRows(
        indices=[[2, 1], [0, 3], [2, 0]],
        values=["a", "b", "c"],
        dense_shape=[4, 5],
        default_value="",
    )
    assert lists(result) == [
        [[0, 3], [1, 0], [2, 1], [2, 0], [3, 0]],
        [b"b", b"", b"a", b"c", b""],
        [False, True, False, True],
        [2, 0, 3],
    ]


@pytest.mark.parametrize("axis", [0, -1])
def test_concat_and_split(axis):
    indices, values, shapes = map(list, zip(sparse(A).values(), sparse(B).values(), strict=True))
    joined = ops.SparseConcat(indices=indices, values=values, shapes=shapes, concat_dim=axis)
    check_sparse(joined, np.concatenate([A, B], axis))
    parts = ops.SparseSplit(split_dim=axis, num_split=2, **sparse(A))
    for part, expected in zip(zip(*parts, strict=True), np.array_split(A, 2, axis), strict=True):
        check_sparse(part, expected)


def test_slice_may_reach_beyond_the_tensor():
    check_sparse(ops.SparseSlice(start=[0, 2], size=[3, 9], **sparse(A)), A[:, 2:])


def test_sums():
    check_sparse(ops.SparseAdd(**sparse(A, "a_"), **sparse(B, "b_"), thresh=0.5), A + B)
    assert_array_equal(ops.SparseTensorDenseAdd(**sparse(A, "a_"), b=B).numpy(), A + B)


@pytest.mark.parametrize("axes", [(0,), (-1,), (0, 1)])
@pytest.mark.parametrize("keep", [False, True])
def test_reductions(axes, keep):
    arguments = {**sparse(A, "input_"), "reduction_axes": axes, "keep_dims": keep}
    sums = A.sum(axes, keepdims=keep)
    assert_array_equal(ops.SparseReduceSum(**arguments).numpy(), sums, strict=True)
    largest = np.ma.masked_equal(A, 0).max(axes, keepdims=keep)
    assert_array_equal(ops.SparseReduceMax(**arguments).numpy(), np.ma.filled(largest, 0))
    if sums.ndim:
        check_sparse(ops.SparseReduceSumSparse(**arguments), sums)


def test_sums_accumulate_widely():
    ones = np.ones((1, 4096), np.float16)
    assert ops.SparseReduceSum(**sparse(ones, "input_"), reduction_axes=1).numpy() == [4096]
    assert ops.SparseTensorDenseMatMul(**sparse(ones, "a_"), b=ones.T).numpy() == [[4096]]


@pytest.mark.parametrize("adjoint_a", [False, True])
@pytest.mark.parametrize("adjoint_b", [False, True])
def test_matmul(adjoint_a, adjoint_b):
    a, b = A * (1 + 2j), (B.T + 1j).astype(np.complex64)
    product = ops.SparseTensorDenseMatMul(
        **sparse(a.conj().T if adjoint_a else a, "a_"),
        b=b.conj().T if adjoint_b else b,
        adjoint_a=adjoint_a,
        adjoint_b=adjoint_b,
    )
    assert_allclose(product.numpy(), a @ b)


@pytest.mark.parametrize(
    ("name", "combine"),
    [
        ("union", set.union),
        ("intersection", set.intersection),
        ("a-b", set.difference),
        ("b-a", lambda a, b: b - a),
    ],
)
def test_set_operations(name, combine):
    rng = np.random.default_rng(0)
    a, b = rng.integers(1, 6, (4, 3)), rng.integers(1, 6, (4, 5))
    rows = [sorted(combine(set(x), set(y))) for x, y in zip(a, b, strict=True)]
    expected = np.int64([row + [0] * (max(map(len, rows)) - len(row)) for row in rows])
    first, second = sparse(a, "set1_"), sparse(b, "set2_")
    check_sparse(ops.DenseToDenseSetOperation(set1=a, set2=b, set_operation=name), expected)
    check_sparse(ops.DenseToSparseSetOperation(set1=a, **second, set_operation=name), expected)
    check_sparse(ops.SparseToSparseSetOperation(**first, **second, set_operation=name), expected)


def test_set_size():
    sets = np.int32([[1, 2, 1], [0, 0, 0], [7, 7, 0]])
    assert ops.SetSize(**sparse(sets, "set_")).numpy().tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("SparseReorder", {**sparse(A, "input_"), "input_values": [1.0]}, "indices and values"),
        ("SparseTensorDenseAdd", {**sparse(A, "a_"), "a_shape": [2, 4], "b": A[:2]}, "bounds"),
        ("SparseTensorDenseMatMul", {**sparse(A, "a_"), "b": B}, "inner dimensions"),
        ("SparseTensorDenseMatMul", {**sparse(A, "a_"), "a_shape": [3, 3], "b": B}, "bounds"),
        ("DenseToDenseSetOperation", {"set1": [[1]], "set2": [[1]], "set_operation": "x"}, "'x'"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tfcore
from tfcore import raw_ops as ops

X = np.arange(60, dtype=np.float32).reshape(3, 4, 5)
PAIRS = np.int32([[2, 1], [0, 3], [2, 1]])


def check(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64, np.complex128])
def test_gather(axis, dtype):
    x, indices = X.astype(dtype), np.int64([[2, 0], [1, 1]])
    check(ops.GatherV2(params=x, indices=indices, axis=axis), np.take(x, indices, axis))


def test_batched_gather_that_is_large_enough_for_threads():
    rng = np.random.default_rng(0)
    x, indices = rng.normal(size=(3, 7, 50, 2)), rng.integers(50, size=(3, 9001))
    expected = np.stack([np.take(item, own, 1) for item, own in zip(x, indices, strict=True)])
    check(ops.GatherV2(params=x, indices=indices, axis=2, batch_dims=1), expected)


def test_gather_strings():
    assert ops.Gather(params=["a", "b" * 40], indices=[1, 0]).numpy().tolist() == [b"b" * 40, b"a"]


def test_gather_nd():
    check(ops.GatherNd(params=X, indices=PAIRS), X[tuple(PAIRS.T)])
    lenient = ops.GatherNd(params=X, indices=[[3], [1]], bad_indices_policy="IGNORE")
    check(lenient, np.stack([0 * X[0], X[1]]))


@pytest.mark.parametrize(
    ("op", "combine"),
    [("Add", np.add), ("Sub", np.subtract), ("Min", np.minimum), ("Max", np.maximum)],
)
def test_tensor_scatter(op, combine):
    source, updates = tfcore.constant(X), X[:, 0] * 2
    expected = X.copy()
    combine.at(expected, tuple(PAIRS.T), updates)
    scatter = getattr(ops, f"TensorScatter{op}")
    check(scatter(tensor=source, indices=PAIRS, updates=updates), expected)
    check(source, X)


def test_the_last_update_wins():
    result = ops.TensorScatterUpdate(tensor=[0, 0], indices=[[1], [1]], updates=[5, 6])
    check(result, np.int32([0, 6]))


def test_scatter_nd_sums_float16_widely():
    total = ops.ScatterNd(
        indices=np.zeros((4096, 1), np.int32), updates=np.ones(4096, "f2"), shape=[2]
    )
    check(total, np.float16([4096, 0]))


@pytest.mark.parametrize("axis", [-1, 0, 1])
def test_one_hot(axis):
    indices = np.int64([[0, 2], [-1, 3]])
    expected = np.moveaxis(np.where(indices[..., None] == np.arange(3), 5, -5), -1, axis)
    result = ops.OneHot(indices=indices, depth=3, on_value=5, off_value=-5, axis=axis)
    check(result, expected.astype(np.int32))


def test_stitch_undoes_partition():
    groups = np.int32([[0, 2, 0, 2]] * 3)
    parts = ops.DynamicPartition(data=X, partitions=groups, num_partitions=3)
    for group, part in enumerate(parts):
        check(part, X[groups == group])
    indices = [np.flatnonzero(groups == group).astype(np.int32) for group in range(3)]
    check(ops.DynamicStitch(indices=indices, data=parts), X.reshape(12, 5))


def test_unravel_index():
    expected = np.int32(np.unravel_index([0, 17, 59], X.shape))
    check(ops.UnravelIndex(indices=[0, 17, 59], dims=X.shape), expected)


@pytest.mark.parametrize("x", [X % 7, X > 50, X % 3 * 1j, np.float32(2), X[:0]])
def test_where(x):
    check(ops.Where(condition=x), np.argwhere(x))


def test_unique_keeps_the_order_of_first_appearance():
    x = np.random.default_rng(0).integers(-300, 300, 2000) << 40
    values, firsts, counts = np.unique(x, return_index=True, return_counts=True)
    y, idx, count = ops.UniqueWithCounts(x=x)
    check(y, values[np.argsort(firsts)])
    assert_array_equal(y.numpy()[idx.numpy()], x)
    assert_array_equal(count.numpy(), counts[np.argsort(firsts)])


def test_unique_compares_floats_by_value():
    check(ops.Unique(x=[0.0, np.nan, -0.0, np.nan]).idx, np.int32([0, 1, 0, 2]))


def test_unique_columns_and_list_diff():
    y, idx = ops.UniqueV2(x=[["a", "b", "a"], ["c", "c", "c"]], axis=[1])
    assert y.numpy().tolist() == [[b"a", b"b"], [b"c", b"c"]]
    check(idx, np.int32([0, 1, 0]))
    out, idx = ops.ListDiff(x=[5, 1, 5, 2], y=[1, 9])
    assert (out.numpy().tolist(), idx.numpy().tolist()) == ([5, 5, 2], [0, 2, 3])


@pytest.mark.parametrize(("op", "side"), [("LowerBound", "left"), ("UpperBound", "right")])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16])
def test_bounds(op, side, dtype):
    rows, values = np.array([[1, 3, 3, 7], [0, 0, 2, 9]], dtype), np.array([[3, 8], [0, 1]], dtype)
    expected = [np.searchsorted(*pair, side) for pair in zip(rows, values, strict=True)]
    check(getattr(ops, op)(sorted_inputs=rows, values=values), np.int32(expected))


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("Gather", {"params": X, "indices": [0, 3]}, r"indices\[1\] = 3 is not in \[0, 3\)"),
        ("Gather", {"params": X, "indices": -1}, "= -1"),
        ("GatherNd", {"params": X, "indices": [[0, 4]]}, "out of bounds"),
        ("ScatterNd", {"indices": [[2]], "updates": [1], "shape": [2]}, "out of bounds"),
        ("TensorScatterAdd", {"tensor": X, "indices": PAIRS, "updates": X}, "must have shape"),
        ("OneHot", {"indices": [0], "depth": -1, "on_value": 1, "off_value": 0}, "negative"),
        ("DynamicPartition", {"data": [1], "partitions": [2], "num_partitions": 2}, "not in"),
        ("DynamicStitch", {"indices": [[-1]], "data": [[1]]}, "negative"),
        ("UnravelIndex", {"indices": 6, "dims": [2, 3]}, "out of bounds"),
        ("Unique", {"x": X}, "rank"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)

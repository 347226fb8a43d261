"""Reductions over segments, and counting into bins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

TRUTHS = {"Sum": np.sum, "Prod": np.prod, "Min": np.min, "Max": np.max, "Mean": np.mean}


def by_segment(function, data, ids, count, if_empty):
    empty = np.full(data.shape[ids.ndim :], if_empty)
    wide = data.astype(np.float64)
    return [function(wide[ids == i], axis=0) if (ids == i).any() else empty for i in range(count)]


@pytest.mark.parametrize("kind", TRUTHS)
@pytest.mark.parametrize("row", [(), (3,), (2, 600)], ids=str)
def test_sorted(kind, row):
    ids = np.repeat([1, 2, 5], [1, 150, 6])
    data = np.random.default_rng(0).uniform(0.9, 1.1, (len(ids), *row)).astype(np.float32)
    got = getattr(raw_ops, f"Segment{kind}")(data=data, segment_ids=ids).numpy()
    assert_allclose(got, by_segment(TRUTHS[kind], data, ids, 6, kind == "Prod"), rtol=1e-7)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize("kind", ["Sum", "Prod", "Min", "Max"])
def test_unsorted(kind, dtype):
    rng = np.random.default_rng(1)
    ids, data = rng.integers(-1, 4, (3, 4)), rng.integers(-2, 3, (3, 4, 19)).astype(dtype)
    limits = np.iinfo(dtype) if dtype == "int8" else np.finfo(dtype)
    if_empty = {"Sum": 0, "Prod": 1, "Min": limits.max, "Max": limits.min}[kind]
    got = getattr(raw_ops, f"UnsortedSegment{kind}")(data=data, segment_ids=ids, num_segments=5)
    assert_array_equal(got.numpy(), by_segment(TRUTHS[kind], data, ids, 5, if_empty))


def test_segments_accumulate_widely():
    data = np.full(1_000_000, 201, np.float32)
    ids = np.arange(len(data)) % 2
    got = raw_ops.UnsortedSegmentSum(data=data, segment_ids=ids, num_segments=2)
    assert got.numpy().tolist() == [100_500_000] * 2
    assert raw_ops.SegmentMean(data=data, segment_ids=np.sort(ids)).numpy().tolist() == [201] * 2


@pytest.mark.parametrize(("kind", "power"), [("Sum", 0), ("Mean", 1), ("SqrtN", 0.5)])
def test_sparse_ops_and_their_gradients_apply_one_matrix(kind, power):
    rng = np.random.default_rng(2)
    data, grad = rng.normal(size=(6, 2)), rng.normal(size=(3, 2))
    entries = {"indices": np.int32([4, 1, 4, 0]), "segment_ids": np.int32([0, 0, 0, 2])}
    matrix = np.zeros((3, 6))
    np.add.at(matrix, (entries["segment_ids"], entries["indices"]), 1)
    matrix[0] /= 3**power

    def call(suffix, **arguments):
        return getattr(raw_ops, f"SparseSegment{kind}{suffix}")(**entries, **arguments)

    assert_allclose(call("", data=data).numpy(), matrix @ data)
    padded = call("WithNumSegments", data=data, num_segments=4).numpy()
    assert_allclose(padded, [*matrix @ data, [0, 0]])
    assert_allclose(call("Grad", grad=grad, output_dim0=6).numpy(), matrix.T @ grad)
    rows, indices = call("GradV2", grad=grad, dense_output_dim0=6)
    assert indices.numpy().tolist() == [0, 1, 4]
    assert_allclose(rows.numpy(), (matrix.T @ grad)[[0, 1, 4]])


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("SegmentSum", {"segment_ids": [1, 0]}, "sorted"),
        ("SegmentSum", {"segment_ids": [-1, 0]}, "negative"),
        ("SegmentSum", {"segment_ids": [0]}, "lengths"),
        ("UnsortedSegmentSum", {"segment_ids": [0, 2], "num_segments": 2}, r"ids\[1\] is 2"),
        ("UnsortedSegmentSum", {"segment_ids": [0, 0], "num_segments": 0}, "only 0 segments"),
        ("UnsortedSegmentSum", {"segment_ids": [0, 0], "num_segments": -1}, "negative"),
        ("UnsortedSegmentSum", {"segment_ids": [[0, 0]], "num_segments": 1}, "must start with"),
        ("SparseSegmentSum", {"indices": [2], "segment_ids": [0]}, r"indices\[0\] is 2"),
        ("SparseSegmentSum", {"indices": [0, 1], "segment_ids": [0]}, "shapes of indices"),
    ],
)
def test_bad_segments(op, arguments, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        getattr(raw_ops, op)(data=np.ones(2), **arguments)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("binary", [False, True])
def test_bincounts_agree(weighted, binary):
    rng = np.random.default_rng(3)
    values, weights = rng.integers(6, size=(3, 8)), rng.uniform(1, 2, (3, 8))
    rows = zip(values, weights if weighted else [None] * 3, strict=True)
    expected = np.array([np.bincount(row, row_weights, 6)[:4] for row, row_weights in rows])
    flat = {
        "size": np.int64(4),
        "weights": weights.ravel()[: 24 * weighted],
        "binary_output": binary,
    }
    indices = np.argwhere(values >= 0)
    for got in (
        raw_ops.DenseBincount(input=values, **{**flat, "weights": weights[: 3 * weighted]}),
        raw_ops.RaggedBincount(splits=np.arange(4) * 8, values=values.ravel(), **flat),
        raw_ops.SparseBincount(
            indices=indices, values=values.ravel(), dense_shape=np.array([3, 8]), **flat
        ),
    ):
        assert_allclose(got.numpy(), expected > 0 if binary else expected)


def test_bad_bincounts():
    none = np.zeros(0)
    with pytest.raises(errors.InvalidArgumentError, match="negative value -1"):
        raw_ops.Bincount(arr=[-1], size=2, weights=none)
    with pytest.raises(errors.InvalidArgumentError, match="weights"):
        raw_ops.Bincount(arr=[0, 1], size=2, weights=np.ones(1))
    with pytest.raises(errors.InvalidArgumentError, match="splits"):
        raw_ops.RaggedBincount(splits=[0, 5, 1], values=[0], size=2, weights=none)
    with pytest.raises(errors.InvalidArgumentError, match="outside"):
        raw_ops.SparseBincount(
            indices=[[2, 0]], values=[0], dense_shape=[2, 1], size=2, weights=none
        )


def test_histogram():
    values, bounds = np.float32([-np.inf, 0, 0.99, 1, 2.5, 3, np.inf]), np.float32([0, 3])
    got = raw_ops.HistogramFixedWidth(values=values, value_range=bounds, nbins=3)
    assert got.numpy().tolist() == [3, 1, 3]
    with pytest.raises(errors.InvalidArgumentError, match="ascending"):
        raw_ops.HistogramFixedWidth(values=values, value_range=bounds[::-1], nbins=3)
    with pytest.raises(errors.InvalidArgumentError, match="NaN"):
        raw_ops.HistogramFixedWidth(values=values * np.nan, value_range=bounds, nbins=3)

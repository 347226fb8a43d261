import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tfcore import errors, raw_ops


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8, np.int64])
@pytest.mark.parametrize("k", [0, 3, 100, 300])
def test_top_k_is_a_stable_sort(dtype, k):
    x = np.random.default_rng(0).integers(-40, 40, (2, 3, 300)).astype(dtype)
    values, indices = raw_ops.TopKV2(input=x, k=k)
    expected = np.argsort(-x, kind="stable")[..., :k]
    assert_array_equal(indices.numpy(), expected)
    assert_array_equal(values.numpy(), np.take_along_axis(x, expected, -1))


def test_top_k_orders_extreme_values():
    x = np.float32([-0.0, -np.inf, np.inf, 0.0, np.nan, -1e-30])
    assert raw_ops.TopKV2(input=x, k=6)[1].numpy().tolist() == [4, 2, 0, 3, 5, 1]
    x = np.uint64([1, 2**64 - 2, 2**63, 2**64 - 1])
    assert raw_ops.TopK(input=x, k=4)[1].numpy().tolist() == [3, 1, 2, 0]


def test_top_k_refuses_what_does_not_fit():
    with pytest.raises(errors.InvalidArgumentError, match="k = 3 exceeds"):
        raw_ops.TopKV2(input=[1.0, 2.0], k=3)
    with pytest.raises(errors.InvalidArgumentError, match="int16 cannot cover"):
        raw_ops.TopKV2(input=np.zeros(40000, np.float32), k=1, index_type=np.int16)


@pytest.mark.parametrize("n", [0, 7, 49])
def test_nth_element(n):
    x = np.random.default_rng(0).normal(size=(4, 50))
    assert_array_equal(raw_ops.NthElement(input=x, n=n).numpy(), np.sort(x)[:, n])
    assert_array_equal(raw_ops.NthElement(input=x, n=n, reverse=True).numpy(), np.sort(x)[:, ~n])
    with pytest.raises(errors.InvalidArgumentError, match="beyond the last axis"):
        raw_ops.NthElement(input=x, n=n + 50)


def test_in_top_k():
    predictions = np.float32([[1, 2, 3], [1, 2, 3], [2, 2, 3], [9, 0, np.nan], [1, 2, 3]])
    targets = np.int32([1, 0, 0, 0, 3])
    expected = [True, False, True, False, False]
    assert (
        raw_ops.InTopK(predictions=predictions, targets=targets, k=2).numpy().tolist() == expected
    )
    assert_array_equal(raw_ops.InTopKV2(predictions=predictions, targets=targets, k=2), expected)


@pytest.mark.parametrize(("merge", "first"), [(True, [0, 0, 1]), (False, [0, 0, 0, 1])])
def test_ctc_greedy_decoder(merge, first):
    paths = np.array([[0, 0, 2, 0, 1], [2, 1, 0, 0, 0]])
    logits = np.eye(3, dtype=np.float32)[paths.T] * 2
    results = raw_ops.CTCGreedyDecoder(inputs=logits, sequence_length=[5, 2], merge_repeated=merge)
    indices, labels, shape, costs = (result.numpy().tolist() for result in results)
    assert indices == [[0, i] for i in range(len(first))] + [[1, 0]]
    assert (labels, shape, costs) == ([*first, 1], [2, len(first)], [[-10], [-4]])
    with pytest.raises(errors.FailedPreconditionError, match="exceeds the 5 steps"):
        raw_ops.CTCGreedyDecoder(inputs=logits, sequence_length=[6, 2])

import numpy as np
import pytest

import tfcore
from tfcore import raw_ops as ops

# [[[1, 2], []], [], [[3], [4, 5, 6]]]
SPLITS = [np.int64([0, 2, 2, 4]), np.int64([0, 2, 2, 3, 6])]
VALUES = np.int32([1, 2, 3, 4, 5, 6])
ROW_IDS = [np.int64(3), np.int64([0, 0, 2, 2]), np.int64([0, 0, 2, 3, 3, 3])]


def lists(tensors):
    return [tensor.numpy().tolist() for tensor in tensors]


def to_tensor(partitions, kinds, shape=-1):
    return ops.RaggedTensorToTensor(
        shape=np.int64(shape),
        values=VALUES,
        default_value=0,
        row_partition_tensors=partitions,
        row_partition_types=kinds,
    ).numpy()


@pytest.mark.parametrize(
    ("partitions", "kinds"),
    [(SPLITS, ["ROW_SPLITS"] * 2), (ROW_IDS, ["FIRST_DIM_SIZE", "VALUE_ROWIDS", "VALUE_ROWIDS"])],
)
def test_to_tensor_pads_and_cuts(partitions, kinds):
    dense = np.int32([[[1, 2, 0], [0, 0, 0]], [[0] * 3] * 2, [[3, 0, 0], [4, 5, 6]]])
    assert to_tensor(partitions, kinds).tolist() == dense.tolist()
    resized = np.pad(dense[:, :, :2], [[0, 1], [0, 0], [0, 0]])
    assert to_tensor(partitions, kinds, [4, -1, 2]).tolist() == resized.tolist()


@pytest.mark.parametrize(
    ("partitions", "kinds", "message"),
    [
        ([np.int64([0, 7])], ["ROW_SPLITS"], "covers 7 items, but there are 6"),
        ([np.int64([0, 7, 6])], ["ROW_SPLITS"], "never fall"),
        (ROW_IDS[::2], ["FIRST_DIM_SIZE", "VALUE_ROWIDS"], "one is 3"),
        (SPLITS, ["ROW_SPLITS", "ROW_LIMITS"], "ROW_LIMITS"),
    ],
)
def test_bad_partitions(partitions, kinds, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        to_tensor(partitions, kinds)


def test_to_sparse():
    assert lists(ops.RaggedTensorToSparse(rt_nested_splits=SPLITS, rt_dense_values=VALUES)) == [
        [[0, 0, 0], [0, 0, 1], [2, 0, 0], [2, 1, 0], [2, 1, 1], [2, 1, 2]],
        VALUES.tolist(),
        [3, 2, 3],
    ]


@pytest.mark.parametrize(
    ("indices", "splits", "values"),
    [
        (2, [[0, 1, 4]], [3, 4, 5, 6]),
        ([1, 0], [[0, 0, 2], [0, 2, 2]], [1, 2]),
        ([[0], [0]], [[0, 1, 2], [0, 2, 4], [0, 2, 2, 4, 4]], [1, 2, 1, 2]),
    ],
)
def test_gather(indices, splits, values):
    result = ops.RaggedGather(
        params_nested_splits=SPLITS,
        params_dense_values=VALUES,
        indices=indices,
        OUTPUT_RAGGED_RANK=len(splits),
    )
    assert (lists(result[0]), result[1].numpy().tolist()) == (splits, values)


def test_range():
    result = ops.RaggedRange(starts=[0, 5, 9], limits=5, deltas=[2, 1, -3])
    assert lists(result) == [[0, 3, 3, 5], [0, 2, 4, 9, 6]]
    assert lists(ops.RaggedRange(starts=0.0, limits=1.1, deltas=0.5)) == [[0, 3], [0, 0.5, 1]]
    with pytest.raises(tfcore.errors.InvalidArgumentError, match="zero"):
        ops.RaggedRange(starts=0, limits=1, deltas=0)

"""One of two processes that run the collective ops on their GPUs. Takes its rank and a folder."""

import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tfcore._apply import apply_op

rank, shared_id = int(sys.argv[1]), Path(sys.argv[2]) / "id.npy"
group = {"group_size": 2, "group_key": 5}
keys = {**group, "instance_key": 1}
ordered = {**keys, "ordering_token": []}


def check(tensor, expected):
    assert tensor.device.endswith(f"GPU:{rank}")
    np.testing.assert_array_equal(tensor, expected, strict=True)


with tf.device(f"GPU:{rank}"):
    with pytest.raises(tf.errors.FailedPreconditionError, match="joined no group 5"):
        tf.raw_ops.CollectiveGatherV2(input=[1.0], **ordered)
    if rank == 0:
        np.save(shared_id.with_stem("draft"), apply_op("_CollectiveNewId"))
        shared_id.with_stem("draft").rename(shared_id)
    while not shared_id.exists():
        time.sleep(0.01)
    apply_op("_CollectiveJoin", np.load(shared_id), rank, *group.values())

    for dtype in ("float32", "float64", "int64"):
        both = 2 * np.random.default_rng(0).integers(-9, 9, (2, 4, 3)).astype(dtype)
        mine = {"input": both[rank], **ordered}
        for merge_op, merge in {
            "Add": np.sum,
            "Mul": np.prod,
            "Min": np.min,
            "Max": np.max,
        }.items():
            attrs = {"merge_op": merge_op, "final_op": "Id"}
            check(tf.raw_ops.CollectiveReduceV2(**mine, **attrs), merge(both, 0))
            check(
                tf.raw_ops.CollectiveReduceScatterV2(**mine, **attrs),
                np.split(merge(both, 0), 2)[rank],
            )
        check(
            tf.raw_ops.CollectiveReduceV2(**mine, merge_op="Add", final_op="Div"), both.sum(0) // 2
        )
        check(tf.raw_ops.CollectiveGatherV2(**mine), np.concatenate(both))
        check(tf.raw_ops.CollectiveGatherV2(**{**mine, "input": both[0, :0]}), both[0, :0])
        if rank == 0:
            check(tf.raw_ops.CollectiveBcastSendV2(input=both[0], **keys), both[0])
        else:
            check(tf.raw_ops.CollectiveBcastRecvV2(shape=[4, 3], T=dtype, **keys), both[0])

"""Hashes, against values that TensorFlow 2.21 gave."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
# By length: the buckets of the fast, the plain and the strong hash.
BUCKETS = {
    0: (1699943623, 478987903, 1984820640),
    1: (1086517350, 123952962, 1464094282),
    3: (681940134, 1608946712, 37409900),
    4: (890994318, 54709524, 1512144716),
    7: (1827113574, 590337298, 1384782471),
    8: (616184983, 1644485767, 1208642284),
    16: (1391095415, 2052527105, 2053198375),
    17: (73497951, 1581329376, 828623229),
    32: (704370169, 15881779, 443393935),
    33: (917663310, 1489634525, 1566352740),
    64: (462223933, 1720890757, 1106155442),
    65: (351544991, 1728512147, 1106120932),
    128: (516403309, 2080060107, 710935181),
    200: (703344726, 2028083677, 644408544),
}
FINGERPRINTS = ["e375dfb6654245b3", "7a403ba9883c3753", "4c12fd85a8ccf00a"]
CROSS_HASHES = [485, 987, 983, 357]
COLUMNS = {
    "indices": [np.array([[0, 0], [0, 1]])],
    "values": [np.array([b"a", b"b"], object)],
    "shapes": [np.array([2, 2])],
    "dense_inputs": [np.array([[1, 2], [3, 4]])],
}


@pytest.mark.parametrize("length", BUCKETS)
def test_buckets(length):
    data, count = bytes(range(1, length + 1)), 2**31 - 1
    buckets = (
        ops.StringToHashBucketFast(input=data, num_buckets=count),
        ops.StringToHashBucket(string_tensor=data, num_buckets=count),
        ops.StringToHashBucketStrong(input=data, num_buckets=count, key=[123, -456]),
    )
    assert tuple(bucket.numpy() for bucket in buckets) == BUCKETS[length]


def test_fingerprints():
    results = [
        ops.Fingerprint(data=x, method="farmhash64") for x in (["a"], [["a", "b"]], [[1, 2]])
    ]
    assert [result.numpy().tobytes().hex() for result in results] == FINGERPRINTS
    with pytest.raises(tf.errors.InvalidArgumentError, match="farmhash64"):
        ops.Fingerprint(data=[1], method="md5")


def test_cross_as_text():
    indices, values, shape = ops.SparseCrossV2(sep="+", **COLUMNS)
    assert indices.numpy().tolist() == [[0, 0], [0, 1], [0, 2], [0, 3]]
    assert values.numpy().tolist() == [b"a+1", b"a+2", b"b+1", b"b+2"]
    assert shape.numpy().tolist() == [2, 4]


def test_cross_as_hashes():
    types = {"out_type": tf.int64, "internal_type": tf.int64, "hashed_output": True}
    cross = ops.SparseCross(num_buckets=1000, hash_key=0xDECAFCAFFE, **types, **COLUMNS)
    assert cross[1].numpy().tolist() == CROSS_HASHES
    sparse = COLUMNS | {"values": [np.array([1, 2])], "dense_inputs": []}
    for is_strong, expected in [(False, [804, 311]), (True, [670, 844])]:
        cross = ops.SparseCrossHashed(
            num_buckets=1000, strong_hash=is_strong, salt=[1, 2], **sparse
        )
        assert cross[1].numpy().tolist() == expected


@pytest.mark.parametrize(
    "change", [{"indices": [np.array([[1, 0], [0, 0]])]}, {"shapes": [np.array([3, 2])]}]
)
def test_bad_columns(change):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"in order|batch sizes"):
        ops.SparseCrossV2(sep="+", **COLUMNS | change)

"""Parsing Examples and SequenceExamples."""

import contextlib

import numpy as np
import pytest

import tfcore as tf
from tests.ops.examples import example, field, sequence_example, string_map

NO_KEYS = tf.constant([], tf.string)


def as_lists(outputs):
    return [[tensor.numpy().tolist() for tensor in group] for group in outputs]


def parse(records, sparse=(), dense=(), ragged=()):
    """Features are (key, dtype), or if dense (key, shape, default)."""
    keys = {
        f"{kind}_keys": [feature[0] for feature in features] or NO_KEYS
        for kind, features in [("sparse", sparse), ("dense", dense), ("ragged", ragged)]
    }
    outputs = tf.raw_ops.ParseExampleV2(
        serialized=np.array(records, object),
        names=NO_KEYS,
        dense_defaults=[tf.constant(default) for _, _, default in dense],
        num_sparse=len(sparse),
        sparse_types=[dtype for _, dtype in sparse],
        ragged_value_types=[dtype for _, dtype in ragged],
        ragged_split_types=[tf.int32] * len(ragged),
        dense_shapes=[shape for _, shape, _ in dense],
        **keys,
    )
    return [value for group in as_lists(outputs) for value in group]


RECORDS = [
    example({"ids": [1, -2, 2**40], "xy": [0.5, 1.5], "words": [b"a", b""]}),
    example({"xy": None}),
    example({"ids": [7], "xy": [2.0, 3.0], "words": [b"c"]}),
]


def test_dense_features():
    dense = [("xy", [2], [9.0, 8.0]), ("words", [None], "pad")]
    assert parse(RECORDS, dense=dense) == [
        [[0.5, 1.5], [9, 8], [2, 3]],
        [[b"a", b""], [b"pad", b"pad"], [b"c", b"pad"]],
    ]
    assert parse(RECORDS[0], dense=dense) == [[0.5, 1.5], [b"a", b""]]


def test_sparse_and_ragged_features():
    ids = [1, -2, 2**40, 7]
    indices = [[0, 0], [0, 1], [0, 2], [2, 0]]
    assert parse(RECORDS, sparse=[("ids", tf.int64)]) == [indices, ids, [3, 3]]
    assert parse(RECORDS[2], sparse=[("ids", tf.int64)]) == [[[0]], [7], [1]]
    assert parse(RECORDS, ragged=[("ids", tf.int64)]) == [ids, [0, 3, 3, 4]]


def test_the_last_of_concatenated_examples_wins():
    record = example({"a": [1], "b": [2]}) + example({"a": [3]})
    assert parse(record, dense=[(key, [], np.int64(0)) for key in "ab"]) == [3, 2]


def test_values_need_not_be_packed():
    record = field(1, string_map({"a": field(3, b"\x08\x05\x08\x06")}))
    assert parse([record], ragged=[("a", tf.int64)])[0] == [5, 6]


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (("xy", [2], np.zeros(0, np.float32)), "example 1 lacks feature 'xy'"),
        (("xy", [], 0.0), "'xy' of example 0 has 2 values"),
        (("xy", [2], 0.0), "default of feature 'xy'"),
        (("ids", [None, 2], np.int64(0)), "'ids' of example 0 has 3 values"),
        (("words", [None], 0.0), "'words' holds string values, not float32"),
    ],
)
def test_features_that_do_not_fit(feature, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        parse(RECORDS, dense=[feature])


def test_damaged_records_parse_or_are_refused():
    rng = np.random.default_rng(5)
    features = {"sparse": [("ids", tf.int64), ("words", tf.string)], "dense": [("xy", [None], 0.0)]}
    with pytest.raises(tf.errors.InvalidArgumentError, match="cannot parse example 1"):
        parse([RECORDS[0], RECORDS[0][:-1]], **features)
    for _ in range(500):
        damaged = bytearray(RECORDS[0])
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        with contextlib.suppress(tf.errors.InvalidArgumentError):
            indices, _, values, *_ = parse([bytes(damaged)], **features)
            assert len(indices) == len(values)


def test_sequence_examples():
    records = [
        sequence_example({"id": [1]}, {"xy": [[1.0, 2.0], [3.0, 4.0]], "ids": [[5], None, [6, 7]]}),
        sequence_example({}, {"ids": [[8]]}),
    ]

    def parse_sequences(may_be_missing):
        outputs = tf.raw_ops.ParseSequenceExampleV2(
            serialized=records,
            debug_name=NO_KEYS,
            context_sparse_keys=NO_KEYS,
            context_dense_keys=["id"],
            context_ragged_keys=NO_KEYS,
            feature_list_sparse_keys=["ids"],
            feature_list_dense_keys=["xy"],
            feature_list_ragged_keys=["ids"],
            feature_list_dense_missing_assumed_empty=[may_be_missing],
            context_dense_defaults=[np.int64(-1)],
            context_dense_shapes=[[]],
            Nfeature_list_sparse=1,
            Nfeature_list_dense=1,
            feature_list_dense_types=[tf.float32],
            feature_list_sparse_types=[tf.int64],
            feature_list_ragged_value_types=[tf.int64],
            feature_list_ragged_split_types=[tf.int64],
            feature_list_dense_shapes=[[2]],
        )
        return [group[0] for group in as_lists(outputs) if group]

    assert parse_sequences(True) == [
        [1, -1],
        *([[0, 0, 0], [0, 2, 0], [0, 2, 1], [1, 0, 0]], [5, 6, 7, 8], [2, 3, 2]),
        *([[[1, 2], [3, 4]], [[0, 0], [0, 0]]], [2, 0]),
        *([5, 6, 7, 8], [0, 3, 4], [0, 1, 1, 3, 4]),
    ]
    with pytest.raises(tf.errors.InvalidArgumentError, match="example 1 lacks feature list 'xy'"):
        parse_sequences(False)

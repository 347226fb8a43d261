"""Lookup tables, against dictionaries."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
WORD_TO_ID = {"key_dtype": tf.string, "value_dtype": tf.int64}
INT_TO_INT = {"key_dtype": tf.int64, "value_dtype": tf.int64}


def find(table, keys):
    found = ops.LookupTableFindV2(table_handle=table, keys=keys, default_value=np.int64(-1))
    return found.numpy().tolist()


def dense_table():
    markers = {"empty_key": np.int64(-1), "deleted_key": np.int64(-2)}
    return ops.AnonymousMutableDenseHashTable(
        value_dtype=tf.int64, initial_num_buckets=4, **markers
    )


def export(table):
    return ops.LookupTableExportV2(table_handle=table, Tkeys=tf.int64, Tvalues=tf.int64)


def test_a_static_table_is_filled_once():
    table = ops.AnonymousHashTable(**WORD_TO_ID)
    with pytest.raises(tf.errors.FailedPreconditionError, match="not initialized"):
        find(table, ["a"])
    with pytest.raises(tf.errors.FailedPreconditionError, match="key a is given two"):
        ops.InitializeTableV2(table_handle=table, keys=["a", "a"], values=np.array([1, 2]))
    for _ in range(2):
        ops.InitializeTableV2(table_handle=table, keys=["a", ""], values=np.array([1, 2]))
    assert find(table, [["a", "b"], ["", "a"]]) == [[1, -1], [2, 1]]
    with pytest.raises(tf.errors.UnimplementedError):
        ops.LookupTableInsertV2(table_handle=table, keys=["c"], values=np.array([3]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="maps string to int64"):
        find(table, [1])


@pytest.mark.parametrize("make", [lambda: ops.AnonymousMutableHashTable(**INT_TO_INT), dense_table])
def test_a_mutable_table_follows_a_dictionary(make):
    rng = np.random.default_rng(2)
    table, expected, every_key = make(), {}, np.arange(300) << 20
    for _ in range(60):
        keys, values = rng.choice(every_key, 30), rng.integers(1000, size=30)
        ops.LookupTableInsertV2(table_handle=table, keys=keys, values=values)
        expected |= zip(keys, values, strict=True)
        removed = rng.choice(every_key, 25)
        ops.LookupTableRemoveV2(table_handle=table, keys=removed)
        expected = {key: value for key, value in expected.items() if key not in removed}
        assert find(table, every_key) == [expected.get(key, -1) for key in every_key]
    copy = make()
    keys, values = export(table)
    ops.LookupTableImportV2(table_handle=copy, keys=keys, values=values)
    assert find(copy, every_key) == find(table, every_key)
    assert ops.LookupTableSizeV2(table_handle=copy).numpy() == len(expected)


def test_a_dense_table_is_saved_as_buckets():
    table = dense_table()
    ops.LookupTableInsertV2(table_handle=table, keys=np.array([1, 5, 9]), values=np.arange(3))
    # All three hash to bucket 1, and probe 1 and then 2 further on.
    assert export(table)[0].numpy().tolist() == [[9], [1], [5], [-1]]
    with pytest.raises(tf.errors.InvalidArgumentError, match="empty_key"):
        find(table, np.array([-1]))


def test_values_may_be_vectors():
    table = ops.AnonymousMutableHashTableOfTensors(value_shape=[2], **WORD_TO_ID)
    ops.LookupTableInsertV2(table_handle=table, keys=["a"], values=np.array([[1, 2]]))
    for defaults, missing in [([8, 9], [8, 9]), ([[0, 0], [6, 7]], [6, 7])]:
        found = ops.LookupTableFindV2(
            table_handle=table, keys=["a", "b"], default_value=np.array(defaults)
        )
        assert found.numpy().tolist() == [[1, 2], missing]


def table_from(path, text, **options):
    path.write_bytes(text)
    table = ops.AnonymousHashTable(**WORD_TO_ID)
    columns = {"key_index": -2, "value_index": -1} | options
    ops.InitializeTableFromTextFileV2(table_handle=table, filename=str(path), **columns)
    return table


def test_vocabulary_files(tmp_path):
    path = tmp_path / "vocabulary.txt"
    assert find(table_from(path, b"a\r\nb c\r\nd", offset=2), ["a", "b c", "d"]) == [2, 3, 4]
    assert find(table_from(path, b"a\nb\n", vocab_size=1), ["a", "b"]) == [0, -1]
    assert find(table_from(path, b"7,a\n", key_index=1, value_index=0, delimiter=","), ["a"]) == [7]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"a\n\nb\n", {}, "line 2 of .* is empty"),
        (b"a\n", {"vocab_size": 2}, "only 1 lines"),
        (b"a\t1\nb\n", {"key_index": 0, "value_index": 1}, "line 2 of .* has 1 columns"),
        (b"a\tx\n", {"key_index": 0, "value_index": 1}, "'x' in line 1"),
    ],
)
def test_bad_vocabulary_files(tmp_path, text, options, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        table_from(tmp_path / "vocabulary.txt", text, **options)


def test_v1_tables_belong_to_their_session():
    with tf.Graph().as_default():
        table = ops.HashTable(**WORD_TO_ID)
        fill = ops.InitializeTable(table_handle=table, keys=["a"], values=np.array([4]))
        size = ops.LookupTableSize(table_handle=table)
        with tf.compat.v1.Session() as first, tf.compat.v1.Session() as second:
            first.run(fill)
            assert (first.run(size), second.run(size)) == (1, 0)

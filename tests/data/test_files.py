"""Records in files, and parsing them."""

import gzip
import os
import random
import zlib

import numpy as np
import pytest

import tfcore as tf

Dataset = tf.data.Dataset
COMPRESS = {"": bytes, "GZIP": gzip.compress, "ZLIB": zlib.compress}
# The one record "tfcore", as TensorFlow 2.21 writes it.
RECORD = bytes.fromhex("06000000000000007369d5377466636f72654640b2b3")


def read(dataset):
    return list(dataset.as_numpy_iterator())


@pytest.mark.parametrize("kind", COMPRESS)
def test_records_and_lines_of_any_size(tmp_path, kind):
    draw = random.Random(0)
    records = [draw.randbytes(size).hex().encode() for size in (0, 1, 200_000, 3, 131_072)]
    with tf.io.TFRecordWriter(tmp_path / "records", kind) as writer:
        for record in records:
            writer.write(record)
            writer.flush()
    (tmp_path / "lines").write_bytes(COMPRESS[kind](b"\r\n".join(records)))
    assert read(tf.data.TFRecordDataset(tmp_path / "records", kind)) == records
    assert read(tf.data.TextLineDataset([tmp_path / "lines"] * 2, kind)) == records * 2


def test_the_format_is_tensorflows():
    with tf.io.TFRecordWriter("ram://record") as writer:
        writer.write("tfcore")
    assert tf.io.read_file("ram://record").numpy() == RECORD
    assert read(tf.data.TFRecordDataset("ram://record").prefetch(1)) == [b"tfcore"]


def test_every_kind_of_damage_is_reported(tmp_path):
    path, good = tmp_path / "bad", tmp_path / "good"
    good.write_bytes(RECORD)
    flipped = [RECORD[:i] + bytes([RECORD[i] ^ 128]) + RECORD[i + 1 :] for i in range(len(RECORD))]
    for data in [*flipped, *(RECORD[:i] for i in range(1, len(RECORD)))]:
        path.write_bytes(RECORD + data)
        with pytest.raises(tf.errors.DataLossError, match=f"bad: .* record at {len(RECORD)}"):
            read(tf.data.TFRecordDataset(path))
    files = [path, tmp_path / "missing", good]
    assert read(tf.data.TFRecordDataset(files).ignore_errors()) == [b"tfcore"] * 2
    for data in (RECORD, gzip.compress(RECORD)[:-4]):
        path.write_bytes(data)
        with pytest.raises(tf.errors.DataLossError, match="bad"):
            read(tf.data.TFRecordDataset(path, "GZIP"))


def test_fixed_length_records(tmp_path):
    (tmp_path / "f").write_bytes(b"Haabbcc..")
    assert read(tf.data.FixedLengthRecordDataset(tmp_path / "f", 2, 1, 2)) == [b"aa", b"bb", b"cc"]
    with pytest.raises(tf.errors.InvalidArgumentError, match="records of 4 bytes"):
        read(tf.data.FixedLengthRecordDataset(tmp_path / "f", 4))


def test_a_file_cache_keeps_only_a_complete_pass(tmp_path):
    def pairs(start):
        return Dataset.range(start, start + 3).map(lambda n: (n, "x")).cache(tmp_path / "cache")

    assert read(pairs(0).take(2)) == [(0, b"x"), (1, b"x")]
    assert os.listdir(tmp_path) == []
    assert read(pairs(10)) == read(pairs(20)) == [(10, b"x"), (11, b"x"), (12, b"x")]
    assert sorted(os.listdir(tmp_path)) == ["cache.data-00000-of-00001", "cache.index"]
    for _ in range(2):
        assert read(Dataset.range(0).cache(tmp_path / "empty")) == []


def test_csv_lines_from_listed_files(tmp_path):
    (tmp_path / "a.csv").write_text('n,name\n1,"x, y"\n,z\n')
    (tmp_path / "b.csv").write_text("n,name\n3,w")
    files = Dataset.list_files(tmp_path / "*.csv", shuffle=False)
    lines = files.flat_map(lambda name: tf.data.TextLineDataset(name).skip(1))
    rows = lines.map(lambda line: tf.io.decode_csv(line, [-1, ""]))
    assert read(rows) == [(1, b"x, y"), (-1, b"z"), (3, b"w")]


def ints(*values):
    return tf.train.Feature(int64_list=tf.train.Int64List(value=values))


def test_examples():
    pixels = np.arange(4, dtype=np.float32)
    raw = tf.train.Feature(bytes_list=tf.train.BytesList(value=[pixels.tobytes()]))
    messages = [{"raw": raw, "ids": ints(1, 2, 3), "label": ints(7)}, {"raw": raw, "ids": ints(4)}]
    records = [
        tf.train.Example(features=tf.train.Features(feature=m)).SerializeToString()
        for m in messages
    ]
    features = {
        "raw": tf.io.FixedLenFeature([], tf.string),
        "label": tf.io.FixedLenFeature([], tf.int64, -1),
        "ids": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True),
    }
    dataset = Dataset.from_tensor_slices(records)
    one_by_one = dataset.map(lambda r: tf.io.parse_single_example(r, features)).padded_batch(2)
    at_once = dataset.batch(2).map(lambda r: tf.io.parse_example(r, features))
    for (batch,) in (read(one_by_one), read(at_once)):
        assert batch["label"].tolist() == [7, -1]
        assert batch["ids"].tolist() == [[1, 2, 3], [4, 0, 0]]
        np.testing.assert_array_equal(tf.io.decode_raw(batch["raw"], tf.float32), [pixels] * 2)

    varying = {"ids": tf.io.VarLenFeature(tf.int64)}
    assert tf.io.parse_example(records, varying)["ids"].values.numpy().tolist() == [1, 2, 3, 4]
    with pytest.raises(TypeError, match="before parsing"):
        dataset.map(lambda r: tf.io.parse_single_example(r, varying)).batch(2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="label"):
        tf.io.parse_example(records, {"label": tf.io.FixedLenFeature([], tf.int64)})


def test_sequence_examples():
    message = tf.train.SequenceExample(context=tf.train.Features(feature={"id": ints(5)}))
    message.feature_lists.feature_list["steps"].feature.extend([ints(1, 2), ints(3, 4)])
    features = (
        {"id": tf.io.FixedLenFeature([], tf.int64)},
        {"steps": tf.io.FixedLenSequenceFeature([2], tf.int64)},
    )
    context, lists = tf.io.parse_single_sequence_example(message.SerializeToString(), *features)
    assert (int(context["id"]), lists["steps"].numpy().tolist()) == (5, [[1, 2], [3, 4]])
    lengths = tf.io.parse_sequence_example([message.SerializeToString()], *features)[2]
    assert lengths["steps"].numpy().tolist() == [2]


@pytest.mark.parametrize("kind", [None, "GZIP"])
def test_saving_and_loading(tmp_path, kind):
    dataset = Dataset.range(5).map(lambda n: {"n": n, "pair": (tf.fill([n], "x"), 1.5)})
    dataset.take(0).save(tmp_path, kind)
    assert read(Dataset.load(tmp_path, compression=kind)) == []
    dataset.save(tmp_path, kind)
    loaded = Dataset.load(tmp_path, compression=kind)
    assert (loaded.element_spec, len(loaded)) == (dataset.element_spec, 5)
    np.testing.assert_equal(read(loaded), read(dataset))
    dataset.save(tmp_path, kind, lambda element: element["n"] % 2)
    by_shard = Dataset.load(tmp_path, None, kind, lambda shards: shards.flat_map(lambda s: s))
    assert [element["n"] for element in read(by_shard)] == [0, 2, 4, 1, 3]

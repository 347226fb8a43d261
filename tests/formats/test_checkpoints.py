"""Reading TensorFlow's checkpoints, whole and damaged."""

import os
import shutil
import struct
import subprocess
import sys

import numpy as np
import pytest

import tfcore as tf
from tests.formats.support import FIXTURES, arrays, assert_same
from tfcore._protos import message_class

PREFIXES = {
    "checkpoint_dtypes": "model",
    "checkpoint_sharded": "model",
    "checkpoint_partitioned": "model-7",
    "checkpoint_v1": "model-7-?????-of-00002",
}


@pytest.mark.parametrize("name", PREFIXES)
def test_values_shapes_and_dtypes(name):
    reader = tf.train.load_checkpoint(FIXTURES / name / PREFIXES[name])
    expected = arrays(name)
    shapes = reader.get_variable_to_shape_map()
    assert shapes.keys() - {"_CHECKPOINTABLE_OBJECT_GRAPH"} == expected.keys()
    for key, value in expected.items():
        assert_same(reader.get_tensor(key), value)
        assert shapes[key] == list(value.shape)
        assert reader.get_variable_to_dtype_map()[key] == tf.as_dtype(value.dtype)


def test_checksums_without_the_cpu_instruction():
    prefix = FIXTURES / "checkpoint_dtypes" / "model"
    code = f"import tfcore as tf; print(tf.train.load_variable({str(prefix)!r}, 'long').sum())"
    environment = os.environ | {"TFCORE_ISA": "baseline"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert int(printed) == arrays("checkpoint_dtypes")["long"].sum()


def test_folder_functions():
    folder = FIXTURES / "checkpoint_partitioned"
    assert tf.train.latest_checkpoint(folder) == str(folder / "model-7")
    assert tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths == [
        str(folder / "model-7")
    ]
    assert tf.train.list_variables(folder) == [("bias", [2]), ("table", [2, 70])]
    assert_same(tf.train.load_variable(folder, "bias:0"), np.float32([1, 2]))
    reader = tf.compat.v1.train.NewCheckpointReader(folder / "model-7")
    assert reader.has_tensor("bias") and not reader.has_tensor("other")
    assert reader.debug_string() == b"bias (DT_FLOAT) [2]\ntable (DT_FLOAT) [2,70]\n"
    assert tf.train.latest_checkpoint(FIXTURES / "checkpoint_v1").endswith("-?????-of-00002")


def test_what_is_not_there(tmp_path):
    assert tf.train.latest_checkpoint(tmp_path) is None
    assert tf.train.get_checkpoint_state(tmp_path) is None
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "gone"')
    assert tf.train.latest_checkpoint(tmp_path) is None
    with pytest.raises(ValueError, match="no 'checkpoint' file that names"):
        tf.train.load_checkpoint(tmp_path)
    with pytest.raises(tf.errors.NotFoundError, match="no checkpoint at"):
        tf.train.load_checkpoint(tmp_path / "gone")
    with pytest.raises(tf.errors.NotFoundError, match="no tensor named 'other'"):
        tf.train.load_variable(FIXTURES / "checkpoint_partitioned", "other")
    with pytest.raises(tf.errors.DataLossError, match="Use its prefix"):
        tf.train.load_checkpoint(FIXTURES / "checkpoint_dtypes" / "model.index")
    with pytest.raises(tf.errors.UnimplementedError, match="the scheme 'nosuch'"):
        tf.train.load_checkpoint("nosuch://bucket/model")


def read_all(prefix):
    reader = tf.train.load_checkpoint(prefix)
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("checkpoint_partitioned", "model-7.index"),
        ("checkpoint_partitioned", "model-7.data-00001-of-00002"),
        ("checkpoint_dtypes", "model.data-00000-of-00001"),
        ("checkpoint_v1", "model-7-00000-of-00002"),
    ],
)
def test_damage_never_gives_other_values(name, file, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / "copy")
    good, prefix = (folder / file).read_bytes(), folder / PREFIXES[name]
    expected = read_all(prefix)
    positions = [*range(0, min(len(good), 700), 3), len(good) // 2, len(good) - 1]
    flipped = [good[:i] + bytes([good[i] ^ 0x10]) + good[i + 1 :] for i in positions]
    refused = 0
    for damaged in [*flipped, b"", good[:40], good[:-1]]:
        (folder / file).write_bytes(damaged)
        try:
            np.testing.assert_equal(read_all(prefix), expected)  # padding may change
        except tf.errors.DataLossError as error:
            assert file in error.message
            refused += 1
    assert refused > len(flipped) * 0.8


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def block_of(rows):
    entries = (b"\0" + varint(len(k)) + varint(len(v)) + k + v for k, v in rows.items())
    return b"".join(entries) + struct.pack("<II", 0, 1)


def write_index(folder, data_block, compression=0):
    """A table whose checksums hold, whatever its one data block is."""

    def sealed(block, kind=0):
        return block + bytes([kind]) + struct.pack("<I", crc32c(block + bytes([kind])))

    data = sealed(data_block, compression)
    index = block_of({b"\xff": b"\0" + varint(len(data_block))})
    handles = 2 * (varint(len(data)) + varint(len(index)))
    footer = handles.ljust(40, b"\0") + struct.pack("<Q", 0xDB4775248B80FB57)
    (folder / "model.index").write_bytes(data + sealed(index) + footer)
    (folder / "model.data-00000-of-00001").write_bytes(b"\1\2\3\4")
    return folder / "model"


def rows_of(key=b"x", header=None, dims=(4,), **fields):
    entry = {"dtype": "DT_UINT8", "size": 4, "crc32c": crc32c(b"\1\2\3\4")} | fields
    entry["shape"] = {"dim": [{"size": size} for size in dims]}
    return {
        b"": message_class("BundleHeaderProto")(**header or {"num_shards": 1}).SerializeToString(),
        key: message_class("BundleEntryProto")(**entry).SerializeToString(),
    }


def test_snappy_literals_and_copies(tmp_path):
    key = b"ab" * 2 + b"ab" * 3 + b"ab" * 10 + b"ab" * 5 + b"z" * 70
    block = block_of(rows_of(key))
    head, _, tail = block.partition(b"ab" * 20)
    short_literal = bytes([(len(head) + 3) << 2]) + head + b"abab"
    copies = bytes([2 << 2 | 1, 2]) + bytes([19 << 2 | 2, 4, 0]) + bytes([9 << 2 | 3, 2, 0, 0, 0])
    long_literal = bytes([60 << 2, len(tail) - 1]) + tail
    prefix = write_index(tmp_path, varint(len(block)) + short_literal + copies + long_literal, 1)
    assert_same(tf.train.load_variable(prefix, key.decode()), np.uint8([1, 2, 3, 4]))


@pytest.mark.parametrize(
    "compressed",
    [
        b"\x05\x00a",
        b"\x05\x00a\x01\x02",
        b"\x05\x00a\x01\x00",
        b"\x01\x08a",
        varint(1 << 40) + b"\0a",
    ],
)
def test_malformed_snappy(compressed, tmp_path):
    with pytest.raises(tf.errors.DataLossError, match="Snappy"):
        read_all(write_index(tmp_path, compressed, 1))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"dims": [1 << 50]}, "gives it 4 bytes"),
        ({"dims": [1 << 50], "size": 1 << 50}, "cut short"),
        ({"dims": [1 << 50], "dtype": "DT_STRING"}, "too few bytes"),
        ({"dims": [-1]}, "incomplete shape"),
        ({"offset": -1}, "outside the data files"),
        ({"shard_id": 1}, "outside the data files"),
        ({"crc32c": 1}, "checksum does not match"),
        ({"header": {"num_shards": 1 << 30}}, "claims to have"),
        ({"header": {"num_shards": 1, "endianness": "BIG"}}, "big-endian"),
        ({"slices": [{"extent": [{"start": 2, "length": 3}]}]}, "does not fit"),
        ({"slices": [{"extent": [{}]}, {"extent": [{"length": 1}]}]}, "overlap"),
        ({"slices": [{"extent": [{}]}]}, "is missing"),
    ],
)
def test_inconsistent_index(rows, message, tmp_path):
    with pytest.raises(
        (tf.errors.DataLossError, tf.errors.UnimplementedError), match=message
    ) as caught:
        read_all(write_index(tmp_path, block_of(rows_of(**rows))))
    assert str(tmp_path) in caught.value.message

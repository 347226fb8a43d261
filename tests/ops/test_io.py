"""The file and checkpoint ops."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import tfcore as tf
from tests.formats.support import FIXTURES, arrays, assert_same, save
from tfcore import raw_ops


def restore(prefix, name, dtype, spec=""):
    return raw_ops.RestoreV2(
        prefix=str(prefix), tensor_names=[name], shape_and_slices=[spec], dtypes=[dtype]
    )[0]


def test_data_file_equals_tensorflows(tmp_path):
    values = arrays("checkpoint_dtypes")
    save(tmp_path / "new" / "model", **values)
    name = "model.data-00000-of-00001"
    assert (tmp_path / "new" / name).read_bytes() == (
        FIXTURES / "checkpoint_dtypes" / name
    ).read_bytes()
    for key, value in values.items():
        assert_same(restore(tmp_path / "new" / "model", key, tf.as_dtype(value.dtype)), value)


@pytest.mark.parametrize("prefix", ["checkpoint_partitioned/model-7", "checkpoint_v1/model-7-*"])
def test_slices_across_partitions(prefix):
    table = arrays("checkpoint_partitioned")["table"]
    assert_same(restore(FIXTURES / prefix, "table", tf.float32, "2 70 1,1:20,45"), table[1:, 20:65])
    assert_same(restore(FIXTURES / prefix, "table", tf.float32, "2 70 -:70,0"), table[:, 70:])


@pytest.mark.parametrize(
    ("dtype", "spec", "message"),
    [
        (tf.int32, "", "is float32"),
        (tf.float32, "3 -", r"has shape \[2\]"),
        (tf.float32, "2 1,2", "does not fit"),
        (tf.float32, "2 1,9223372036854775807", "does not fit"),
        (tf.float32, "2 -:-", "not a shape and a slice"),
        (tf.float32, "2 1", "not a shape and a slice"),
    ],
)
def test_restore_refuses(dtype, spec, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        restore(FIXTURES / "checkpoint_partitioned" / "model-7", "bias", dtype, spec)


def test_merge(tmp_path):
    words = np.array([b"a", b"b", b"c"], object)
    save(tmp_path / "parts" / "0", ["3 0,1", ""], words=words[:1], one=1)
    save(tmp_path / "parts" / "1", ["3 1,2"], words=words[1:])
    with pytest.raises(tf.errors.NotFoundError, match="only part of 'words'"):
        restore(tmp_path / "parts" / "1", "words", tf.string)
    save(tmp_path / "all", old=0)
    parts = [str(tmp_path / "parts" / name) for name in "01"]
    with pytest.raises(tf.errors.InvalidArgumentError, match="given twice"):
        raw_ops.MergeV2Checkpoints(
            checkpoint_prefixes=parts * 2, destination_prefix=str(tmp_path / "all")
        )
    raw_ops.MergeV2Checkpoints(checkpoint_prefixes=parts, destination_prefix=str(tmp_path / "all"))
    assert sorted(os.listdir(tmp_path)) == [
        "all.data-00000-of-00002",
        "all.data-00001-of-00002",
        "all.index",
    ]
    assert tf.train.list_variables(tmp_path / "all") == [("one", []), ("words", [3])]
    assert_same(restore(tmp_path / "all", "words", tf.string), words)


def test_failed_save_leaves_the_old_checkpoint_and_nothing_else(tmp_path):
    save(tmp_path / "model", x=1)
    save(tmp_path / "model", x=2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="its value has shape"):
        save(tmp_path / "model", ["", "4 0,2"], x=3, y=[1, 2, 3])
    assert int(restore(tmp_path / "model", "x", tf.int32)) == 2
    assert sorted(os.listdir(tmp_path)) == ["model.data-00000-of-00001", "model.index"]


SAVE_FOREVER = """
import itertools, sys, tfcore as tf
for step in itertools.count():
    tensors = [tf.constant(step, shape=[step % 7 + 1]), tf.constant(step)]
    tf.raw_ops.SaveV2(
        prefix=sys.argv[1], tensor_names=["a", "b"], shape_and_slices=["", ""], tensors=tensors
    )
    if step == 0:
        print(flush=True)
"""


def test_checkpoint_is_whole_wherever_its_writer_stops(tmp_path):
    prefix, rng, steps = tmp_path / "model", np.random.default_rng(0), set()
    with subprocess.Popen(
        [sys.executable, "-c", SAVE_FOREVER, prefix], stdout=subprocess.PIPE
    ) as writer:
        try:
            writer.stdout.readline()
            while len(steps) < 40:
                writer.send_signal(signal.SIGCONT)
                time.sleep(rng.uniform(0, 0.002))
                writer.send_signal(signal.SIGSTOP)
                assert os.WIFSTOPPED(os.waitpid(writer.pid, os.WUNTRACED)[1])
                reader = tf.train.load_checkpoint(prefix)
                step = int(reader.get_tensor("b"))
                assert reader.get_tensor("a").tolist() == [step] * (step % 7 + 1)
                steps.add(step)
        finally:
            writer.kill()


def test_v1_save_and_restore(tmp_path):
    values = arrays("checkpoint_dtypes")
    path = str(tmp_path / "model")
    raw_ops.Save(
        filename=path, tensor_names=list(values), data=[tf.constant(v) for v in values.values()]
    )
    for key, value in values.items():
        assert_same(
            raw_ops.Restore(file_pattern=path, tensor_name=key, dt=tf.as_dtype(value.dtype)), value
        )
    raw_ops.SaveSlices(
        filename=path, tensor_names=["x"], shapes_and_slices=["9 4,3"], data=[[4, 5, 6]]
    )
    part = raw_ops.RestoreSlice(
        file_pattern=path, tensor_name="x", shape_and_slice="9 5,2", dt=tf.int32
    )
    assert_same(part, np.int32([5, 6]))


def test_shard_names():
    assert (
        raw_ops.ShardedFilename(basename="a", shard=1, num_shards=20).numpy() == b"a-00001-of-00020"
    )
    assert raw_ops.ShardedFilespec(basename="a", num_shards=20).numpy() == b"a-?????-of-00020"


def test_files(tmp_path):
    for name in ("b/2.txt", "a/1.txt", "a/3.bin"):
        raw_ops.WriteFile(filename=f"{tmp_path}/{name}", contents=b"\0" + name.encode())
    assert raw_ops.ReadFile(filename=f"file://{tmp_path}/a/3.bin").numpy() == b"\0a/3.bin"
    found = raw_ops.MatchingFiles(pattern=[f"{tmp_path}/*/?.txt", f"{tmp_path}/none/*"])
    assert found.numpy().tolist() == [bytes(tmp_path / "a/1.txt"), bytes(tmp_path / "b/2.txt")]


def test_what_cannot_be_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, error in {
        "none": tf.errors.NotFoundError,
        "": tf.errors.FailedPreconditionError,
        "pipe": tf.errors.FailedPreconditionError,
        "a\0b": tf.errors.InvalidArgumentError,
    }.items():
        with pytest.raises(error):
            raw_ops.ReadFile(filename=f"{tmp_path}/{name}")

"""Checkpoints in each layout. expected.npz holds the tensors under their keys."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from .answers import save_arrays

v1 = tf.compat.v1


def _one_of_each(dtypes: str) -> dict[str, Any]:
    counts = np.arange(6).reshape(2, 3) * 21
    values = {
        name: (counts if "u" in name else counts - 42).astype(name) for name in dtypes.split()
    }
    return values | {"string": np.array([b"", b"caf\xc3\xa9", b"x" * 200], object)}


def checkpoint_dtypes(folder: Path) -> None:
    values = _one_of_each(
        "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
        "float16 float32 float64 complex64 complex128"
    )
    values |= {"empty": np.zeros((0, 4), np.float32), "scalar": np.float32(2.5)}
    values["long"] = (np.arange(30011) * 7 % 251).astype(np.uint8)
    tf.raw_ops.SaveV2(
        prefix=str(folder / "model"),
        tensor_names=list(values),
        shape_and_slices=[""] * len(values),
        tensors=[tf.constant(value) for value in values.values()],
    )
    save_arrays(folder / "expected.npz", values)


def checkpoint_sharded(folder: Path) -> None:
    """An object checkpoint whose shards are so small that one tensor spans several."""
    values = {"big": np.arange(600, dtype=np.float32).reshape(200, 3), "small": np.int64(7)}
    policy = tf.train.experimental.MaxShardSizePolicy(1024)
    options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    checkpoint = tf.train.Checkpoint(**{name: tf.Variable(v) for name, v in values.items()})
    checkpoint.write(str(folder / "model"), options)
    keyed = {f"{name}/.ATTRIBUTES/VARIABLE_VALUE": value for name, value in values.items()}
    save_arrays(folder / "expected.npz", keyed)


def _save_graph(folder: Path, values: dict[str, Any], **saver_options: Any) -> None:
    """Save through a Saver, with a .meta file. The variable "table" is split in three."""
    table = np.arange(140, dtype=np.float32).reshape(2, 70)
    with (
        tf.Graph().as_default(),
        v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session,
    ):
        for name, value in values.items():
            v1.Variable(value, name=name, use_resource=False)
        with tf.device("/cpu:1"):
            parts = v1.get_variable(
                "table", table.shape, partitioner=v1.fixed_size_partitioner(3, axis=1)
            )
        tf.identity(parts, name="whole_table")
        session.run(v1.global_variables_initializer())
        pieces = np.array_split(table, 3, axis=1)
        session.run([part.assign(piece) for part, piece in zip(parts, pieces, strict=True)])
        saver = v1.train.Saver(save_relative_paths=True, **saver_options)
        saver.save(session, str(folder / "model"), global_step=7)
    save_arrays(folder / "expected.npz", values | {"table": table})


def checkpoint_partitioned(folder: Path) -> None:
    _save_graph(folder, {"bias": np.array([1, 2], np.float32)}, sharded=True)


def checkpoint_v1(folder: Path) -> None:
    values = _one_of_each("bool int8 int32 int64 uint8 float16 float64 complex64")
    _save_graph(folder, values, sharded=True, write_version=v1.train.SaverDef.V1)

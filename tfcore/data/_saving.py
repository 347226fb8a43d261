"""A dataset's elements in files, laid out as TensorFlow's `Dataset.save` does.

PATH/snapshot.metadata names a run. PATH/RUN/N.shard/M.snapshot are TFRecord files with one
TensorProto for each component. PATH/dataset_spec.pb has the elements' spec.
"""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore import _core, _protos, errors
from tfcore._spec import TensorSpec
from tfcore._structure import decode_structure
from tfcore.data import _elements, _functions
from tfcore.data._base import int64
from tfcore.io import gfile
from tfcore.saved_model import _encoding

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset

_METADATA, _SPEC = "snapshot.metadata", "dataset_spec.pb"
# The fields of SnapshotMetadataRecord.
_RUN, _VERSION, _DTYPES, _COUNT, _FINALIZED = 2, 4, 5, 6, 1000
_TFRECORD_VERSION = 2


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _read_metadata(path: str) -> dict[int, Any]:
    from google.protobuf import empty_pb2, message, unknown_fields

    try:
        parsed = empty_pb2.Empty.FromString(_core.file_read_all(os.fsencode(path)))
    except message.DecodeError:
        raise errors.DataLossError(None, None, f"{path} is damaged") from None
    found: Any = unknown_fields.UnknownFieldSet(parsed)
    fields = {field.field_number: field.data for field in found}
    if not isinstance(fields.get(_RUN), bytes) or not fields.get(_FINALIZED):
        raise errors.DataLossError(None, None, f"{path} does not describe a finished dataset")
    if fields.get(_VERSION) != _TFRECORD_VERSION:
        raise errors.UnimplementedError(None, None, f"{path} is of a version that is not supported")
    return fields


def save(
    dataset: Dataset, path: Any, compression: str | None, shard_func: Callable[..., Any] | None
) -> None:
    if not tf.executing_eagerly():
        raise RuntimeError("A dataset can be saved only eagerly.")
    spec = dataset.element_spec
    if not all(isinstance(leaf, TensorSpec) for leaf in _elements.flatten(spec)):
        raise TypeError(f"Only elements of tensors can be saved, not {spec}.")
    described = _protos.message_class("StructuredValue")()
    _encoding.encode_structure(spec, described)
    options = tf.io.TFRecordOptions(compression)

    def serialize(*parts: Any) -> Any:
        shard = int64(_functions.call_on(shard_func, parts) if shard_func else 0)
        return shard, tuple(map(tf.io.serialize_tensor, _elements.flatten(parts)))

    run, count = str(secrets.randbits(63)), 0
    gfile.makedirs(gfile.join(path, run))
    with contextlib.ExitStack() as stack:
        writers: dict[int, tf.io.TFRecordWriter] = {}
        for shard, records in dataset.map(serialize).as_numpy_iterator():
            if shard not in writers:
                folder = gfile.join(path, run, f"{shard:08d}.shard")
                gfile.makedirs(folder)
                writer = tf.io.TFRecordWriter(gfile.join(folder, "00000000.snapshot"), options)
                writers[shard] = stack.enter_context(writer)
            for record in records:
                writers[shard].write(record)
            count += 1

    dtypes = bytes(leaf.dtype.as_datatype_enum for leaf in _elements.flatten(spec))
    metadata = _field(_RUN, run.encode()) + _field(_VERSION, _TFRECORD_VERSION)
    metadata += _field(_DTYPES, dtypes) + _field(_COUNT, count) + _field(_FINALIZED, 1)
    _core.file_write_all(os.fsencode(gfile.join(path, _SPEC)), described.SerializeToString())
    _core.file_write_all(os.fsencode(gfile.join(path, _METADATA)), metadata)


def load(
    path: Any, spec: Any, compression: str | None, reader_func: Callable[..., Any] | None
) -> Dataset:
    metadata = _read_metadata(gfile.join(path, _METADATA))
    if spec is None:
        described = _core.file_read_all(os.fsencode(gfile.join(path, _SPEC)))
        spec = decode_structure(_core.decode_message("StructuredValue", described, []))
    leaves = _elements.flatten(spec)
    run = gfile.join(path, metadata[_RUN])
    count = metadata.get(_COUNT, 0)
    folders = [gfile.join(run, name) for name in gfile.listdir(run)] if count else []
    files = [[gfile.join(folder, name) for name in gfile.listdir(folder)] for folder in folders]

    def parse(records: Any) -> Any:
        tensors = [tf.io.parse_tensor(records[i], leaf.dtype) for i, leaf in enumerate(leaves)]
        return _elements.pack(spec, list(map(tf.ensure_shape, tensors, [s.shape for s in leaves])))

    def read(names: Any) -> Dataset:
        return tf.data.TFRecordDataset(names, compression).batch(len(leaves)).map(parse)

    listed = [tf.constant(list(map(os.fsencode, names)), tf.string) for names in files or [[]]]
    shards = tf.data.experimental.from_list(listed).map(read)
    if reader_func is not None:
        return shards.apply(reader_func)
    # As many at once as TensorFlow reads, which decides the order.
    elements = shards.interleave(lambda shard: shard, os.cpu_count())
    return elements.apply(tf.data.experimental.assert_cardinality(count))

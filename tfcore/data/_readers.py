"""Datasets of the records in files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tfcore as tf
from tfcore._spec import TensorSpec
from tfcore.data._base import AUTOTUNE, int64, make
from tfcore.data._dataset import Dataset
from tfcore.io import _contents

_RECORD = TensorSpec((), tf.string)


class _FileDataset(Dataset):
    def _read(
        self, filenames: Any, parallel_reads: Any, make_reader: Callable[[Any], Dataset]
    ) -> None:
        if not isinstance(filenames, Dataset):
            names = tf.convert_to_tensor(_contents.as_path_tensor(filenames), dtype_hint=tf.string)
            if names.dtype is not tf.string:
                raise TypeError(f"`filenames` must be strings, not {names.dtype.name}.")
            filenames = Dataset.from_tensor_slices(tf.reshape(names, [-1]))
        elif not _RECORD.is_compatible_with(filenames.element_spec):
            raise TypeError(f"`filenames` must yield single strings, not {filenames.element_spec}.")
        if parallel_reads is None:
            records = filenames.flat_map(make_reader)
        else:
            cycle = None if tf.get_static_value(parallel_reads) == AUTOTUNE else parallel_reads
            records = filenames.interleave(make_reader, cycle, num_parallel_calls=parallel_reads)
        vars(self).update(vars(records), _label=f"{self._label}V2")


def _compression(name: Any) -> Any:
    if isinstance(name, str) and name not in ("", "ZLIB", "GZIP"):
        raise ValueError(f"compression_type must be '', 'ZLIB' or 'GZIP', not {name!r}.")
    return "" if name is None else name


class TextLineDataset(_FileDataset):
    """The lines of files, without their ends. `compression_type` may be "GZIP" or "ZLIB"."""

    _label = "TextLineDataset"

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        inputs = _compression(compression_type), int64(buffer_size, 0)
        self._read(
            filenames,
            num_parallel_reads,
            lambda f: make("TextLineDataset", "", _RECORD, f, *inputs),
        )


class TFRecordDataset(_FileDataset):
    """The records of TFRecord files. `compression_type` may be "GZIP" or "ZLIB"."""

    _label = "TFRecordDataset"

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        inputs = _compression(compression_type), int64(buffer_size, 0)
        self._read(
            filenames,
            num_parallel_reads,
            lambda f: make("TFRecordDataset", "", _RECORD, f, *inputs),
        )


class FixedLengthRecordDataset(_FileDataset):
    """Records of `record_bytes` each, between a header and a footer in each file."""

    _label = "FixedLengthRecordDataset"

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        sizes = [int64(size, 0) for size in (header_bytes, record_bytes, footer_bytes, buffer_size)]
        inputs = *sizes, _compression(compression_type)
        op = "FixedLengthRecordDatasetV2"
        self._read(filenames, num_parallel_reads, lambda f: make(op, "", _RECORD, f, *inputs))

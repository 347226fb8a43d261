"""Where a static table gets its entries."""

from __future__ import annotations

import os
from typing import Any

import tfcore as tf
from tfcore._apply import apply_op
from tfcore._trackable import Trackable


class KeyValueTensorInitializer(Trackable):
    """Fills a table from a tensor of keys and one of values."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        with tf.init_scope():
            self._keys = tf.convert_to_tensor(keys, key_dtype)
            self._values = tf.convert_to_tensor(values, value_dtype)
        self.key_dtype, self.value_dtype = self._keys.dtype, self._values.dtype

    def initialize(self, table: Any) -> Any:
        return apply_op("LookupTableImportV2", table.resource_handle, self._keys, self._values)


class TextFileIndex:
    """What a `TextFileInitializer` can take in place of a column's number."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


class TextFileInitializer(Trackable):
    """Fills a table with an entry for each line of a file, from its columns."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        self.key_dtype, self.value_dtype = tf.as_dtype(key_dtype), tf.as_dtype(value_dtype)
        if not tf.is_tensor(filename) and not filename:
            raise ValueError("A TextFileInitializer needs a filename.")
        for index, dtype in ((key_index, self.key_dtype), (value_index, self.value_dtype)):
            if index < TextFileIndex.WHOLE_LINE:
                raise ValueError(f"{index} is neither a column nor a TextFileIndex.")
            if index == TextFileIndex.LINE_NUMBER and dtype is not tf.int64:
                raise ValueError(f"Line numbers are int64, not {dtype.name}.")
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"vocab_size must be positive, not {vocab_size}.")
        # An asset is copied into a SavedModel.
        self._filename = (
            tf.saved_model.Asset(filename)
            if isinstance(filename, str | bytes | os.PathLike)
            else filename
        )
        self._attrs: dict[str, Any] = {
            "key_index": key_index,
            "value_index": value_index,
            "vocab_size": vocab_size,
            "delimiter": delimiter,
            "offset": value_index_offset,
        }

    def initialize(self, table: Any) -> Any:
        path = getattr(self._filename, "asset_path", self._filename)
        return apply_op("InitializeTableFromTextFileV2", table.resource_handle, path, **self._attrs)

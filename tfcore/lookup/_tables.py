"""Tables from keys to values."""

from __future__ import annotations

import uuid
from typing import Any

import tfcore as tf
from tfcore import _context
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    known_rank,
)
from tfcore._convert import to_tensor
from tfcore._graph import GraphKeys
from tfcore._tensor import Tensor
from tfcore._trackable import Trackable


class _Table(Trackable):
    """A subclass defines `_create_resource`, and calls `_open` once that can run."""

    def __init__(self, key_dtype: Any, value_dtype: Any, default_value: Any, name: str) -> None:
        self.key_dtype, self.value_dtype = tf.as_dtype(key_dtype), tf.as_dtype(value_dtype)
        self.name = name
        self._shared_name = f"{name}_{uuid.uuid4()}"
        with tf.init_scope():
            self._default_value = tf.convert_to_tensor(default_value, self.value_dtype)

    def _open(self) -> None:
        with tf.init_scope():
            self._resource_handle = self._create_resource()
            self._init_op = self._initialize()
            graph = _context.building_graph()
            if graph is not None and self._init_op is not None:
                graph.add_to_collection(GraphKeys.TABLE_INITIALIZERS, self._init_op)

    def _create_resource(self) -> Tensor:
        raise NotImplementedError

    def _make(self, op: str, anonymous_op: str, *inputs: Any, **attrs: Any) -> Tensor:
        """Eagerly the handle owns the table. In a graph, its name finds it again in each run."""
        attrs["value_dtype"] = self.value_dtype
        if not inputs:
            attrs["key_dtype"] = self.key_dtype
        if tf.executing_eagerly():
            return apply_single(anonymous_op, *inputs, **attrs)
        return apply_single(op, *inputs, shared_name=self._shared_name, name=self.name, **attrs)

    def _initialize(self) -> Any:
        return None

    @property
    def resource_handle(self) -> Tensor:
        return self._resource_handle

    def _keys(self, keys: Any) -> Tensor:
        tensor = to_tensor(keys, hint=self.key_dtype)
        if tensor.dtype.base_dtype is not self.key_dtype:
            raise TypeError(f"The table's keys are {self.key_dtype.name}, not {tensor.dtype.name}.")
        return tensor

    def size(self, name: str | None = None) -> Tensor:
        """The number of entries, as int64."""
        return apply_single("LookupTableSizeV2", self.resource_handle, name=name)

    def _find(self, keys: Any, default: Any, name: str | None) -> Tensor:
        keys = self._keys(keys)
        values = apply_single("LookupTableFindV2", self.resource_handle, keys, default, name=name)
        values.set_shape(self._shape_of_values(keys))
        return values

    def _shape_of_values(self, keys: Tensor) -> tf.TensorShape:
        return keys.shape + self._default_value.shape

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        """The value of each key, or the default for one that the table lacks."""
        return self._find(keys, self._default_value, name)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """All the keys and their values, in no particular order."""
        keys, values = apply_op(
            "LookupTableExportV2",
            self.resource_handle,
            Tkeys=self.key_dtype,
            Tvalues=self.value_dtype,
            name=name,
        )
        return keys, values

    def __getitem__(self, keys: Any) -> Tensor:
        return self.lookup(keys)


class StaticHashTable(_Table):
    """A table that an initializer fills once."""

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(
            initializer.key_dtype, initializer.value_dtype, default_value, name or "hash_table"
        )
        self._default_value.shape.assert_has_rank(0)
        self._initializer = initializer
        self._open()

    def _create_resource(self) -> Tensor:
        return self._make("HashTableV2", "AnonymousHashTable")

    def _initialize(self) -> Any:
        return self._initializer.initialize(self)

    @property
    def default_value(self) -> Tensor:
        return self._default_value

    @property
    def initializer(self) -> Any:
        """In a graph, the operation that fills the table."""
        return self._init_op


class StaticVocabularyTable(Trackable):
    """Gives each key its id, or else hashes it to one of `num_oov_buckets` ids after those."""

    value_dtype = tf.int64

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"num_oov_buckets must be positive, not {num_oov_buckets}.")
        self.key_dtype = tf.as_dtype(
            lookup_key_dtype or (initializer.key_dtype if initializer else tf.string)
        )
        if initializer is not None and initializer.value_dtype != tf.int64:
            raise TypeError(f"The ids must be int64, not {initializer.value_dtype.name}.")
        if self.key_dtype is not tf.string and not self.key_dtype.is_integer:
            raise TypeError(f"The keys must be strings or integers, not {self.key_dtype.name}.")
        self.name = name or "hash_table"
        self._table = None if initializer is None else StaticHashTable(initializer, -1, name)
        self._num_oov_buckets = num_oov_buckets

    def size(self, name: str | None = None) -> Tensor:
        """The number of ids, with the buckets."""
        known = tf.zeros([], tf.int64) if self._table is None else self._table.size()
        return tf.add(known, self._num_oov_buckets, name)

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        keys = to_tensor(keys, hint=self.key_dtype)
        if keys.dtype.base_dtype is not self.key_dtype:
            raise TypeError(f"The table's keys are {self.key_dtype.name}, not {keys.dtype.name}.")
        texts = keys if keys.dtype is tf.string else tf.as_string(keys)
        buckets = tf.strings.to_hash_bucket_fast(texts, self._num_oov_buckets)
        if self._table is None:
            return buckets
        ids = self._table.lookup(tf.cast(keys, self._table.key_dtype))
        return tf.where(tf.equal(ids, -1), buckets + self._table.size(), ids, name)

    def __getitem__(self, keys: Any) -> Tensor:
        return self.lookup(keys)


class _MutableTable(_Table):
    def insert(self, keys: Any, values: Any, name: str | None = None) -> Any:
        """Adds entries, or replaces their values."""
        values = tf.convert_to_tensor(values, self.value_dtype)
        return apply_op(
            "LookupTableInsertV2", self.resource_handle, self._keys(keys), values, name=name
        )

    def remove(self, keys: Any, name: str | None = None) -> Any:
        """Removes entries. Keys that the table lacks are ignored."""
        return apply_op("LookupTableRemoveV2", self.resource_handle, self._keys(keys), name=name)

    def _import(self, keys: Any, values: Any) -> Any:
        return apply_op("LookupTableImportV2", self.resource_handle, keys, values)


class MutableHashTable(_MutableTable):
    """A table that can be changed. Its values are scalars or vectors, as the default is."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value, name)
        self._open()

    def _create_resource(self) -> Tensor:
        shape = self._default_value.shape
        if shape.rank == 0:
            return self._make("MutableHashTableV2", "AnonymousMutableHashTable")
        return self._make(
            "MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors", value_shape=shape
        )

    def lookup(  # type: ignore[override]
        self, keys: Any, dynamic_default_values: Any = None, name: str | None = None
    ) -> Tensor:
        """The value of each key. `dynamic_default_values` is one default, or one for each key."""
        if dynamic_default_values is None:
            return super().lookup(keys, name)
        return self._find(
            keys, tf.convert_to_tensor(dynamic_default_values, self.value_dtype), name
        )


class DenseHashTable(_MutableTable):
    """A table that can be changed, whose keys may be vectors. Two keys are reserved."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        initial_num_buckets: int | None = None,
        name: str = "MutableDenseHashTable",
        checkpoint: bool = True,
        experimental_is_anonymous: bool = False,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value, name)
        with tf.init_scope():
            self._reserved_keys = tuple(
                tf.convert_to_tensor(key, self.key_dtype) for key in (empty_key, deleted_key)
            )
        self._initial_num_buckets = initial_num_buckets
        self._open()

    def _create_resource(self) -> Tensor:
        return self._make(
            "MutableDenseHashTableV2",
            "AnonymousMutableDenseHashTable",
            *self._reserved_keys,
            value_shape=self._default_value.shape,
            initial_num_buckets=self._initial_num_buckets,
        )

    def _shape_of_values(self, keys: Tensor) -> tf.TensorShape:
        key_rank = known_rank(self._reserved_keys[0])
        return (keys.shape[:-key_rank] if key_rank else keys.shape) + self._default_value.shape

    insert_or_assign = _MutableTable.insert
    erase = _MutableTable.remove

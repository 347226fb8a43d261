"""What a dataset is made of: a variant tensor, and the spec of its elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore import _callbacks, _nest
from tfcore._schema import get_schema
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore.data import _elements, _functions
from tfcore.data._options import Options

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset

AUTOTUNE = -1
INFINITE_CARDINALITY = -1
UNKNOWN_CARDINALITY = -2


class DatasetSpec(_elements.HolderSpec):
    """Describes a dataset."""

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        super().__init__(element_spec)
        self._dataset_shape = TensorShape(dataset_shape)

    @staticmethod
    def from_value(value: Dataset) -> DatasetSpec:
        return value._type_spec

    @property
    def value_type(self) -> type:
        return tf.data.Dataset

    def _serialize(self) -> tuple[Any, ...]:
        return self._element_spec, self._dataset_shape

    def _handle_spec(self) -> TensorSpec:
        return TensorSpec(self._dataset_shape, self._dtype)

    def _wrap(self, handle: Any) -> Dataset:
        dataset = wrap(handle, self._element_spec)
        dataset._shape = self._dataset_shape
        return dataset


class DatasetBase:
    _handle: Tensor
    _spec: Any
    _label = "_VariantDataset"
    _shape = TensorShape(())
    # What it was made from. That keeps alive the Python functions that it calls.
    _sources: Sequence[Any] = ()
    _options: Options | None = None
    # What `make` was given, if the order of the elements depends on a seed.
    _recipe: tuple[str, tuple[Any, ...], dict[str, Any]] | None = None

    @property
    def element_spec(self) -> Any:
        """The `TensorSpec` of each component, nested as in an element."""
        return self._spec

    @property
    def _type_spec(self) -> DatasetSpec:
        return DatasetSpec(self._spec, self._shape)

    def _components(self) -> Tensor:
        _callbacks.keep_alive(self._sources)
        return self._handle

    def _from_components(self, handle: Tensor) -> Dataset:
        dataset = self._type_spec._wrap(handle)
        dataset._sources, dataset._options = self._sources, self._options
        return dataset

    @staticmethod
    def _stack(datasets: list[Dataset]) -> Dataset:
        spec = common_spec(datasets)
        handles = tf.stack([dataset._components() for dataset in datasets])
        return DatasetSpec(spec, [len(datasets)])._wrap(handles)

    def __repr__(self) -> str:
        return f"<{self._label} element_spec={self._spec}>"


def wrap(handle: Tensor, spec: Any) -> Dataset:
    dataset: Dataset = object.__new__(tf.data.Dataset)
    dataset._handle, dataset._spec = handle, spec
    return dataset


def require_dataset(value: Any, what: str) -> Dataset:
    if not isinstance(value, tf.data.Dataset):
        raise TypeError(f"{what} must be a tf.data.Dataset, not {value!r}.")
    return value


def common_spec(datasets: Sequence[Any]) -> Any:
    spec = require_dataset(datasets[0], "Each of the datasets").element_spec
    for dataset in datasets[1:]:
        other = require_dataset(dataset, "Each of the datasets").element_spec
        spec = _elements.common_spec(spec, other)
    return spec


def _handles_in(value: Any) -> Any:
    if isinstance(value, list):
        return [_handles_in(item) for item in value]
    return value._components() if isinstance(value, DatasetBase) else value


def make(op: str, label: str, spec: Any, *inputs: Any, **attrs: Any) -> Dataset:
    """Applies an op that makes a dataset. Datasets stand for their handles among its inputs."""
    declared = get_schema(op).attrs
    typed = {key: value for key, value in _elements.type_attrs(spec).items() if key in declared}
    dataset = wrap(_functions.apply(op, *map(_handles_in, inputs), **attrs, **typed), spec)
    parents = [value for value in _nest.flatten(inputs) if isinstance(value, DatasetBase)]
    dataset._label = label
    dataset._sources = *[parent._sources for parent in parents], *attrs.values()
    if op.startswith(("Shuffle", "Random")) or any(parent._recipe for parent in parents):
        dataset._recipe = op, inputs, attrs
    for parent in parents:
        if parent._options is not None:
            dataset._options = parent._options.merge(dataset._options or Options())
    return dataset


def int64(value: Any, default: int | None = None) -> Tensor:
    """An argument such as a count, from any kind of integer."""
    value = default if value is None else value
    if tf.is_tensor(value) and value.dtype.is_integer:
        return tf.cast(value, tf.int64)
    return tf.convert_to_tensor(value, tf.int64)

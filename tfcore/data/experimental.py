"""`from_list`, and older spellings of `Dataset`'s methods. Most make a function for `apply`."""

from __future__ import annotations

from collections.abc import Callable as _Callable
from typing import Any as _Any

from tfcore import _missing
from tfcore._tensor import Tensor as _Tensor
from tfcore.data import _base
from tfcore.data._base import (
    AUTOTUNE as AUTOTUNE,
    INFINITE_CARDINALITY as INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
)
from tfcore.data._dataset import Dataset as _Dataset
from tfcore.data._iterator import Iterator as _Iterator
from tfcore.data._optional import Optional as Optional
from tfcore.data._options import (
    AutoShardPolicy as AutoShardPolicy,
    AutotuneOptions as AutotuneOptions,
    DistributeOptions as DistributeOptions,
    OptimizationOptions as OptimizationOptions,
    ThreadingOptions as ThreadingOptions,
)
from tfcore.data._sources import from_list as from_list

_Transformation = _Callable[[_Dataset], _Dataset]


def _for_apply(method: _Callable[..., _Dataset]) -> _Callable[..., _Transformation]:
    return lambda *args, **kwargs: lambda dataset: method(dataset, *args, **kwargs)


Counter = _Dataset.counter
RandomDataset = _Dataset.random
load = _Dataset.load
save = _Dataset.save
cardinality = _Dataset.cardinality
get_single_element = _Dataset.get_single_element
get_next_as_optional = _Iterator.get_next_as_optional
sample_from_datasets = _Dataset.sample_from_datasets
bucket_by_sequence_length = _for_apply(_Dataset.bucket_by_sequence_length)
enumerate_dataset = _for_apply(_Dataset.enumerate)
group_by_window = _for_apply(_Dataset.group_by_window)
ignore_errors = _for_apply(_Dataset.ignore_errors)
rejection_resample = _for_apply(_Dataset.rejection_resample)
scan = _for_apply(_Dataset.scan)
take_while = _for_apply(_Dataset.take_while)
unbatch = _for_apply(_Dataset.unbatch)
unique = _for_apply(_Dataset.unique)


def choose_from_datasets(
    datasets: list[_Dataset], choice_dataset: _Dataset, stop_on_empty_dataset: bool = False
) -> _Dataset:
    return _Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def assert_cardinality(expected_cardinality: _Any) -> _Transformation:
    """Tells a dataset its length. Reading it fails if that is wrong."""
    return lambda dataset: dataset._same(
        "AssertCardinalityDataset", _base.int64(expected_cardinality)
    )


def get_structure(dataset_or_iterator: _Dataset | _Iterator) -> _Any:
    return dataset_or_iterator.element_spec


def to_variant(dataset: _Dataset) -> _Tensor:
    return dataset._components()


def from_variant(variant: _Tensor, structure: _Any) -> _Dataset:
    return _base.wrap(variant, structure)


__getattr__ = _missing.module_getattr(__name__)

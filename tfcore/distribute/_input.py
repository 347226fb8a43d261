"""Giving each replica its part of a dataset, in the same number of steps."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore.data import UNKNOWN_CARDINALITY, Dataset, _base, _elements, _options, _sampling
from tfcore.distribute._collectives import Collectives


class DistributedDataset(Dataset):
    """This replica's part of a dataset. All replicas must take the same number of elements."""

    _label = "DistributedDataset"


def _as_distributed(dataset: Dataset) -> DistributedDataset:
    result = object.__new__(DistributedDataset)
    result._handle, result._spec = dataset._handle, dataset._spec
    result._sources = dataset._sources
    return result


def _element_of(spec: Any, arguments: tuple[Any, ...]) -> Any:
    """The element that a dataset's function got as these arguments."""
    return arguments if type(spec) is tuple else arguments[0]


def _map_tensors(function: Any, structure: Any) -> Any:
    return _elements.map_leaves(lambda leaf: None if leaf is None else function(leaf), structure)


def _is_batched(spec: Any) -> bool:
    leaves = [s for s in _elements.flatten(spec) if not isinstance(s, _elements.NoneTensorSpec)]
    return all(isinstance(leaf, TensorSpec) and leaf.shape.rank != 0 for leaf in leaves)


def _part(x: Tensor, index: Any, count: int) -> Tensor:
    """The first parts are one row longer, if the rows do not divide."""
    known = x.shape[0] if x.shape.rank else None
    rows = tf.shape(x)[0]
    size, rest = rows // count, rows % count
    start, end = (i * size + tf.minimum(i, rest) for i in (index, index + 1))
    part: Tensor = x[start:end]
    if x.shape.rank:
        own = known // count if known is not None and known % count == 0 else None
        part.set_shape([own, *x.shape[1:]])
    return part


def _with_shared_seeds(dataset: Dataset, collectives: Collectives) -> Dataset:
    def agree(seeds: Tensor) -> Tensor:
        # The raw op leaves the global seed's numbering alone. Two zeros mean "no seed".
        fresh = apply_single("RandomUniformInt", [2], _base.int64(1), _base.int64(2**62))
        chosen = tf.where(tf.reduce_any(seeds != 0), seeds, fresh)
        return collectives.on_host().broadcast(chosen)

    shared: Dataset = _sampling.reseeded(dataset, agree)
    return shared


def split_batches(dataset: Dataset, collectives: Collectives) -> DistributedDataset:
    """Every replica reads all of the global batches, and keeps its own rows of each."""
    if not isinstance(dataset, Dataset):
        raise TypeError(f"Only a tf.data.Dataset can be distributed, not {dataset!r}.")
    spec, rank, size = dataset.element_spec, collectives.rank, collectives.size
    if size == 1:
        return _as_distributed(dataset)
    if isinstance(dataset, DistributedDataset):
        raise ValueError("The dataset has been distributed already.")
    if not _is_batched(spec):
        raise ValueError(
            f"The replicas share the rows of each element, so the dataset must be batched, but its "
            f"elements are {spec}."
        )

    def part(arguments: tuple[Any, ...], index: Any) -> Any:
        return _map_tensors(lambda x: _part(x, index, size), _element_of(spec, arguments))

    if dataset.options().experimental_distribute.auto_shard_policy == _options.AutoShardPolicy.OFF:
        indices = Dataset.range(size, output_type=tf.int32)
        parts = dataset.flat_map(lambda *whole: indices.map(lambda index: part(whole, index)))
        return in_step(parts, collectives)
    shared = _with_shared_seeds(dataset, collectives)
    return _as_distributed(shared.map(lambda *whole: part(whole, rank)))


def _no_rows(x: Tensor) -> Tensor:
    empty: Tensor = x[:0]
    return empty


def _empty_batch(spec: Any) -> Any:
    def empty(leaf: Any) -> Tensor | None:
        if not isinstance(leaf, TensorSpec):
            return None
        return tf.zeros([0, *(dim or 0 for dim in leaf.shape[1:])], leaf.dtype)

    return _elements.map_leaves(empty, spec)


def _padded(dataset: Dataset) -> Dataset:
    """Pairs (1, element), and then for ever (0, a batch of no rows)."""
    spec = dataset.element_spec
    is_known = all(leaf.shape[1:].is_fully_defined() for leaf in _elements.tensor_specs(spec))
    if is_known:
        empty = Dataset.from_tensors(_empty_batch(spec))
    else:  # only an element can tell the other dimensions
        empty = dataset.take(1).map(lambda *x: _map_tensors(_no_rows, _element_of(spec, x)))
        if all(leaf.shape.rank for leaf in _elements.tensor_specs(spec)):
            empty = empty.concatenate(Dataset.from_tensors(_empty_batch(spec))).take(1)
    return _flagged(1, dataset).concatenate(_flagged(0, empty.cache()).repeat())


def _flagged(flag: int, dataset: Dataset) -> Dataset:
    return Dataset.zip(Dataset.from_tensors(flag).repeat(), dataset)


def in_step(dataset: Dataset, collectives: Collectives) -> DistributedDataset:
    """For a dataset of this replica's own, whose length may differ from the others'."""
    if collectives.group is None:
        return _as_distributed(dataset)
    if tf.executing_eagerly():
        timeout = collectives.options.timeout_seconds or 0
        length = int(dataset.cardinality())
        lengths = set(collectives.group.share("distributing a dataset", length, timeout))
        if lengths == {length} and length != UNKNOWN_CARDINALITY:
            return _as_distributed(dataset)
    if not _is_batched(dataset.element_spec):
        return _as_distributed(dataset)

    # Nothing reads ahead of this, so its collective runs in the consumer's program order.
    def any_has_rows(flag: Tensor, _: Any) -> Any:
        return collectives.count(flag) > 0

    return _as_distributed(_padded(dataset).take_while(any_has_rows).map(lambda _, x: x))

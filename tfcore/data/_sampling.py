"""Datasets that choose at random."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._operation import SymbolicTensor
from tfcore._schema import get_schema
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore.data import _functions
from tfcore.data._base import common_spec, int64, make, require_dataset
from tfcore.random import _seeds

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset


def seed_inputs(seed: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The inputs `seed`, `seed2` and `seed_generator`."""
    value = tf.get_static_value(seed) if tf.is_tensor(seed) else seed
    first, second = _seeds.op_seeds(1 if value is None and seed is not None else value)
    second_tensor = int64(second if value is not None or seed is None else seed)
    return int64(first), second_tensor, apply_single("DummySeedGenerator")


def reseeded(value: Any, choose: Callable[[Tensor], Tensor]) -> Any:
    """The same pipeline, with `choose(seeds)` for the pair of seeds of each step that has one.

    A step is remade only once, so pipelines that share it still do, and its passes go on.
    """
    if isinstance(value, list):
        return [reseeded(item, choose) for item in value]
    if not isinstance(value, tf.data.Dataset) or value._recipe is None:
        return value
    if "_reseeded" not in vars(value):
        op, given, attrs = value._recipe
        graph = value._handle.graph if isinstance(value._handle, SymbolicTensor) else None
        with tf.init_scope() if graph is None else graph.as_default():
            inputs = reseeded(list(given), choose)
            names = [arg.name for arg in get_schema(op).inputs]
            if "seed" in names:
                seeds = slice(names.index("seed"), names.index("seed2") + 1)
                inputs[seeds] = tf.unstack(choose(tf.stack(inputs[seeds])), 2)
            vars(value)["_reseeded"] = make(op, value._label, value._spec, *inputs, **attrs)
    return vars(value)["_reseeded"]


def random(seed: Any, rerandomize: bool | None) -> Dataset:
    spec = TensorSpec((), tf.int64)
    if not rerandomize:
        return make("RandomDataset", "_RandomDataset", spec, *seed_inputs(seed)[:2])
    inputs = seed_inputs(seed)
    return make("RandomDatasetV2", "_RandomDataset", spec, *inputs, rerandomize_each_iteration=True)


def choose(datasets: Sequence[Dataset], choices: Dataset, stop_on_empty: bool) -> Dataset:
    if not datasets:
        raise ValueError("`datasets` must not be empty.")
    spec = require_dataset(choices, "`choice_dataset`").element_spec
    if not TensorSpec((), tf.int64).is_compatible_with(spec):
        raise TypeError(f"`choice_dataset` must yield int64 scalars, not {spec}.")
    return make(
        "DirectedInterleaveDataset",
        "_DirectedInterleaveDataset",
        *(common_spec(datasets), choices, list(datasets)),
        stop_on_empty_dataset=stop_on_empty,
    )


def sample(
    datasets: Sequence[Dataset], weights: Any, seed: Any, stop_on_empty: bool, rerandomize: Any
) -> Dataset:
    if not datasets:
        raise ValueError("`datasets` must not be empty.")
    seeds = random(seed, rerandomize).batch(2)

    def pick(row: Any, pair: Tensor) -> Tensor:
        logits = tf.math.log(tf.reshape(row, [1, -1]))
        return tf.reshape(tf.random.stateless_categorical(logits, 1, pair), [])

    if isinstance(weights, tf.data.Dataset):
        return choose(datasets, tf.data.Dataset.zip(weights, seeds).map(pick), stop_on_empty)
    row = tf.convert_to_tensor([1.0] * len(datasets) if weights is None else weights)
    if not row.shape.is_compatible_with([len(datasets)]):
        raise ValueError(f"There must be one weight for each of the {len(datasets)} datasets.")
    if not row.dtype.is_floating:
        raise TypeError(f"`weights` must be floats, not {row.dtype.name}.")
    # A dataset that is never chosen would never end, and so nor would the whole.
    if (known := tf.get_static_value(row)) is not None:
        if not (known >= 0).all() or not known.any():
            raise ValueError("`weights` must not be negative, and at least one must be positive.")
        datasets = [dataset for dataset, weight in zip(datasets, known, strict=True) if weight]
        row = tf.constant(known[known > 0])
    return choose(datasets, seeds.map(lambda pair: pick(row, pair)), stop_on_empty)


def rejection_resample(
    dataset: Dataset, class_func: Callable[..., Any], target_dist: Any, initial_dist: Any, seed: Any
) -> Dataset:
    target = tf.cast(target_dist, tf.float32)
    is_tuple = type(dataset.element_spec) is tuple

    def label(*parts: Any) -> Any:
        return _functions.call_on(class_func, parts), parts if is_tuple else parts[0]

    def judge(counts: Tensor, item: Any) -> Any:
        (kind, _), pair = item
        if initial_dist is None:
            counts += tf.one_hot(kind, tf.size(target), dtype=tf.float64)
        ratios = tf.math.divide_no_nan(tf.cast(target, tf.float64), counts)
        chance = tf.gather(ratios, kind) / tf.reduce_max(ratios)
        return counts, (tf.random.stateless_uniform([], pair, dtype=tf.float64) < chance, item[0])

    # With no initial distribution, it is estimated on the way, from a few of each class.
    counts = tf.cast(
        tf.ones_like(target) * 10 if initial_dist is None else initial_dist, tf.float64
    )
    items = tf.data.Dataset.zip(dataset.map(label), random(seed, True).batch(2))
    return items.scan(counts, judge).filter(lambda keep, _: keep).map(lambda _, item: item)

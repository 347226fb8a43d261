"""Tensors from serialized `Example` and `SequenceExample` messages."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import tfcore as tf
from tfcore._apply import apply_op
from tfcore._shape import TensorShape
from tfcore._structure import SparseTensor
from tfcore._tensor import Tensor

Features = Mapping[str, Any]


class FixedLenFeature(NamedTuple):
    """A feature of one shape. With no default, every example must have it."""

    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of items of one shape, padded with `default_value` to the longest of a batch."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class VarLenFeature(NamedTuple):
    """Any number of values. The result has `indices`, `values` and `dense_shape`."""

    dtype: Any


class _Plan:
    """The features by kind, in the order of their names."""

    def __init__(self, features: Features | None, kinds: tuple[type, ...]) -> None:
        self.sparse: dict[str, Any] = {}
        self.dense: dict[str, Any] = {}
        for key, feature in sorted((features or {}).items()):
            if not issubclass(type(feature), (VarLenFeature, *kinds)):
                raise ValueError(f"The feature '{key}' cannot be a {type(feature).__name__} here.")
            if isinstance(feature, VarLenFeature):
                self.sparse[key] = feature
            elif not TensorShape(feature.shape).is_fully_defined():
                raise ValueError(f"The feature '{key}' needs a shape that is fully known.")
            else:
                self.dense[key] = feature

    def keys(self) -> list[Tensor]:
        """The inputs for sparse, dense and ragged keys."""
        return [tf.constant(list(keys), tf.string) for keys in (self.sparse, self.dense, ())]

    def sparse_types(self) -> list[Any]:
        return [feature.dtype for feature in self.sparse.values()]

    def shapes(self) -> list[TensorShape]:
        return [TensorShape(feature.shape) for feature in self.dense.values()]

    def defaults(self) -> list[Tensor]:
        return [_default_of(key, feature) for key, feature in self.dense.items()]

    def results(self, sparse: tuple[Any, ...], dense: list[Tensor]) -> dict[str, Any]:
        values = [*map(SparseTensor, *sparse), *dense]
        return dict(zip([*self.sparse, *self.dense], values, strict=True))


def _default_of(key: str, feature: Any) -> Tensor:
    value = feature.default_value
    if isinstance(feature, FixedLenSequenceFeature):
        if not feature.allow_missing:
            raise ValueError(f"In an Example, the sequence '{key}' needs allow_missing=True.")
        if value is None:
            return tf.zeros((), feature.dtype)
        return tf.reshape(tf.convert_to_tensor(value, feature.dtype), [])
    if value is None:
        return tf.constant([], feature.dtype)
    shape = TensorShape(feature.shape).as_list()
    return tf.reshape(tf.convert_to_tensor(value, feature.dtype), shape)


def _names(names: Any) -> Any:
    return tf.constant([], tf.string) if names is None else names


def parse_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """The features of a vector of Examples, by name, with the examples along the first axis."""
    if not features:
        raise ValueError("`features` must not be empty.")
    plan = _Plan(features, (FixedLenFeature, FixedLenSequenceFeature))
    shapes = [
        [None, *shape] if isinstance(feature, FixedLenSequenceFeature) else shape
        for feature, shape in zip(plan.dense.values(), plan.shapes(), strict=True)
    ]
    outputs = apply_op(
        "ParseExampleV2",
        *(serialized, _names(example_names), *plan.keys(), plan.defaults()),
        num_sparse=len(plan.sparse),
        sparse_types=plan.sparse_types(),
        ragged_value_types=[],
        ragged_split_types=[],
        dense_shapes=shapes,
        name=name,
    )
    return plan.results(outputs[:3], outputs[3])


def _single(serialized: Any) -> Tensor:
    tensor = tf.convert_to_tensor(serialized, tf.string)
    if tensor.shape.rank not in (0, None):
        raise ValueError(f"Input serialized must be a scalar, not of shape {tensor.shape}.")
    return tensor if tensor.shape.rank == 0 else tf.ensure_shape(tensor, [])


def parse_single_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """The features of one Example, by name."""
    return parse_example(_single(serialized), features, example_names, name)


def parse_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Tensor]]:
    """For a vector of SequenceExamples: the contexts, the padded sequences, and their lengths."""
    if not context_features and not sequence_features:
        raise ValueError("`context_features` and `sequence_features` must not both be empty.")
    context = _Plan(context_features, (FixedLenFeature,))
    lists = _Plan(sequence_features, (FixedLenSequenceFeature,))
    may_be_missing = [f.allow_missing for f in lists.dense.values()]
    outputs = apply_op(
        "ParseSequenceExampleV2",
        *(serialized, _names(example_names), *context.keys(), *lists.keys()),
        *(tf.constant(may_be_missing, tf.bool), context.defaults()),
        Ncontext_sparse=len(context.sparse),
        context_sparse_types=context.sparse_types(),
        context_dense_shapes=context.shapes(),
        Nfeature_list_sparse=len(lists.sparse),
        Nfeature_list_dense=len(lists.dense),
        feature_list_dense_types=[feature.dtype for feature in lists.dense.values()],
        feature_list_sparse_types=lists.sparse_types(),
        feature_list_dense_shapes=lists.shapes(),
        name=name,
    )
    return (
        context.results(outputs[:3], outputs[3]),
        lists.results(outputs[6:9], outputs[9]),
        dict(zip(lists.dense, outputs[10], strict=True)),
    )


def parse_single_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The context and the sequences of one SequenceExample."""
    features = context_features, sequence_features
    return parse_sequence_example(_single(serialized), *features, example_name, name)[:2]

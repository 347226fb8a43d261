"""Batches with padding, and batches of similar lengths."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore.data import _elements, _functions
from tfcore.data._base import int64, make

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset


def static_batch_size(batch_size: Any, drop_remainder: Any) -> int | None:
    """The first dimension of every batch, if it is known."""
    size = tf.get_static_value(int64(batch_size))
    drops = tf.get_static_value(tf.convert_to_tensor(drop_remainder, tf.bool))
    return int(size) if drops and size is not None and size.ndim == 0 and size > 0 else None


def static_rebatch_size(spec: Any, batch_size: Any, drop_remainder: Any) -> int | None:
    """There is no remainder either if the size divides that of the input's batches."""
    size = static_batch_size(batch_size, True)
    given = [s.shape[0] for s in _elements.tensor_specs(spec) if s.shape.rank and s.shape[0]]
    if size is not None and given and given[0] % size == 0:
        return size
    return static_batch_size(batch_size, drop_remainder)


def _padded_dims(given: Any) -> tuple[Tensor, TensorShape]:
    """A padded shape as a tensor, with -1 for the longest in a batch, and what is known of it."""
    if tf.is_tensor(given):
        if not given.dtype.is_integer or given.shape.rank not in (1, None):
            raise ValueError(f"A padded shape must be a vector of integers, not {given!r}.")
        value = tf.get_static_value(given)
        if value is None:
            length = given.shape[0] if given.shape.rank else None
            return int64(given), TensorShape(None if length is None else [None] * length)
        given = value.tolist()
    if given is None or (isinstance(given, TensorShape) and given.rank is None):
        raise ValueError(
            "padded_batch needs padded_shapes where the rank of a component is unknown."
        )
    dims = [-1 if dim is None else dim for dim in (given if hasattr(given, "__len__") else [given])]
    known = [tf.get_static_value(dim) for dim in dims]
    shape = TensorShape([None if dim is None or dim == -1 else int(dim) for dim in known])
    return tf.convert_to_tensor([int64(dim) for dim in dims], tf.int64), shape


def _filler(value: Any, spec: TensorSpec) -> Tensor:
    if value is None:
        return tf.zeros((), spec.dtype)
    tensor = tf.convert_to_tensor(value, dtype_hint=spec.dtype)
    if tensor.shape.rank not in (0, None):
        raise ValueError(f"A padding value must be a scalar, not of shape {tensor.shape}.")
    if tensor.dtype is not spec.dtype:
        raise TypeError(f"A {tensor.dtype.name} value cannot pad a {spec.dtype.name} component.")
    return tensor


def padded_batch(
    dataset: Dataset, batch_size: Any, padded_shapes: Any, padding_values: Any, drop_remainder: Any
) -> Dataset:
    structure = dataset.element_spec
    specs = _elements.flatten(structure)
    if not all(isinstance(spec, TensorSpec) for spec in specs):
        raise TypeError(f"padded_batch needs elements of tensors, not {structure}.")
    shapes = [spec.shape for spec in specs]
    if padded_shapes is not None:
        shapes = _elements.flatten_like(structure, padded_shapes)
    values = [padding_values] * len(specs)
    if _elements.is_nested(padding_values):
        values = _elements.flatten_like(structure, padding_values)

    dims, padded = zip(*map(_padded_dims, shapes), strict=True)
    for spec, shape in zip(specs, padded, strict=True):
        if spec.shape.rank is None or shape.rank is None:
            continue
        pairs = zip(spec.shape, shape, strict=False)
        if spec.shape.rank != shape.rank or any(a and b is not None and a > b for a, b in pairs):
            raise ValueError(
                f"The padded shape {shape} is not compatible with the shape {spec.shape} of the "
                "corresponding input component."
            )
    rows = [TensorSpec(shape, spec.dtype) for spec, shape in zip(specs, padded, strict=True)]
    size = static_batch_size(batch_size, drop_remainder)
    fillers = [_filler(value, spec) for value, spec in zip(values, specs, strict=True)]
    return make(
        "PaddedBatchDatasetV2",
        "_PaddedBatchDataset",
        _elements.with_batch(_elements.pack(structure, rows), size),
        *(dataset, int64(batch_size), list(dims), fillers, drop_remainder),
    )


def bucket_by_sequence_length(
    dataset: Dataset,
    length_of: Callable[..., Any],
    boundaries: Sequence[int],
    batch_sizes: Sequence[int],
    padded_shapes: Any,
    padding_values: Any,
    pads_to_boundary: bool,
    no_padding: bool,
    drop_remainder: Any,
) -> Dataset:
    if len(batch_sizes) != len(boundaries) + 1:
        raise ValueError("bucket_batch_sizes must have one item more than bucket_boundaries.")
    structure = dataset.element_spec

    def bucket_of(*element: Any) -> Tensor:
        length = int64(_functions.call_on(length_of, element))
        return tf.reduce_sum(tf.cast(int64(list(boundaries)) <= length, tf.int64))

    def size_of(bucket: Tensor) -> Tensor:
        return tf.gather(int64(list(batch_sizes)), bucket)

    def batch(bucket: Tensor, window: Dataset) -> Dataset:
        if no_padding:
            return window.batch(size_of(bucket), drop_remainder)
        shapes = padded_shapes
        if pads_to_boundary:
            message = "With pad_to_bucket_boundary, lengths must be below the last boundary."
            tf.debugging.assert_less(bucket, int64(len(boundaries)), message=message)
            length = tf.gather(int64([*boundaries, 1]), bucket) - 1
            given = [spec.shape for spec in _elements.flatten(structure)]
            if shapes is not None:
                given = [_padded_dims(s)[1] for s in _elements.flatten_like(structure, shapes)]
            filled = [[length if dim is None else dim for dim in shape] for shape in given]
            shapes = _elements.pack(structure, filled)
        return window.padded_batch(size_of(bucket), shapes, padding_values, drop_remainder)

    return dataset.group_by_window(bucket_of, batch, window_size_func=size_of)

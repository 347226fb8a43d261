"""Datasets of values that the program has."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import tfcore as tf
from tfcore import _callbacks
from tfcore._apply import apply_op
from tfcore._convert import to_tensor
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec, TypeSpec
from tfcore._tensor import Tensor
from tfcore.data import _elements, _functions
from tfcore.data._base import DatasetBase, make

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset


def _holding(dataset: Dataset, values: Any) -> Dataset:
    """Datasets among the values are now parts of this one."""
    leaves = tf.nest.flatten(values) if _has_datasets(dataset.element_spec) else []
    dataset._sources = [leaf._sources for leaf in leaves if isinstance(leaf, DatasetBase)]
    return dataset


def _has_datasets(spec: Any) -> bool:
    return any(isinstance(leaf, _elements.HolderSpec) for leaf in _elements.flatten(spec))


def from_tensors(value: Any) -> Dataset:
    spec, tensors = _elements.split(value)
    return _holding(make("TensorDataset", "_TensorDataset", spec, tensors), value)


def from_tensor_slices(value: Any) -> Dataset:
    whole, tensors = _elements.split(value)
    spec = _elements.without_batch(whole)
    lengths = {tensor.shape[0] for tensor in tensors if tensor.shape.rank} - {None}
    if len(lengths) > 1:
        first, second, *_ = lengths
        raise ValueError(
            f"Dimensions {first} and {second} are not compatible: all components must have the "
            "same first dimension."
        )
    return _holding(make("TensorSliceDataset", "_TensorSliceDataset", spec, tensors), value)


def from_list(elements: list[Any], name: str | None = None) -> Dataset:
    """A dataset of the items of a list. They may differ in shape, but not in structure."""
    if not isinstance(elements, list) or not elements:
        raise ValueError("from_list needs a list that is not empty.")
    pairs = [_elements.split(element) for element in elements]
    spec = functools.reduce(_elements.common_spec, [spec for spec, _ in pairs])
    tensors = [tensor for _, some in pairs for tensor in some]
    return _holding(make("ListDataset", "_ListDataset", spec, tensors), elements)


def signature_of(output_types: Any, output_shapes: Any, output_signature: Any) -> Any:
    if output_signature is not None:
        if output_types is not None or output_shapes is not None:
            raise TypeError("output_signature cannot be given with output_types or output_shapes.")
        for leaf in _elements.flatten(output_signature):
            if not isinstance(leaf, TypeSpec):
                raise TypeError(
                    f"output_signature must be TensorSpecs, in tuples and dicts, not {leaf!r}."
                )
        return output_signature
    if output_types is None:
        raise TypeError("from_generator needs output_signature, or else output_types.")
    dtypes = _elements.flatten(output_types)
    shapes = [None] * len(dtypes)
    if output_shapes is not None:
        shapes = _elements.flatten_like(output_types, output_shapes, lists_are_tuples=True)
    specs = [TensorSpec(TensorShape(s), dtype) for s, dtype in zip(shapes, dtypes, strict=True)]
    return _elements.pack(output_types, specs)


class _Generators:
    """The passes that are under way over one generator function, by number."""

    def __init__(self, generator: Callable[..., Any], spec: Any, casts: bool) -> None:
        self._generator = generator
        self._spec = spec
        self._leaves = _elements.flatten(spec)
        self._casts = casts
        self._numbers = itertools.count()
        self._running: dict[int, Iterator[Any]] = {}

    def start(self, arguments: list[Any]) -> list[Any]:
        number = next(self._numbers)
        self._running[number] = iter(self._generator(*[tensor.numpy() for tensor in arguments]))
        return [to_tensor(number, tf.int64)]

    def advance(self, state: list[Any]) -> list[Any]:
        try:
            value = next(self._running[int(state[0])])
        except StopIteration:
            raise tf.errors.OutOfRangeError(None, None, "End of sequence") from None
        parts = _elements.flatten_like(self._spec, value, lists_are_tuples=True)
        pairs = zip(self._leaves, parts, strict=True)
        return [
            self._convert(spec, part) for spec, part in pairs if spec.value_type is not type(None)
        ]

    def finish(self, state: list[Any]) -> list[Any]:
        self._running.pop(int(state[0]), None)
        return state

    def _convert(self, spec: Any, value: Any) -> Tensor:
        if isinstance(spec, _elements.HolderSpec):
            handle: Tensor = value._components()
            return handle
        try:
            if isinstance(value, Tensor) and value.dtype is not spec.dtype:
                value = value.numpy()
            if self._casts and spec.dtype is not tf.string:
                value = np.asarray(value, spec.dtype.as_numpy_dtype)
            tensor = to_tensor(value, spec.dtype)
        except (TypeError, ValueError) as error:
            raise TypeError(f"The generator yielded a value that is no {spec}: {error}") from None
        if not spec.is_compatible_with(tensor):
            raise TypeError(
                f"The generator yielded an element of shape {tensor.shape} and dtype "
                f"{tensor.dtype.name} where an element of {spec} was expected."
            )
        return tensor


def from_generator(
    generator: Callable[..., Any], spec: Any, args: Sequence[Any], casts: bool
) -> Dataset:
    if not callable(generator):
        raise TypeError("`generator` must be a Python callable: pass the function, not its result.")
    passes = _Generators(generator, spec, casts)
    arguments = [to_tensor(argument) for argument in args]
    number = TensorSpec((), tf.int64)

    def calling(callback: _callbacks.Callback, given: Any, dtypes: list[Any]) -> Any:
        def from_generator(*state: Tensor) -> Any:
            token = _callbacks.register(callback)
            return apply_op("PyFunc", list(state or arguments), token=token, Tout=dtypes)

        return _functions.trace(from_generator, given)[0]

    functions = {
        "init_func": calling(passes.start, (), [tf.int64]),
        "next_func": calling(passes.advance, number, _elements.type_attrs(spec)["output_types"]),
        "finalize_func": calling(passes.finish, number, [tf.int64]),
    }
    captures = [function.captures for function in functions.values()]
    return make("GeneratorDataset", "_FlatMapDataset", spec, *captures, **functions)

"""The nested values that describe a saved function's arguments and results.

Lists, tuples and dicts hold Python constants and specs. Each spec stands for some of the
function's tensors, which come in the order of the nest, with a dict's keys sorted.
"""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from tfcore import _core, _dtypes
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor

# Values of TypeSpecProto.TypeSpecClass.
_SPARSE, _RAGGED, _VARIABLE = 1, 3, 9


class SparseTensor(NamedTuple):
    indices: Tensor
    values: Tensor
    dense_shape: Tensor


class RaggedTensor(NamedTuple):
    flat_values: Tensor
    nested_row_splits: tuple[Tensor, ...]


@dataclass(frozen=True)
class CompositeSpec:
    """Describes a value that is passed as several tensors. One of a kind that we do not know is a
    tuple of them, and its components have no dtypes."""

    kind: type
    components: tuple[TensorSpec | None, ...]
    #: The class number, state and class name in the file, for saving it again.
    saved: tuple[int, Any, str] | None = field(default=None, compare=False, repr=False)

    def split(self, value: Any) -> list[Any]:
        """Takes any object with the attributes of TensorFlow's class."""
        if self.kind is SparseTensor:
            return [value.indices, value.values, value.dense_shape]
        if self.kind is RaggedTensor:
            return [value.flat_values, *value.nested_row_splits]
        return list(value)

    def join(self, tensors: list[Any]) -> Any:
        if self.kind is RaggedTensor:
            return RaggedTensor(tensors[0], tuple(tensors[1:]))
        return SparseTensor(*tensors) if self.kind is SparseTensor else tuple(tensors)


def shape_from_proto(proto: Any) -> TensorShape:
    return TensorShape(() if proto is None else proto)


def decode_structure(value: Any) -> Any:
    """From a decoded StructuredValue."""
    for kind, payload in vars(value).items() if value is not None else ():
        return _DECODERS.get(kind, lambda scalar: scalar)(payload)
    return None


def decode_type_spec(proto: Any) -> TensorSpec | CompositeSpec:
    state = decode_structure(proto.type_state)
    spec = _spec_from_state(proto, state)
    saved = proto.type_spec_class, state, proto.type_spec_class_name
    return replace(spec, saved=saved) if isinstance(spec, CompositeSpec) else spec


def _spec_from_state(proto: Any, state: Any) -> TensorSpec | CompositeSpec:
    if proto.type_spec_class == _VARIABLE:
        return TensorSpec(None, _dtypes.resource)
    if proto.type_spec_class == _SPARSE:
        shape, dtype = state
        indices = TensorSpec([None, shape.rank], _dtypes.int64)
        dense_shape = TensorSpec([shape.rank], _dtypes.int64)
        return CompositeSpec(SparseTensor, (indices, TensorSpec([None], dtype), dense_shape))
    if proto.type_spec_class == _RAGGED:
        shape, dtype, ragged_rank, splits_dtype = state
        if not 0 <= ragged_rank < 255:
            raise ValueError(f"a ragged tensor has {ragged_rank} ragged dimensions")
        values = TensorSpec(TensorShape([None]).concatenate(shape[ragged_rank + 1 :]), dtype)
        return CompositeSpec(
            RaggedTensor, (values, *[TensorSpec([None], splits_dtype)] * ragged_rank)
        )
    return CompositeSpec(tuple, (None,) * min(proto.num_flat_components, 1 << 16))


def _decode_tensor_spec(proto: Any) -> TensorSpec:
    return TensorSpec(shape_from_proto(proto.shape), proto.dtype, proto.name or None)


@cache
def _named_tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name, fields, rename=True)


def _decode_named_tuple(proto: Any) -> Any:
    cls = _named_tuple_class(proto.name, tuple(pair.key for pair in proto.values))
    return cls(*(decode_structure(pair.value) for pair in proto.values))


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "none_value": lambda _: None,
    "list_value": lambda proto: [decode_structure(item) for item in proto.values],
    "tuple_value": lambda proto: tuple(decode_structure(item) for item in proto.values),
    "dict_value": lambda proto: {
        k: decode_structure(proto.fields[k]) for k in sorted(proto.fields)
    },
    "named_tuple_value": _decode_named_tuple,
    "tensor_shape_value": shape_from_proto,
    "tensor_dtype_value": _dtypes.as_dtype,
    "tensor_spec_value": _decode_tensor_spec,
    "bounded_tensor_spec_value": _decode_tensor_spec,
    "type_spec_value": decode_type_spec,
    "tensor_value": _core.decode_tensor,
    "numpy_value": lambda proto: _core.decode_tensor(proto).numpy(),
}


def map_structure(function: Callable[[Any], Any], structure: Any) -> Any:
    """A copy of a nest with each leaf replaced, in order."""
    if isinstance(structure, Mapping):
        return {key: map_structure(function, structure[key]) for key in sorted(structure)}
    if not isinstance(structure, list | tuple):
        return function(structure)
    items = [map_structure(function, item) for item in structure]
    cls: Any = type(structure)
    return cls(*items) if hasattr(structure, "_fields") else cls(items)


def leaves_of(structure: Any) -> list[Any]:
    leaves: list[Any] = []
    map_structure(leaves.append, structure)
    return leaves


def tensor_specs_of(structure: Any) -> list[TensorSpec | None]:
    """One item for each tensor that the nest stands for; None if nothing is known of it."""
    specs: list[TensorSpec | None] = []
    for leaf in leaves_of(structure):
        if isinstance(leaf, TensorSpec):
            specs.append(leaf)
        elif isinstance(leaf, CompositeSpec):
            specs += leaf.components
    return specs


def fill_structure(structure: Any, tensors: Iterator[Any]) -> Any:
    """Replaces the specs with values made of these tensors."""

    def fill(leaf: Any) -> Any:
        if isinstance(leaf, CompositeSpec):
            return leaf.join([next(tensors) for _ in leaf.components])
        return next(tensors) if isinstance(leaf, TensorSpec) else leaf

    return map_structure(fill, structure)

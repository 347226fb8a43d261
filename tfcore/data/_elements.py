"""The structure of an element: tuples and dicts of components. A list is one tensor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tfcore import _dtypes, _nest
from tfcore._convert import to_tensor
from tfcore._spec import TensorSpec, TypeSpec
from tfcore._structure import RaggedTensor, SparseTensor
from tfcore._tensor import Tensor


class NoneTensorSpec(TypeSpec):
    """Describes None."""

    @property
    def value_type(self) -> type:
        return type(None)

    def _serialize(self) -> tuple[Any, ...]:
        return ()


class HolderSpec(TypeSpec):
    """Describes a value, such as a dataset, that is one handle and has elements of its own."""

    _dtype = _dtypes.variant

    def __init__(self, element_spec: Any) -> None:
        self._element_spec = element_spec

    @property
    def element_spec(self) -> Any:
        return self._element_spec

    def _serialize(self) -> tuple[Any, ...]:
        return (self._element_spec,)

    def _handle_spec(self) -> TensorSpec:
        return TensorSpec((), self._dtype)

    def _wrap(self, handle: Any) -> Any:
        raise NotImplementedError


class ArraySpec(HolderSpec):
    """Describes a `TensorArray`, as the state of `reduce` or `scan` may be, by its own spec."""

    def _wrap(self, handle: Any) -> Any:
        shape, dtype, dynamic_size, infer_shape = self._element_spec._serialize()
        options = {"infer_shape": infer_shape, "element_shape": shape}
        return self._element_spec.value_type(dtype, None, dynamic_size, flow=handle, **options)


def is_nested(value: Any) -> bool:
    return isinstance(value, tuple) or _nest._kind(value) not in (None, "sequence")


def flatten(structure: Any) -> list[Any]:
    if not is_nested(structure):
        return [structure]
    return [leaf for child in _nest.children(structure) for leaf in flatten(child)]


def map_leaves(function: Callable[[Any], Any], structure: Any) -> Any:
    if not is_nested(structure):
        return function(structure)
    return _nest.rebuild(structure, [map_leaves(function, c) for c in _nest.children(structure)])


def pack(structure: Any, leaves: Sequence[Any]) -> Any:
    items = iter(leaves)
    return map_leaves(lambda _: next(items), structure)


def flatten_like(structure: Any, value: Any, lists_are_tuples: bool = False) -> list[Any]:
    """The parts of `value` that stand where `structure` has leaves. Raises TypeError."""
    if not is_nested(structure):
        return [value]
    if lists_are_tuples and isinstance(value, list):
        value = tuple(value)
    if not is_nested(value) or _keys(structure) != _keys(value):
        raise TypeError(f"Expected the structure of {structure!r}, but got {value!r}.")
    pairs = zip(_nest.children(structure), _nest.children(value), strict=True)
    return [part for a, b in pairs for part in flatten_like(a, b, lists_are_tuples)]


def _keys(structure: Any) -> Any:
    if isinstance(structure, tuple):
        return len(structure)
    return [key for key, _ in _nest._keyed_children(structure)]


def _split_leaf(value: Any) -> tuple[TypeSpec, Tensor | None]:
    if value is None:
        return NoneTensorSpec(), None
    spec = getattr(value, "_type_spec", None)
    if isinstance(spec, HolderSpec):
        return spec, value._components()
    if spec is not None and hasattr(value, "flow"):
        return ArraySpec(spec), value.flow
    if isinstance(value, list) and value and hasattr(value[0], "_stack"):
        return _split_leaf(value[0]._stack(value))
    try:
        tensor = to_tensor(value)
    except TypeError as error:
        raise TypeError(
            f"A {type(value).__name__} cannot be part of a dataset's element: {error}"
        ) from None
    return TensorSpec(tensor.shape, tensor.dtype.base_dtype), tensor


def split(value: Any) -> tuple[Any, list[Tensor]]:
    """The spec of an element, and its tensors."""
    pairs = [_split_leaf(leaf) for leaf in flatten(value)]
    return pack(value, [spec for spec, _ in pairs]), [t for _, t in pairs if t is not None]


def tensor_specs(spec: Any) -> list[TensorSpec]:
    leaves = [leaf for leaf in flatten(spec) if not isinstance(leaf, NoneTensorSpec)]
    return [leaf._handle_spec() if isinstance(leaf, HolderSpec) else leaf for leaf in leaves]


def type_attrs(spec: Any) -> dict[str, Any]:
    """The attributes `output_types` and `output_shapes`."""
    specs = tensor_specs(spec)
    if not specs:
        raise ValueError(f"An element needs at least one tensor, and {spec!r} has none.")
    return {"output_types": [s.dtype for s in specs], "output_shapes": [s.shape for s in specs]}


def _join_leaf(spec: Any, tensors: Iterator[Any]) -> Any:
    if isinstance(spec, HolderSpec):
        return spec._wrap(next(tensors))
    return None if isinstance(spec, NoneTensorSpec) else next(tensors)


def join(spec: Any, tensors: Sequence[Any]) -> Any:
    """The reverse of `split`."""
    if type(spec) is TensorSpec:
        return tensors[0]
    if type(spec) is tuple and all(type(leaf) is TensorSpec for leaf in spec):
        return tuple(tensors)
    items = iter(tensors)
    return map_leaves(lambda leaf: _join_leaf(leaf, items), spec)


def common_spec(first: Any, second: Any) -> Any:
    """The narrowest spec that elements of both fit. Raises TypeError if there is none."""
    pairs = zip(flatten(first), flatten_like(first, second), strict=True)
    leaves = [a.most_specific_common_supertype([b]) for a, b in pairs]
    if any(leaf is None for leaf in leaves):
        raise TypeError(f"Elements of {first!r} and of {second!r} are incompatible.")
    return pack(first, leaves)


def with_batch(spec: Any, size: int | None) -> Any:
    """The spec with a new first dimension."""
    _require_dense(spec)
    return map_leaves(lambda leaf: _reshaped(leaf, lambda shape: [size, *shape]), spec)


def without_batch(spec: Any) -> Any:
    def drop_first(shape: Any) -> Any:
        if shape.rank == 0:
            raise ValueError("Unbatching a tensor is only supported for rank >= 1")
        return shape[1:]

    _require_dense(spec)
    return map_leaves(lambda leaf: _reshaped(leaf, drop_first), spec)


def _reshaped(leaf: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(leaf, NoneTensorSpec):
        return leaf
    if isinstance(leaf, TensorSpec):
        return TensorSpec(None if leaf.shape.rank is None else change(leaf.shape), leaf.dtype)
    if not hasattr(leaf, "_dataset_shape"):
        raise TypeError(f"Values of {leaf!r} cannot be batched.")
    return type(leaf)(leaf.element_spec, change(leaf._dataset_shape))


def _require_dense(spec: Any) -> None:
    if isinstance(spec, SparseTensor | RaggedTensor):
        raise TypeError(
            "tfcore cannot batch or slice sparse and ragged tensors. Batch the records before "
            "parsing them, or use FixedLenSequenceFeature and padded_batch."
        )
    for child in _nest.children(spec) if is_nested(spec) else ():
        _require_dense(child)

"""Taking the elements of a dataset one at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tfcore import _callbacks, _context, _core, _dtypes, errors
from tfcore._apply import apply_op, apply_single
from tfcore._attrs import encode_attr
from tfcore._locks import cached_property
from tfcore._tensor import EagerTensor, Tensor
from tfcore._tracing.definition import add_location
from tfcore.data import _elements
from tfcore.data._optional import Optional

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset


class IteratorSpec(_elements.HolderSpec):
    """Describes an `Iterator`."""

    _dtype = _dtypes.resource

    @staticmethod
    def from_value(value: Iterator) -> IteratorSpec:
        return value._type_spec

    @property
    def value_type(self) -> type:
        return Iterator

    def _wrap(self, handle: Any) -> Iterator:
        return Iterator(handle, self._element_spec)


class Iterator:
    """What `iter(dataset)` gives. Threads may share one, and dropping it cancels its work."""

    def __init__(self, handle: Tensor, element_spec: Any, sources: Any = ()) -> None:
        self._handle = handle
        self._spec = element_spec
        self._sources = sources
        self._attrs = _elements.type_attrs(element_spec)

    @classmethod
    def _over(cls, dataset: Dataset) -> Iterator:
        spec = dataset.element_spec
        handle = apply_single("AnonymousIteratorV3", **_elements.type_attrs(spec))
        apply_op("MakeIterator", dataset._components(), handle)
        return cls(handle, spec, dataset._sources)

    @property
    def element_spec(self) -> Any:
        return self._spec

    @cached_property
    def _get_next(self) -> _core.PreparedOp:
        kinds = {"output_shapes": "shape", "output_types": "type"}
        attrs = [(key, encode_attr(key, kinds[key], True, self._attrs[key])) for key in kinds]
        return _core.PreparedOp("IteratorGetNext", tuple(attrs))

    def get_next(self) -> Any:
        """The next element. Raises OutOfRangeError at the end."""
        if type(self._handle) is not EagerTensor or _context.building_graph() is not None:
            tensors = apply_op("IteratorGetNext", self._components(), **self._attrs)
            return _elements.join(self._spec, tensors)
        try:
            return _elements.join(self._spec, self._get_next.run([self._handle]))
        except errors.OpError as error:
            add_location(error)
            raise

    def get_next_as_optional(self) -> Optional:
        """The next element, or an empty `Optional` at the end."""
        handle = apply_single("IteratorGetNextAsOptional", self._components(), **self._attrs)
        return Optional(handle, self._spec)

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        try:
            return self.get_next()
        except errors.OutOfRangeError:
            raise StopIteration from None

    def next(self) -> Any:
        return self.__next__()

    def _graph_iterator(self) -> Iterator:
        return self

    @property
    def _type_spec(self) -> IteratorSpec:
        return IteratorSpec(self._spec)

    def _components(self) -> Tensor:
        _callbacks.keep_alive(self._sources)
        return self._handle

    def _from_components(self, handle: Tensor) -> Iterator:
        return Iterator(handle, self._spec, self._sources)


class NumpyIterator:
    """What `dataset.as_numpy_iterator()` gives."""

    def __init__(self, dataset: Dataset) -> None:
        self._iterator = iter(dataset)

    def __iter__(self) -> NumpyIterator:
        return self

    def __next__(self) -> Any:
        element = next(self._iterator)
        if type(element) is EagerTensor:
            return element.numpy()
        return _elements.map_leaves(lambda leaf: None if leaf is None else leaf.numpy(), element)

    def next(self) -> Any:
        return self.__next__()

    def __repr__(self) -> str:
        return f"NumpyIterator(iterator={self._iterator})"

"""An element, or nothing."""

from __future__ import annotations

from typing import Any

from tfcore._apply import apply_op, apply_single
from tfcore._tensor import Tensor
from tfcore.data import _elements


class OptionalSpec(_elements.HolderSpec):
    """Describes an `Optional`."""

    @staticmethod
    def from_value(value: Optional) -> OptionalSpec:
        return value._type_spec

    @property
    def value_type(self) -> type:
        return Optional

    def _wrap(self, handle: Any) -> Optional:
        return Optional(handle, self._element_spec)


class Optional:
    """A value that may be absent, as a graph finds out when it runs."""

    def __init__(self, handle: Tensor, element_spec: Any) -> None:
        self._handle = handle
        self._spec = element_spec

    @staticmethod
    def from_value(value: Any) -> Optional:
        spec, tensors = _elements.split(value)
        return Optional(apply_single("OptionalFromValue", tensors), spec)

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        return Optional(apply_single("OptionalNone"), element_spec)

    @property
    def element_spec(self) -> Any:
        return self._spec

    def has_value(self, name: str | None = None) -> Tensor:
        return apply_single("OptionalHasValue", self._handle, name=name)

    def get_value(self, name: str | None = None) -> Any:
        """Raises InvalidArgumentError if there is none."""
        attrs = _elements.type_attrs(self._spec)
        tensors = apply_op("OptionalGetValue", self._handle, name=name, **attrs)
        return _elements.join(self._spec, tensors)

    @property
    def _type_spec(self) -> OptionalSpec:
        return OptionalSpec(self._spec)

    def _components(self) -> Tensor:
        return self._handle

    def _from_components(self, handle: Tensor) -> Optional:
        return Optional(handle, self._spec)

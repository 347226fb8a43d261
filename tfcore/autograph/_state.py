"""The places that a converted block assigns to: names, attributes and items."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

#: The value of a place that has none.
UNBOUND: Any = object()


class Slot:
    label: str
    #: Whether the value has to come out of a graph's branch or loop.
    is_kept = True
    #: Whether code after the statement, or a later iteration, is known to read it.
    is_needed = False
    is_read_on_entry = True
    #: Whether it ends with the function.
    is_local = False

    def get(self) -> Any:
        raise NotImplementedError

    def set(self, value: Any) -> None:
        raise NotImplementedError


class Name(Slot):
    """A variable, which is reached through the closure of a lambda that reads it."""

    def __init__(
        self, reader: Any, is_needed: bool, is_read_on_entry: bool, is_local: bool
    ) -> None:
        self._reader = reader
        self.label = (reader.__code__.co_freevars or reader.__code__.co_names)[0]
        self.is_needed = is_needed
        self.is_read_on_entry = is_read_on_entry
        self.is_local = is_local

    def get(self) -> Any:
        try:
            return self._reader()
        except NameError:
            return UNBOUND

    def set(self, value: Any) -> None:
        cells = self._reader.__closure__
        if cells and value is UNBOUND:
            del cells[0].cell_contents
        elif cells:
            cells[0].cell_contents = value
        elif value is UNBOUND:
            self._reader.__globals__.pop(self.label, None)
        else:
            self._reader.__globals__[self.label] = value


class Temporary(Name):
    """A variable that nothing reads after the statement."""

    is_kept = False

    def __init__(self, reader: Any) -> None:
        super().__init__(reader, False, False, True)


class Attribute(Slot):
    def __init__(self, label: str, owner: Callable[[], Any], name: str) -> None:
        self.label, self._owner, self._name = label, owner, name

    def get(self) -> Any:
        try:
            return getattr(self._owner(), self._name)
        except (AttributeError, LookupError, NameError, TypeError):
            return UNBOUND

    def set(self, value: Any) -> None:
        if value is self.get():
            return
        if value is not UNBOUND:
            setattr(self._owner(), self._name, value)
        else:
            with suppress(AttributeError):
                delattr(self._owner(), self._name)


class Item(Slot):
    def __init__(self, label: str, owner: Callable[[], Any], key: Callable[[], Any]) -> None:
        self.label, self._owner, self._key = label, owner, key

    def get(self) -> Any:
        try:
            return self._owner()[self._key()]
        except (AttributeError, LookupError, NameError, TypeError):
            return UNBOUND

    def set(self, value: Any) -> None:
        if value is self.get():
            return
        if value is UNBOUND:
            del self._owner()[self._key()]
        else:
            self._owner()[self._key()] = value


def get_all(slots: list[Slot]) -> list[Any]:
    return [slot.get() for slot in slots]


def set_all(slots: list[Slot], values: list[Any]) -> None:
    for slot, value in zip(slots, values, strict=True):
        slot.set(value)

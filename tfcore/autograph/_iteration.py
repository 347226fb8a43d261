"""What a `for` loop can go over inside a graph: tensors and datasets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._control_flow.sweeps import Rows
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._operation import SymbolicTensor
from tfcore.autograph._graph_flow import graph_if
from tfcore.autograph._state import Item, Slot

Body = Callable[[Any], None]


class Source:
    """Gives a graph's loop its items. What it carries between iterations is in `slots`."""

    def __init__(self, **state: Any) -> None:
        self._state = state
        self.slots: list[Slot] = [
            Item(f"The loop's {key}", lambda: state, key.__str__) for key in state
        ]

    def has_next(self) -> Any:
        raise NotImplementedError

    def step(self, body: Body, slots: list[Slot]) -> None:
        raise NotImplementedError


class Indexed:
    """A sequence whose length may be known only when the graph runs."""

    def __init__(
        self, length: Any, item: Callable[[Any], Any], python: Callable[[], Iterator[Any]]
    ) -> None:
        self.length = length
        self.item = item
        self._python = python

    @classmethod
    def of(cls, value: Any) -> Indexed:
        if isinstance(value, Indexed):
            return value
        tensor = to_tensor(value)
        if tensor.shape.rank == 0:
            raise TypeError("Cannot iterate over a scalar tensor.")
        if tensor.dtype.is_floating or tensor.dtype.is_complex:
            # The gradient of a list's item costs its own size, and a slice's that of the whole.
            rows = Rows(tensor)
            return cls(rows.length, rows.__getitem__, tensor.__iter__)
        length = tf.shape(tensor)[0] if tensor.shape[0] is None else tensor.shape[0]
        return cls(length, lambda i: apply_single("GatherV2", tensor, i, 0), tensor.__iter__)

    def __iter__(self) -> Iterator[Any]:
        """For uses other than a `for` statement, such as a comprehension."""
        return self._python()


class _IndexedSource(Source):
    def __init__(self, sequence: Indexed) -> None:
        super().__init__(index=0)
        self._sequence = sequence

    def has_next(self) -> Any:
        return self._state["index"] < self._sequence.length

    def step(self, body: Body, slots: list[Slot]) -> None:
        body(self._sequence.item(self._state["index"]))
        self._state["index"] += 1


class _RangeSource(Source):
    """Counts, and so never builds the range's tensor."""

    def __init__(self, start: Any, limit: Any, delta: Any) -> None:
        super().__init__(value=start)
        self._limit, self._delta = limit, delta

    def has_next(self) -> Any:
        value = self._state["value"]
        return value < self._limit if self._delta > 0 else value > self._limit

    def step(self, body: Body, slots: list[Slot]) -> None:
        body(self._state["value"])
        self._state["value"] += self._delta


class _IteratorSource(Source):
    def __init__(self, iterator: Any) -> None:
        super().__init__(more=True)
        self._iterator = iterator

    def has_next(self) -> Any:
        return self._state["more"]

    def step(self, body: Body, slots: list[Slot]) -> None:
        optional = self._iterator.get_next_as_optional()
        self._state["more"] = optional.has_value()
        blocks = lambda: body(optional.get_value()), lambda: None
        graph_if(self._state["more"], blocks, slots, True)


def is_dataset(value: Any) -> bool:
    return hasattr(type(value), "_graph_iterator")


def source_of(items: Any) -> Source | None:
    """None for what Python has to iterate over itself."""
    if is_dataset(items):
        return _IteratorSource(items._graph_iterator())
    if isinstance(items, SymbolicTensor) and items.op.type == "Range" and items.dtype.is_integer:
        start, limit, delta = items.op.inputs
        if step := tf.get_static_value(delta):
            return _RangeSource(start, limit, int(step))
    return _IndexedSource(Indexed.of(items)) if isinstance(items, Operand | Indexed) else None

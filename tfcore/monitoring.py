"""Counters, gauges and samplers, in the registry that the C API and the runtime also use."""

from __future__ import annotations

import contextlib
import dataclasses
import operator
import time
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from tfcore import _core

__all__ = [
    "BoolGauge",
    "Buckets",
    "Counter",
    "ExponentialBuckets",
    "Histogram",
    "IntGauge",
    "MetricSnapshot",
    "Sampler",
    "StringGauge",
    "monitored_timer",
    "snapshot",
]

# In the order of the runtime's own numbers.
_KINDS = ("counter", "int_gauge", "string_gauge", "bool_gauge", "sampler")


@dataclasses.dataclass(frozen=True)
class Histogram:
    """A sampler's values so far, under the names of TensorFlow's HistogramProto.

    `bucket[i]` counts those from `bucket_limit[i - 1]` up to, but without, `bucket_limit[i]`.
    """

    min: float
    max: float
    num: float
    sum: float
    sum_squares: float
    bucket_limit: list[float]
    bucket: list[float]


_Value = TypeVar("_Value")


class _Cell(Generic[_Value]):
    _KIND: ClassVar[int]

    def __init__(self, metric: object, labels: Sequence[str]) -> None:
        self._metric = metric  # owns the cell
        self._cell = _core.metric_cell(metric, labels)

    def value(self) -> _Value:
        value: _Value = _decode(self._KIND, _core.read_metric_cell(self._cell, self._KIND))
        return value

    def _update(self, value: object) -> None:
        _core.update_metric_cell(self._cell, self._KIND, value)


class CounterCell(_Cell[int]):
    _KIND = _KINDS.index("counter")

    def increase_by(self, value: int) -> None:
        if operator.index(value) < 0:
            raise ValueError(f"A counter only goes up, but the step is {value}.")
        self._update(operator.index(value))


class IntGaugeCell(_Cell[int]):
    _KIND = _KINDS.index("int_gauge")

    def set(self, value: int) -> None:
        self._update(operator.index(value))


class StringGaugeCell(_Cell[str]):
    _KIND = _KINDS.index("string_gauge")

    def set(self, value: str) -> None:
        self._update(value)


class BoolGaugeCell(_Cell[bool]):
    _KIND = _KINDS.index("bool_gauge")

    def set(self, value: bool) -> None:
        self._update(int(bool(value)))


class SamplerCell(_Cell[Histogram]):
    _KIND = _KINDS.index("sampler")

    def add(self, value: float) -> None:
        self._update(value)


_CellType = TypeVar("_CellType", bound=_Cell[Any])


class _Metric(Generic[_CellType]):
    """Listed under its name while it or one of its cells lives, or until another takes the name."""

    _cell_type: type[_CellType]
    _limits: Sequence[float] = ()

    def __init__(self, name: str, description: str, *labels: str) -> None:
        self._name = name
        self._labels = labels
        kind = self._cell_type._KIND
        self._metric = _core.new_metric(kind, name, description, labels, self._limits)

    def get_cell(self, *labels: str) -> _CellType:
        """The cell for these values of the labels. Cells are safe to use from any thread."""
        if len(labels) != len(self._labels):
            wanted = len(self._labels)
            raise ValueError(f"Metric {self._name} takes {wanted} labels, but got {len(labels)}.")
        return self._cell_type(self._metric, labels)


class Counter(_Metric[CounterCell]):
    """Whole numbers that only go up."""

    _cell_type = CounterCell


class IntGauge(_Metric[IntGaugeCell]):
    """The latest of a whole number."""

    _cell_type = IntGaugeCell


class StringGauge(_Metric[StringGaugeCell]):
    """The latest of a text."""

    _cell_type = StringGaugeCell


class BoolGauge(_Metric[BoolGaugeCell]):
    """The latest of a truth value."""

    _cell_type = BoolGaugeCell


class Buckets:
    """The ascending upper limits of a sampler's buckets. One more bucket holds the rest."""

    def __init__(self, limits: Sequence[float]) -> None:
        self._limits = tuple(limits)


class ExponentialBuckets(Buckets):
    """Limits at `scale`, `scale * growth_factor` and so on."""

    def __init__(self, scale: float, growth_factor: float, bucket_count: int) -> None:
        super().__init__([scale * growth_factor**power for power in range(bucket_count)])


class Sampler(_Metric[SamplerCell]):
    """A histogram of real numbers."""

    _cell_type = SamplerCell

    def __init__(self, name: str, buckets: Buckets, description: str, *labels: str) -> None:
        self._limits = buckets._limits
        super().__init__(name, description, *labels)


@contextlib.contextmanager
def monitored_timer(cell: CounterCell) -> Iterator[None]:
    """Adds the microseconds that a `with` block, or each call of a decorated function, takes."""
    start = time.perf_counter_ns()
    try:
        yield
    finally:
        cell.increase_by((time.perf_counter_ns() - start) // 1000)


@dataclasses.dataclass(frozen=True)
class MetricSnapshot:
    """A metric at one moment. `values` has an entry for each tuple of label values in use."""

    kind: str
    description: str
    labels: tuple[str, ...]
    values: dict[tuple[str, ...], int | str | bool | Histogram]


def snapshot(prefix: str = "") -> dict[str, MetricSnapshot]:
    """The metrics whose names start with `prefix`, sorted. The runtime's start with "/tfcore/"."""
    return {
        name: MetricSnapshot(
            _KINDS[kind],
            description,
            tuple(labels),
            {tuple(values): _decode(kind, value) for values, value in cells},
        )
        for kind, name, description, labels, cells in _core.list_metrics()
        if name.startswith(prefix)
    }


def _decode(kind: int, value: Any) -> Any:
    return Histogram(*value) if kind == SamplerCell._KIND else value

"""What is remembered of the ops that ran, and who is told of them.

A tensor points at the step that made it, and a step at those that made its inputs. Nothing points
forwards, so a step and the values that it keeps go away with the last tensor that depends on it.

What runs for every eager op is in C++: steps, recording such an op, and the walk back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tfcore import _context, _core, _dtypes, _recording
from tfcore._attrs import Attr
from tfcore._autodiff.registry import rule_of
from tfcore._autodiff.values import DIFFERENTIABLE, dtype_number, is_differentiable
from tfcore._core import Step as Step
from tfcore._tensor import EagerTensor

#: A step and the position of one of its outputs: a tensor's identity.
Source = tuple[Step, int]
#: Takes each output's gradient or None, and which inputs need one. Gives a list for the inputs.
Backward = Callable[[list[Any], list[bool]], list[Any]]

_RESOURCE = _dtypes.resource._number


class Recorder:
    """A tape or an accumulator. It sees the ops of the graph in which it was opened."""

    graph: Any = None

    def tracks(self, source: Source) -> bool:
        """Whether an op on this tensor concerns the recorder."""
        raise NotImplementedError

    def note_variable(self, variable: Any) -> None:
        """An op is about to read a variable."""

    def add(self, step: Step, outputs: Sequence[Any]) -> None:
        raise NotImplementedError

    def open(self) -> None:
        self.graph = _context.building_graph()
        _set_recorders((*_recording.state.recorders, self))

    def close(self) -> None:
        _set_recorders(tuple(other for other in _recording.state.recorders if other is not self))

    @staticmethod
    def record_op(
        op: str, inputs: Sequence[Any], attrs: dict[str, Attr], outputs: Sequence[Any]
    ) -> None:
        if not outputs:
            return
        if isinstance(outputs[0], EagerTensor):
            return _core.record_op(_recording.state.recorders, op, inputs, attrs, outputs)
        if rule_of(op).kind == "none" and "_gradient_op_type" not in attrs:
            return
        sources, recorders = concerned(inputs)
        if recorders and any(map(is_differentiable, outputs)):
            step = Step(op, sources)
            step.operation = outputs[0].op
            _publish(step, outputs, recorders)


def _set_recorders(recorders: tuple[Recorder, ...]) -> None:
    # The operators' quickest way in C++ records nothing.
    _core.divert_operators(bool(recorders) - bool(_recording.state.recorders))
    _recording.state.recorders = recorders


@contextmanager
def seen_only_by(recorders: tuple[Recorder, ...]) -> Iterator[None]:
    outer = _recording.state.recorders
    _set_recorders(recorders)
    try:
        yield
    finally:
        _set_recorders(outer)


def alias(tensor: EagerTensor, source: Source | None = None) -> EagerTensor:
    """The same value as another object. A step that held its own output would never be freed."""
    other: Any = tensor._reshaped(tensor._dims)
    other._source = source
    return other  # type: ignore[no-any-return]


def outermost(tensor: Any) -> Any:
    """The tensor that this one stands for in a function, or else itself."""
    while (outer := getattr(tensor, "_external", None)) is not None:
        tensor = outer
    return tensor


def source_of(tensor: Any) -> Source | None:
    """None for a tensor that no recorder has seen."""
    source: Source | None = getattr(tensor, "_source", None)
    if source is not None or isinstance(tensor, EagerTensor):
        return source
    if (step := getattr(tensor.op, "_step", None)) is not None:
        return (step, tensor.value_index) if is_differentiable(tensor) else None
    if (outer := tensor._external) is not None:
        source = tensor._source = source_of(outer)
    return source


def identify(tensor: Any) -> Source:
    """The tensor's source, which is made up if it has none."""
    source = source_of(tensor)
    if source is None:
        source = tensor._source = outermost(tensor)._source = (Step(), 0)
    return source


def concerned(inputs: Sequence[Any]) -> tuple[list[Source | None], list[Recorder]]:
    """The sources of an op's inputs, and the recorders that track one of them."""
    graph = _context.building_graph()
    sources: list[Source | None] = []
    recorders: list[Recorder] = []
    for recorder in _recording.state.recorders:
        if recorder.graph is not graph:
            continue
        for tensor in inputs:
            if dtype_number(tensor) == _RESOURCE:
                variable = _recording.variable_of(outermost(tensor))
                if variable is not None:
                    recorder.note_variable(variable)
        sources = list(map(source_of, inputs))
        for source in sources:
            if source is not None and recorder.tracks(source):
                recorders.append(recorder)
                break
    return sources, recorders


def record_function(inputs: Sequence[Any], outputs: Sequence[Any], backward: Backward) -> None:
    """Records a computation on eager tensors that has a gradient function of its own.

    The outputs are objects that nothing else has seen.
    """
    sources, recorders = concerned(inputs)
    if recorders:
        step = Step("", sources)
        step.backward = backward
        step.outputs = [None] * len(outputs)
        _publish(step, outputs, recorders)


def _publish(step: Step, outputs: Sequence[Any], recorders: Sequence[Recorder]) -> None:
    if step.operation is not None:
        step.operation._step = step  # type: ignore[attr-defined]
    else:
        for position, tensor in enumerate(outputs):
            if tensor._dtype_number in DIFFERENTIABLE:
                tensor._source = (step, position)
    for recorder in recorders:
        recorder.add(step, outputs)
    step.forget_if_unused()

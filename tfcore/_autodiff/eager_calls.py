"""Calling a traced or loaded function eagerly while a tape or an accumulator is open."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

from tfcore import _dtypes
from tfcore._autodiff.functions import BackwardGraph, Forward, differentiable_outputs, index_of
from tfcore._autodiff.history import alias, concerned, record_function
from tfcore._autodiff.replay import Body, Replay, v1_control_flow_error
from tfcore._autodiff.tape import Tape
from tfcore._autodiff.values import (
    DIFFERENTIABLE,
    filled,
    flatten_gradients,
    is_differentiable,
    pack_gradients,
)
from tfcore._shape import TensorShape
from tfcore._tracing.definition import Definition

Positions = tuple[int, ...]


class _Backward:
    """A compiled gradient of some outputs for some inputs."""

    def __init__(self, forward: Forward, seeded: Positions, asked: Positions) -> None:
        graph = BackwardGraph(forward)
        self.seeded, self.asked = seeded, asked
        self.results = graph.differentiate(seeded, asked)
        outputs = [graph._adopt(tensor) for tensor in flatten_gradients(self.results)]
        self.reads = graph.external_captures
        self.definition = graph.define(outputs, graph.inputs)


class _Pair:
    """A function that also gives what its gradients read, and those gradients."""

    def __init__(self, definition: Definition, inputs: Sequence[Any], tracked: Positions) -> None:
        ranks = [TensorShape([None] * len(x._dims)) for x in inputs]
        self._forward = forward = Forward(Body.of(definition), inputs, ranks, None)
        self._count = len(forward.outputs)
        present = [y if is_differentiable(y) else None for y in forward.outputs]
        seeded = tuple(differentiable_outputs(forward.outputs, present))
        self._whole = _Backward(forward, seeded, tracked)
        self._parts = {(seeded, tracked): self._whole}
        for tensor in self._whole.reads:
            if self._place(tensor) is None and getattr(tensor, "graph", None) is forward.graph:
                forward.outputs.append(tensor)
        self._places = {id(tensor): self._place(tensor) for tensor in self._whole.reads}
        self._definition = forward.define()
        self._definition._resources = definition._resources

    def _place(self, tensor: Any) -> int | None:
        return index_of(tensor, self._forward.inputs + self._forward.outputs)

    def _backward(self, seeded: Positions, asked: Positions) -> _Backward:
        """The least that will do: zeros for other outputs cost time, and could make NaN."""
        if (seeded, asked) not in self._parts:
            part = _Backward(self._forward, seeded, asked)
            is_served = all(id(tensor) in self._places for tensor in part.reads)
            self._parts[seeded, asked] = part if is_served else self._whole
        return self._parts[seeded, asked]

    def call(self, inputs: list[Any]) -> list[Any]:
        results = self._definition.run(inputs)
        outputs = results[: self._count]
        values = inputs + [alias(y) for y in outputs] + results[self._count :]
        kept = {key: values[place] for key, place in self._places.items() if place is not None}
        outlines = [(y._dims, y.dtype) if y.dtype != _dtypes.variant else alias(y) for y in outputs]

        def backward(gradients: list[Any], wanted: list[bool]) -> list[Any]:
            seeded = tuple(i for i in self._whole.seeded if gradients[i] is not None)
            part = self._backward(seeded, tuple(i for i in self._whole.asked if wanted[i]))
            seeds = [
                _zeros(outlines[i]) if gradients[i] is None else gradients[i] for i in part.seeded
            ]
            tensors = part.definition.call(seeds + [kept.get(id(x), x) for x in part.reads])
            found = dict(zip(part.asked, pack_gradients(part.results, tensors), strict=True))
            return [found.get(i) for i in range(len(wanted))]

        record_function(inputs, outputs, backward)
        return outputs


def _zeros(outline: Any) -> Any:
    import tfcore as tf

    return tf.zeros(*outline) if isinstance(outline, tuple) else filled(outline, 0)


def _refuse(gradients: list[Any], wanted: list[bool]) -> list[Any]:
    raise v1_control_flow_error()


_pairs: weakref.WeakKeyDictionary[Definition, dict[Any, _Pair | None]] = weakref.WeakKeyDictionary()


def call_recorded(definition: Definition, arguments: Sequence[Any]) -> list[Any]:
    inputs: list[Any] = [*arguments, *definition.captures]
    if not any(dtype._number in DIFFERENTIABLE for dtype in definition.output_dtypes):
        return definition.run(arguments)
    sources, recorders = concerned(inputs)
    if not recorders:
        return definition.run(arguments)

    if Body.of(definition).has_v1_loops:
        outputs = definition.run(arguments)
        record_function(inputs, outputs, _refuse)
        return outputs

    tape = recorders[0]
    if len(recorders) == 1 and isinstance(tape, Tape) and not tape.persistent:
        tracked = tuple(i for i, s in enumerate(sources) if s is not None and tape.tracks(s))
        known, key = _pairs.setdefault(definition, {}), (tracked, *(len(x._dims) for x in inputs))
        if key not in known:
            try:
                known[key] = _Pair(definition, inputs, tracked)
            except LookupError:  # An op has no gradient, which matters only if someone asks for it.
                known[key] = None
        if (pair := known[key]) is not None:
            return pair.call(inputs)
    # Higher orders and forward mode need to see each op.
    return Replay(Body.of(definition), inputs).results

"""Forward mode. A rule is linear in the gradient that it takes, and differentiating it with respect
to that gradient transposes it, so the rules of reverse mode serve here too."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

from tfcore import _dtypes, _nest, _recording
from tfcore._autodiff.backward import (
    UnconnectedGradients,
    handle_or_tensor,
    or_zeros,
    parse_policy,
)
from tfcore._autodiff.history import Recorder, Source, Step, identify, seen_only_by, source_of
from tfcore._autodiff.rules import step_back
from tfcore._autodiff.tape import Tape, require_operand
from tfcore._autodiff.values import dense, filled, is_differentiable
from tfcore._convert import convert_to_tensor


class _Accumulator(Recorder):
    """Works out the tangents of each step's outputs as the step is made."""

    def __init__(self) -> None:
        # In place of a tangent there may be the error to raise if someone asks for it.
        self._tangents: weakref.WeakKeyDictionary[Step, dict[int, Any]] = (
            weakref.WeakKeyDictionary()
        )
        self._pushed_nodes: weakref.WeakSet[Step] = weakref.WeakSet()
        self._outer: tuple[Recorder, ...] = ()

    def open(self) -> None:
        self._outer = _recording.state.recorders
        super().open()

    def set(self, source: Source, tangent: Any) -> None:
        self._tangents.setdefault(source[0], {})[source[1]] = tangent

    def get(self, source: Source | None) -> Any:
        if source is None or (known := self._tangents.get(source[0])) is None:
            return None
        step, position = source
        if position not in known and step.operation is not None and step in self._pushed_nodes:
            self.add(step, step.operation.outputs)  # The node has gained outputs since.
        return known.get(position)

    def tracks(self, source: Source) -> bool:
        return self.get(source) is not None

    def add(self, step: Step, outputs: Sequence[Any]) -> None:
        tangents = [self.get(source) for source in step.sources]
        failure = next((t for t in tangents if isinstance(t, LookupError)), None)
        try:
            results = None if failure else self._push(step, tangents, outputs)
        except LookupError as error:
            if type(error) is not LookupError:
                raise
            results, failure = None, LookupError(*error.args)
        known = self._tangents.setdefault(step, {})
        for position in range(len(outputs)):
            known.setdefault(position, failure if results is None else results[position])
        if step.operation is not None:
            self._pushed_nodes.add(step)

    def _push(self, step: Step, tangents: list[Any], outputs: Sequence[Any]) -> list[Any]:
        with seen_only_by(()):
            probes = [
                filled(y, 0) if is_differentiable(y) and y.dtype is not _dtypes.resource else None
                for y in outputs
            ]
        tape = Tape()
        with seen_only_by(self._outer):
            tape.open()
            for probe in probes:
                if probe is not None:
                    tape.watch(probe)
            gradients = step_back(step, list(probes), [t is not None for t in tangents])
            pairs = [
                (dense(gradient), tangent)
                for gradient, tangent in zip(gradients, tangents, strict=False)
                if gradient is not None and tangent is not None
            ]
            tape.close()
            results = tape.gradient([g for g, _ in pairs], [t for _, t in pairs], probes, last=True)
            tape.clear()
            return [dense(result) for result in results]


class ForwardAccumulator:
    """Carries a direction, the `tangents` of the `primals`, through the ops in its `with` block.

    It keeps nothing for later, and suits functions with few inputs and many outputs.
    """

    def __init__(self, primals: Any, tangents: Any) -> None:
        _nest.assert_same_structure(primals, tangents, check_types=False)
        self._accumulator = _Accumulator()
        self._was_entered = False
        self._primals = _nest.flatten(primals)
        if len(set(map(id, self._primals))) < len(self._primals):
            raise ValueError("A tensor is given as a primal twice. Add up its tangents instead.")
        for primal, given in zip(self._primals, _nest.flatten(tangents), strict=True):
            require_operand(primal, "A primal")
            tangent = convert_to_tensor(given, primal.dtype)
            if not tangent.shape.is_compatible_with(primal.shape):
                raise ValueError(
                    f"A primal of shape {primal.shape} has a tangent of shape {tangent.shape}."
                )
            self._accumulator.set(identify(handle_or_tensor(primal)), tangent)

    def __enter__(self) -> ForwardAccumulator:
        if self._accumulator in _recording.state.recorders:
            raise ValueError("The accumulator is already recording.")
        self._was_entered = True
        self._accumulator.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self._accumulator.close()

    def jvp(
        self,
        primals: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """The derivative of each of these tensors in the accumulator's direction."""
        policy = parse_policy(unconnected_gradients)
        if not self._was_entered:
            raise ValueError("Called jvp() without first tracing anything.")

        def tangent_of(value: Any) -> Any:
            require_operand(value, "What jvp() takes")
            tangent = self._accumulator.get(source_of(handle_or_tensor(value)))
            if isinstance(tangent, LookupError):
                raise LookupError(*tangent.args)
            return or_zeros(tangent, value, policy)

        return _nest.map_structure(tangent_of, primals)

"""`tf.GradientTape`."""

from __future__ import annotations

import logging
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tfcore import _nest, _recording
from tfcore._autodiff import jacobians
from tfcore._autodiff.backward import (
    UnconnectedGradients,
    backpropagate,
    handle_or_tensor,
    or_zeros,
    parse_policy,
    seed_for,
)
from tfcore._autodiff.history import Recorder, Source, Step, identify, source_of
from tfcore._autodiff.values import add_gradients, is_differentiable
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor
from tfcore._variable import Variable


class Tape(Recorder):
    """Marks the steps that depend on what it watches. It keeps none of them alive."""

    def __init__(self, persistent: bool = False, watches_variables: bool = False) -> None:
        self.persistent = persistent
        self.variables: dict[int, Variable] = {}
        self._watches_variables = watches_variables
        self._watched: set[Source] = set()
        # A WeakSet would do, at several times the cost for each op.
        self._steps: set[weakref.ref[Step]] = set()

    def watch(self, value: Any) -> None:
        if isinstance(value, Variable):
            self.variables[id(value)] = value
        self._watched.add(identify(handle_or_tensor(value)))

    def tracks(self, source: Source) -> bool:
        return self in source[0].tapes or source in self._watched

    def note_variable(self, variable: Any) -> None:
        if self._watches_variables and variable.trainable and id(variable) not in self.variables:
            self.watch(variable)

    def add(self, step: Step, outputs: Sequence[Any]) -> None:
        step.tapes += (self,)
        self._steps.add(weakref.ref(step, self._steps.discard))

    def gradient(
        self, targets: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any], last: bool
    ) -> list[Any]:
        """For flat lists."""
        found = [None if x is None else self._find(handle_or_tensor(x)) for x in sources]
        pairs = [
            (source, seed_for(target, seed))
            for target, seed in zip(targets, seeds, strict=True)
            if (source := self._find(target)) is not None
        ]
        return backpropagate(pairs, found, self, last)

    def clear(self) -> None:
        while self._steps:
            if (step := self._steps.pop()()) is not None:
                step.unmark(self)
        self._watched.clear()

    def _find(self, tensor: Any) -> Source | None:
        source = source_of(tensor)
        return source if source is not None and self.tracks(source) else None


def _warn_unless_differentiable(value: Any, role: str) -> bool:
    if is_differentiable(value):
        return True
    logging.getLogger("tfcore").warning(
        "The dtype of the %s tensor must be floating (e.g. tf.float32), not %s; it gets no "
        "gradient.",
        role,
        value.dtype.name,
    )
    return False


def require_operand(value: Any, role: str) -> None:
    if not isinstance(value, Tensor | Variable):
        raise ValueError(
            f"{role} must be a tf.Tensor or a tf.Variable, not {type(value).__name__}."
        )


class GradientTape:
    """Records the ops in its `with` block, so that they can be differentiated.

    It follows what `watch` names and, with `watch_accessed_variables`, each trainable variable
    that is read. Unless it is `persistent`, it serves for one gradient and then frees all it holds.
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._tape = Tape(persistent, watch_accessed_variables)
        self._is_used_up = True

    def __enter__(self) -> GradientTape:
        if self._is_recording:
            raise ValueError("The tape is still recording: it cannot be entered twice.")
        if self._is_used_up:
            self._tape.variables.clear()
        self._is_used_up = False
        self._tape.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self._tape.close()

    def __del__(self) -> None:
        if hasattr(self, "_tape"):
            self._tape.clear()

    @property
    def _is_recording(self) -> bool:
        return self._tape in _recording.state.recorders

    def watch(self, tensor: Any) -> None:
        """Follows a tensor, a variable, or a nest of them from now on."""
        for value in _nest.flatten(tensor, expand_composites=True):
            require_operand(value, "What a tape watches")
            if _warn_unless_differentiable(value, "watched"):
                self._tape.watch(value)

    def watched_variables(self) -> tuple[Variable, ...]:
        """The variables that are being followed, in the order of their creation."""
        return tuple(_recording.in_order_of_creation(self._tape.variables.values()))

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        """This tape does not record the ops in this block."""
        if not self._is_recording:
            raise RuntimeError("Trying to stop recording a tape which is not recording.")
        self._tape.close()
        try:
            yield
        finally:
            self._tape.open()

    def reset(self) -> None:
        """Forgets all that has been recorded and watched."""
        self._tape.clear()
        self._tape.variables.clear()

    @contextmanager
    def _in_use(self) -> Iterator[Tape]:
        if self._is_used_up:
            raise RuntimeError(
                "A non-persistent GradientTape can only be used to compute one set of gradients "
                "(or jacobians), and only once it has recorded."
            )
        if self._tape.persistent:
            yield self._tape
            return
        self._tape.close()
        try:
            yield self._tape
        finally:
            self._is_used_up = True
            self._tape.clear()

    def _read(self, target: Any) -> Any:
        """A target as a tensor. Reading a variable is a step of its own."""
        if isinstance(target, Tensor):
            return target
        if self._is_recording or self._is_used_up:
            return to_tensor(target)
        with self:
            return to_tensor(target)

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """The gradient of the sum of `target`, in the structure of `sources`.

        `output_gradients` weights the elements of the targets. A source on which no target depends
        gets None, or zeros if `unconnected_gradients` says so.
        """
        targets = _nest.flatten(target)
        if any(value is None for value in targets):
            raise TypeError("`target` must be a tensor, a variable or a nest of them, not None.")
        policy = parse_policy(unconnected_gradients)
        targets = list(map(self._read, targets))
        seeds = (
            [None] * len(targets) if output_gradients is None else _nest.flatten(output_gradients)
        )
        if len(seeds) != len(targets):
            raise ValueError(f"There are {len(seeds)} output_gradients for {len(targets)} targets.")
        flat = self._flat_sources(sources)
        with self._in_use() as tape:
            gradients = tape.gradient(targets, seeds, flat, last=not tape.persistent)
        for position, source in enumerate(flat):
            if gradients[position] is not None:
                continue
            own = [pair for pair in zip(targets, seeds, strict=True) if pair[0] is source]
            if own and is_differentiable(source):  # not watched
                gradients[position] = add_gradients([seed_for(*pair) for pair in own])
            else:
                gradients[position] = or_zeros(None, source, policy)
        return _nest.pack_sequence_as(sources, gradients)

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """For each source, all derivatives, of shape `target.shape + source.shape`.

        It goes back once for each element of the target; the last two arguments have no effect.
        """
        policy, flat = parse_policy(unconnected_gradients), self._flat_sources(sources)
        target = self._read(target)
        with self._in_use() as tape:
            results = jacobians.jacobian(tape, target, flat, policy)
        return _nest.pack_sequence_as(sources, results)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """The Jacobian of each `target[i]` for `source[i]`, on which alone it may depend."""
        policy, target = parse_policy(unconnected_gradients), self._read(target)
        require_operand(source, "A source")
        with self._in_use() as tape:
            return jacobians.batch_jacobian(tape, target, source, policy)

    @staticmethod
    def _flat_sources(sources: Any) -> list[Any]:
        flat = _nest.flatten(sources)
        for value in flat:
            if value is not None:
                require_operand(value, "A source")
                _warn_unless_differentiable(value, "source")
        return flat

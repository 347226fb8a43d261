"""Where running an op meets differentiation. It costs one test while nothing is being recorded."""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfcore._autodiff.history import Recorder
    from tfcore._tracing.definition import Definition


class _ThreadState(threading.local):
    #: The open tapes and accumulators, outermost first.
    recorders: tuple[Recorder, ...] = ()


state = _ThreadState()
_numbers = itertools.count()


def note_variable(variable: Any) -> None:
    """Lets `variable_of` find the variable."""
    if variable_of(variable._handle) is None:
        variable._handle._variable = weakref.ref(variable)
    variable._creation_number = next(_numbers)


def variable_of(handle: Any) -> Any:
    """The variable that has this handle, or None."""
    reference = getattr(handle, "_variable", None)
    return None if reference is None else reference()


def in_order_of_creation(variables: Iterable[Any]) -> list[Any]:
    return sorted(variables, key=lambda variable: variable._creation_number)


def record(op: str, inputs: Sequence[Any], attrs: dict[str, Any], outputs: Sequence[Any]) -> None:
    """Tells the recorders of an op that has run or joined a graph. The lists are flat."""
    state.recorders[0].record_op(op, inputs, attrs, outputs)


def call(definition: Definition, arguments: Sequence[Any]) -> list[Any]:
    """Runs a function at once, in a way that the recorders can differentiate."""
    from tfcore._autodiff.eager_calls import call_recorded

    return call_recorded(definition, arguments)

"""Functions that carry a state from each element to the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tfcore._tracing.definition import TracedDefinition
from tfcore.data import _elements, _functions
from tfcore.data._base import make

if TYPE_CHECKING:
    from tfcore.data._dataset import Dataset


def _trace_until_stable(
    function: Callable[..., Any], state: Any, element: Any, finish: Callable[[Any], Any]
) -> tuple[TracedDefinition, Any, Any]:
    """Loosens the state's shapes until the function keeps to them. `finish` gives (state, output).

    Returns the function and the specs of both.
    """
    while True:
        definition, (new_state, output) = _functions.trace(function, (state, element), finish)
        try:
            loosened = _elements.common_spec(state, new_state)
        except TypeError as error:
            raise TypeError(f"The new state must be like the initial one. {error}") from None
        if loosened == state:
            return definition, state, output
        state = loosened


def reduce(dataset: Dataset, initial_state: Any, function: Callable[..., Any]) -> Any:
    spec, tensors = _elements.split(initial_state)
    definition, spec, _ = _trace_until_stable(
        function, spec, dataset.element_spec, lambda state: (state, ())
    )
    inputs = dataset._components(), tensors, definition.captures
    results = _functions.apply("ReduceDataset", *inputs, f=definition, **_elements.type_attrs(spec))
    return _elements.join(spec, results)


def _require_pair(result: Any) -> Any:
    if not isinstance(result, tuple) or len(result) != 2:
        raise TypeError("`scan_func` must return a pair: the new state and an element.")
    return tuple(result)


def scan(dataset: Dataset, initial_state: Any, function: Callable[..., Any]) -> Dataset:
    spec, tensors = _elements.split(initial_state)
    definition, _, output = _trace_until_stable(function, spec, dataset.element_spec, _require_pair)
    inputs = dataset, tensors, definition.captures
    return make(
        "ScanDataset", "_ScanDataset", output, *inputs, f=definition, preserve_cardinality=True
    )

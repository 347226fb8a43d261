"""Running a Python function on symbolic tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfcore import _nest
from tfcore._apply import apply_single
from tfcore._convert import to_tensor
from tfcore._operation import Operation, SymbolicTensor
from tfcore._tracing.arguments import describe, substitute
from tfcore._tracing.definition import TracedDefinition
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.locations import name_user_line


def flatten(structure: Any) -> list[Any]:
    return _nest.flatten(structure, expand_composites=True)


def pack(structure: Any, leaves: Sequence[Any]) -> Any:
    return _nest.pack_sequence_as(structure, leaves, expand_composites=True)


def name_of(function: Any) -> str:
    function = getattr(function, "func", function)  # of a functools.partial
    return str(getattr(function, "__name__", type(function).__name__))


def _result_tensor(graph: FuncGraph, value: Any) -> SymbolicTensor | None:
    if value is None or isinstance(value, Operation):
        return None
    try:
        tensor = to_tensor(value)
    except (TypeError, ValueError):
        raise TypeError(
            f"'{graph.name}' returned a {type(value).__name__}, but a traced function may return "
            "only tensors, values that convert to tensors, None, and nests of those."
        ) from None
    return graph._adopt(apply_single("Identity", tensor))


def run_traced(graph: FuncGraph, body: Callable[[], Any]) -> TracedDefinition:
    """Calls `body` in the graph, and defines the function that returns what it does."""
    with graph.as_default():
        try:
            result = body()
        except Exception as error:
            name_user_line(error)
            raise
        leaves = [_result_tensor(graph, leaf) for leaf in flatten(result)]
        graph.structured_outputs = pack(result, leaves)
    del result
    graph.outputs = [leaf for leaf in leaves if leaf is not None]
    graph.capture_live_constants()
    return graph.define(graph.outputs)


def with_conversion(graph: FuncGraph, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function with its source converted, as that of the graph's branches will be."""
    from tfcore.autograph import _conversion

    graph.converts_source = True
    result: Callable[..., Any] = _conversion.converted(function)
    return result


def trace_function(
    function: Callable[..., Any], args: Sequence[Any], name: str | None = None
) -> TracedDefinition:
    """Traces `function(*args)`, where each `TensorSpec` in `args` becomes a parameter."""
    graph = FuncGraph(name or name_of(function))
    specs: list[Any] = []
    describe(tuple(args), specs)
    parameters = [graph.add_parameter(spec.dtype, spec.shape, "args") for spec in specs]
    function = with_conversion(graph, function)
    return run_traced(graph, lambda: function(*substitute(tuple(args), iter(parameters))))

"""Tracing the functions that datasets are given, and applying ops that name them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcore import _context, _core
from tfcore._apply import apply_op, infer_attrs
from tfcore._attrs import encode_attr
from tfcore._convert import to_tensor
from tfcore._schema import get_schema
from tfcore._tracing.definition import Definition, TracedDefinition, _require_eager
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.trace import name_of, run_traced, with_conversion
from tfcore.data import _elements


def call_on(function: Callable[..., Any], element: Any) -> Any:
    """A plain tuple gives one argument for each item. The function's source is converted."""
    graph = _context.building_graph()
    assert isinstance(graph, FuncGraph)
    function = with_conversion(graph, function)
    return function(*element) if type(element) is tuple else function(element)


def trace(
    function: Callable[..., Any],
    spec: Any,
    finish: Callable[[Any], Any] = lambda result: result,
) -> tuple[TracedDefinition, Any]:
    """A function of one element, and the spec of what `finish` makes of its result."""
    if not callable(function):
        raise TypeError(f"Expected a function, not {function!r}.")
    graph = FuncGraph(f"Dataset_{name_of(function).strip('<>')}")
    inputs = [graph.add_parameter(s.dtype, s.shape, "args") for s in _elements.tensor_specs(spec)]
    result_spec = None

    def body() -> Any:
        nonlocal result_spec
        result = call_on(function, _elements.join(spec, inputs))
        result_spec, tensors = _elements.split(
            finish(tuple(result) if isinstance(result, list) else result)
        )
        return tensors

    return run_traced(graph, body), result_spec


def apply(op: str, *inputs: Any, **attrs: Any) -> Any:
    """`apply_op`, which can also run an op that has functions as attributes."""
    functions = {key: value for key, value in attrs.items() if isinstance(value, Definition)}
    if not functions or not _context.executing_eagerly():
        return apply_op(op, *inputs, **attrs)
    library = _core.Graph().library()
    for key, function in functions.items():
        attrs[key] = function.library.copy_to(function.name, library)
    schema = get_schema(op)
    encoded = {
        key: encode_attr(key, schema.attrs[key].kind, schema.attrs[key].is_list, value)
        for key, value in attrs.items()
    }
    arguments = [
        [to_tensor(item, arg.dtype) for item in (value if arg.is_list else [value])]
        for arg, value in zip(schema.inputs, inputs, strict=True)
    ]
    infer_attrs(schema, arguments, encoded)
    tensors = _require_eager([tensor for argument in arguments for tensor in argument])
    prepared = _core.PreparedOp(op, tuple(encoded.items()))
    return schema.group_outputs(_core.run_op_with_library(prepared, tensors, library), encoded)

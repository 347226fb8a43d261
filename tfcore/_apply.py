"""Applies an op to Python values: runs it at once, or adds it to a graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tfcore import _context, _core, _recording
from tfcore._attrs import Attr, encode_attr
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._schema import ArgSchema, OpSchema, get_schema
from tfcore._tensor import EagerTensor, Tensor

if TYPE_CHECKING:
    from tfcore._graph import Graph

# Kernels are kept for speed, and so that a seeded random op continues its sequence.
_prepare = lru_cache(maxsize=4096)(_core.PreparedOp)


def apply_op(op: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Any:
    """Takes a value for each input argument, in the schema's order, and attributes by name.

    An attribute that is None gets its default. Returns what `tf.raw_ops` functions do.
    """
    return apply_schema(get_schema(op), inputs, attrs, name)


def apply_single(op: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Tensor:
    """`apply_op` for an op whose result is one tensor."""
    result: Tensor = apply_schema(get_schema(op), inputs, attrs, name)
    return result


def apply_schema(
    schema: OpSchema, values: Sequence[Any], attr_values: dict[str, Any], name: str | None
) -> Any:
    attrs: dict[str, Attr] = {}
    for key, value in attr_values.items():
        if value is not None:
            declared = schema.attrs[key]
            if declared.kind == "func":
                value = _name_functions(value)
            attrs[key] = encode_attr(key, declared.kind, declared.is_list, value)
    arguments = _convert_inputs(schema, values)
    infer_attrs(schema, arguments, attrs)
    inputs = [tensor for argument in arguments for tensor in argument]

    graph = _graph_for(inputs)
    if graph is not None:
        operation = graph._add_op(schema, arguments, attrs, name)
        results = operation.outputs  # Recording may give the node more of them.
        if _recording.state.recorders:
            _recording.record(schema.name, inputs, attrs, results)
        return schema.group_outputs(results, attrs) if schema.outputs else operation
    outputs = _run(schema, inputs, attrs)
    if _recording.state.recorders:
        _recording.record(schema.name, inputs, attrs, outputs)
    return schema.group_outputs(outputs, attrs) if schema.outputs else None


def _name_functions(value: Any) -> Any:
    """Takes the definitions in a `func` attribute into the graph being built."""
    if type(value) is list:
        return [_name_functions(item) for item in value]
    graph = _context.building_graph()
    return graph._add_definition(value) if graph and hasattr(value, "library") else value


def _as_list(schema: OpSchema, arg: ArgSchema, value: Any) -> Sequence[Any]:
    if not arg.is_list:
        return (value,)
    if not isinstance(value, list | tuple):
        raise TypeError(f"Argument '{arg.name}' of {schema.name} must be a list, not {value!r}.")
    return value


def _convert_inputs(schema: OpSchema, values: Sequence[Any]) -> list[list[Tensor]]:
    """The tensors of each input argument."""
    given = [_as_list(schema, *pair) for pair in zip(schema.inputs, values, strict=True)]
    arguments = [
        [] if arg.type_attr else [to_tensor(value, arg.dtype) for value in items]
        for arg, items in zip(schema.inputs, given, strict=True)
    ]
    for attr, positions in schema.typed_by.items():
        group = [value for position in positions for value in given[position]]
        if not all(isinstance(value, Tensor) for value in group):
            group = to_matching_tensors(group, hint=schema.default_of(attr))
        for position in positions:
            count = len(given[position])
            arguments[position], group = group[:count], group[count:]
    return arguments


def infer_attrs(
    schema: OpSchema, arguments: Sequence[Sequence[Tensor]], attrs: dict[str, Attr]
) -> None:
    """Adds the dtypes and lengths that the inputs imply. The runtime refuses any that disagree."""
    for arg, tensors in zip(schema.inputs, arguments, strict=True):
        if arg.type_attr and tensors and arg.type_attr not in attrs:
            attrs[arg.type_attr] = _type_attr(tensors[0])
        if arg.number_attr:
            length = attrs.setdefault(arg.number_attr, ("int", len(tensors)))
            if length[0] == "int" and length[1] != len(tensors):
                raise ValueError(
                    f"Argument '{arg.name}' of {schema.name} must have {length[1]} tensors, "
                    f"not {len(tensors)}."
                )
        if arg.type_list_attr:
            attrs.setdefault(arg.type_list_attr, ("list", tuple(map(_type_attr, tensors))))


def _type_attr(tensor: Tensor) -> Attr:
    if isinstance(tensor, EagerTensor):
        return "type", tensor._dtype_number
    return "type", tensor.dtype.base_dtype._number


def _graph_for(inputs: Sequence[Any]) -> Graph | None:
    """The function being traced, or else the graph of the inputs, or else the one being built."""
    building = _context.building_graph()
    if building is not None and building.building_function:
        return building
    for tensor in inputs:
        if not isinstance(tensor, EagerTensor):
            graph: Graph = tensor.graph
            if graph.building_function:
                from tfcore._tracing.graph import out_of_scope

                raise out_of_scope(tensor)
            return graph
    return building


def _run(schema: OpSchema, inputs: Sequence[Any], attrs: dict[str, Attr]) -> list[EagerTensor]:
    if schema.has_refs:
        raise RuntimeError(
            f"{schema.name} uses V1 reference variables, so it runs only in a graph."
        )
    key = tuple(attrs.items())
    is_hashable = all(schema.attrs[name].kind != "tensor" for name in attrs)
    return (_prepare if is_hashable else _core.PreparedOp)(schema.name, key).run(inputs)

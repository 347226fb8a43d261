"""Applies an op to Python values: runs it at once, or adds it to a graph.

`_apply_in_full` defines what happens. An eager call that it has run leaves a shortcut, by which
`_core.dispatch` runs later calls with the same op, dtypes, kinds of literal and attributes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from tfcore import _context, _core, _dtypes, _recording
from tfcore._attrs import Attr, encode_attr
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._schema import ArgSchema, OpSchema, get_schema
from tfcore._tensor import EagerTensor, Tensor

if TYPE_CHECKING:
    from tfcore._graph import Graph

_MOST_KERNELS = 4096
_LITERAL_DTYPES = (_dtypes.float32, _dtypes.float64, _dtypes.int32, _dtypes.int64)
# Kernels are kept for speed, and so that a seeded random op continues its sequence.
_prepare = lru_cache(maxsize=_MOST_KERNELS)(_core.PreparedOp)
_shortcuts: dict[bytes, tuple[Any, ...]] = {}
#: Is shown the outputs of each op, while `tf.debugging.enable_check_numerics` is in force.
inspect_outputs: Callable[[str, Sequence[Tensor]], None] | None = None


#: Whatever else keeps the kernels of random ops. Each has `_forget_kernels`.
kernel_holders: WeakSet[Any] = WeakSet()


def forget_kernels() -> None:
    """Has each op build its kernel anew."""
    _prepare.cache_clear()
    _shortcuts.clear()
    for holder in list(kernel_holders):
        holder._forget_kernels()


def apply_op(op: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Any:
    """Takes a value for each input argument, in the schema's order, and attributes by name.

    An attribute that is None gets its default. Returns what `tf.raw_ops` functions do.
    """
    return _core.dispatch(op, inputs, attrs, name)


def apply_single(op: str, /, *inputs: Any, name: str | None = None, **attrs: Any) -> Tensor:
    """`apply_op` for an op whose result is one tensor."""
    result: Tensor = _core.dispatch(op, inputs, attrs, name)
    return result


def apply_schema(
    schema: OpSchema, values: Sequence[Any], attr_values: dict[str, Any], name: str | None
) -> Any:
    """`apply_op`, for attributes that may be called anything."""
    return _core.dispatch(schema.name, tuple(values), attr_values, name)


def _apply_in_full(
    op: str,
    values: Sequence[Any],
    attr_values: dict[str, Any],
    name: str | None,
    call: bytes | None,
) -> Any:
    """`call` describes the call, if it is of a kind that may have a shortcut."""
    schema = get_schema(op)
    attrs: dict[str, Attr] = {}
    for key, value in attr_values.items():
        if value is not None:
            declared = schema.attrs[key]
            if declared.kind == "func":
                value = _name_functions(value)
            attrs[key] = encode_attr(key, declared.kind, declared.is_list, value)
    arguments = _convert_inputs(schema, values)
    infer_attrs(schema, arguments, attrs)
    inputs: list[Any] = [tensor for argument in arguments for tensor in argument]

    graph = _graph_for(inputs)
    if graph is not None:
        operation = graph._add_op(schema, arguments, attrs, name)
        results = operation.outputs  # Recording may give the node more of them.
        if inspect_outputs is not None:
            inspect_outputs(op, results)
        if _recording.state.recorders:
            _recording.record(schema.name, inputs, attrs, results)
        return schema.group_outputs(results, attrs) if schema.outputs else operation
    kernel = kernel_for(schema, attrs)
    outputs = kernel.run(inputs)
    if inspect_outputs is not None:
        inspect_outputs(op, outputs)
    elif call is not None and all(map(_converts_plainly, schema.inputs, values, arguments)):
        if len(_shortcuts) >= _MOST_KERNELS:
            _shortcuts.clear()
        is_single = len(schema.outputs) == 1 and not schema.outputs[0].is_list
        group = None if is_single else partial(_result_of, schema, attrs)
        _shortcuts[call] = (kernel.address(), schema.name, attrs, group, kernel)
    if _recording.state.recorders:
        _recording.record(schema.name, inputs, attrs, outputs)
    return _result_of(schema, attrs, outputs)


def _converts_plainly(arg: ArgSchema, value: Any, tensors: Sequence[Tensor]) -> bool:
    """Whether a shortcut would make the same tensors of the value."""
    is_sequence = type(value) in (list, tuple)
    holds_tensors = is_sequence and len(value) > 0 and isinstance(value[0], EagerTensor)
    if arg.is_list or holds_tensors:
        return arg.is_list and holds_tensors
    return value is tensors[0] or tensors[0].dtype in _LITERAL_DTYPES


def _result_of(schema: OpSchema, attrs: dict[str, Attr], outputs: list[EagerTensor]) -> Any:
    return schema.group_outputs(outputs, attrs) if schema.outputs else None


def _name_functions(value: Any) -> Any:
    """Takes the definitions in a `func` attribute into the graph being built."""
    if type(value) is list:
        return [_name_functions(item) for item in value]
    graph = _context.building_graph()
    value = getattr(value, "_definition", value)  # of a concrete function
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


def kernel_for(schema: OpSchema, attrs: dict[str, Attr]) -> _core.PreparedOp:
    if schema.has_refs:
        raise RuntimeError(
            f"{schema.name} uses V1 reference variables, so it runs only in a graph."
        )
    key = tuple(attrs.items())
    is_hashable = all(schema.attrs[name].kind != "tensor" for name in attrs)
    return (_prepare if is_hashable else _core.PreparedOp)(schema.name, key)


def _eager_recorders() -> tuple[Any, ...] | None:
    """None while a graph is being built."""
    return _recording.state.recorders if _context.building_graph() is None else None


_core.set_dispatch(_shortcuts, _apply_in_full, _eager_recorders, _dtypes.DType)

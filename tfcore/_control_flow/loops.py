"""`while_loop`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tfcore import _context, _dtypes, _nest
from tfcore._apply import apply_op, apply_single
from tfcore._control_flow.blocks import as_predicate, share_captures, user_code
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._operation import SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore._tracing.arguments import covers
from tfcore._tracing.definition import copy_handle_data
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.trace import flatten, pack


class Carried(NamedTuple):
    """A tensor that passes from one iteration to the next."""

    label: str
    initial: Tensor
    shape: TensorShape  # what holds in every iteration


def _start_block(name: str, carried: Sequence[Carried]) -> FuncGraph:
    graph = FuncGraph(name)
    graph.add_parameter(_dtypes.int32, (), "loop_counter")
    graph.add_parameter(_dtypes.int32, (), "maximum_iterations")
    for item in carried:
        graph.add_parameter(item.initial.dtype, item.shape, "placeholder", item.initial)
    return graph


def _next_value(item: Carried, value: Any) -> Tensor:
    dtype = item.initial.dtype.base_dtype
    try:
        tensor = to_tensor(value, dtype)
    except (TypeError, ValueError):
        raise TypeError(
            f"{item.label} has dtype {dtype.name} before the loop, but is {value!r} after one "
            "iteration."
        ) from None
    if tensor.dtype.base_dtype is not dtype:
        raise TypeError(
            f"{item.label} has dtype {dtype.name} before the loop, but dtype {tensor.dtype.name} "
            "after one iteration."
        )
    if not covers(item.shape._dims, tensor.shape._dims):
        raise ValueError(
            f"{item.label} has shape {item.shape} before the loop, but shape {tensor.shape} after "
            "one iteration. To let it vary, give a less specific shape in shape_invariants, of "
            "tf.while_loop or tf.autograph.experimental.set_loop_options."
        )
    return tensor


def add_loop_node(
    test: Callable[[list[Tensor]], Any],
    body: Callable[[list[Tensor]], Sequence[Any]],
    carried: Sequence[Carried],
    maximum_iterations: Any = None,
    parallel_iterations: int = 10,
    name: str = "while",
) -> tuple[Tensor, list[SymbolicTensor]]:
    """Adds a While in TensorFlow's form. Returns the number of iterations and the last values."""
    for item in carried:
        if not covers(item.shape._dims, item.initial.shape._dims):
            raise ValueError(
                f"{item.label} has shape {item.initial.shape} before the loop, which its shape "
                f"invariant {item.shape} does not cover."
            )
    limit = to_tensor(-1 if maximum_iterations is None else maximum_iterations)
    if limit.dtype.base_dtype is not _dtypes.int32:
        limit = apply_single("Cast", limit, DstT=_dtypes.int32)

    test_graph = _start_block(f"{name}_cond", carried)
    with test_graph.as_default():
        counter, bound, *values = test_graph.parameters
        goes_on = as_predicate(test(list(values)), "A loop's condition")
        if maximum_iterations is not None:
            goes_on = (counter < bound) & goes_on
        test_graph.outputs = [test_graph._adopt(goes_on)]

    body_graph = _start_block(f"{name}_body", carried)
    with body_graph.as_default():
        counter, bound, *values = body_graph.parameters
        results = map(_next_value, carried, body(list(values)))
        body_graph.outputs = list(map(body_graph._adopt, [counter + 1, bound, *results]))

    graphs = test_graph, body_graph
    captures = share_captures(graphs)
    body_graph.outputs += map(body_graph.capture, captures)
    cond_function, body_function = (
        graph.define(graph.outputs, graph.parameters + list(map(graph.capture, captures)))
        for graph in graphs
    )
    is_stateful = cond_function.is_stateful or body_function.is_stateful
    outputs: list[SymbolicTensor] = apply_op(
        "While" if is_stateful else "StatelessWhile",
        [0, limit, *(item.initial for item in carried), *captures],
        cond=cond_function,
        body=body_function,
        output_shapes=[tensor.shape for tensor in body_function.inputs],
        parallel_iterations=parallel_iterations,
        name=name,
    )
    for output, source in zip(outputs, body_function.inputs, strict=True):
        copy_handle_data(source, output)
    return outputs[0], outputs[2 : 2 + len(carried)]


def carry(label: str, value: Any, invariant: Any = ...) -> list[Carried]:
    """The tensors of a value. An invariant is a shape or a spec, or for a nest a nest of them."""
    if _nest.is_nested(value):
        items = _nest.children(value)
        invariants = [...] * len(items) if invariant is ... else _nest.children(invariant)
        if len(invariants) != len(items):
            raise ValueError(f"The shape invariants of {label} must be nested as it is.")
        pairs = enumerate(zip(items, invariants, strict=True))
        return [found for i, pair in pairs for found in carry(f"{label}[{i}]", *pair)]
    tensors = [to_tensor(leaf) for leaf in flatten(value) if leaf is not None]
    if invariant is ... or _nest._kind(value, True) is not None:
        return [Carried(label, tensor, tensor.shape) for tensor in tensors]
    shape = invariant.shape if isinstance(invariant, TensorSpec) else TensorShape(invariant)
    return [Carried(label, tensor, shape) for tensor in tensors]


def _as_sequence(result: Any, count: int) -> Any:
    return [result] if count == 1 and not isinstance(result, list | tuple) else result


def _check_structure(before: Sequence[Any], after: Any) -> None:
    if not isinstance(after, list | tuple):
        raise ValueError(f"body must return {len(before)} values, not {after!r}.")
    _nest.assert_same_structure(list(before), list(after), check_types=False)


def _loop_eagerly(cond: Any, body: Any, values: Any, maximum_iterations: Any) -> Any:
    initial, count, result = values, 0, values
    while (maximum_iterations is None or count < maximum_iterations) and cond(*values):
        result = body(*values)
        values = _as_sequence(result, len(initial))
        _check_structure(initial, values)
        count += 1
    return _nest.map_structure(
        lambda x: x if x is None or _nest._kind(x, True) else to_tensor(x), result
    )


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Repeats `loop_vars = body(*loop_vars)` while `cond(*loop_vars)` holds, and returns them.

    In a graph each keeps its dtype, and its shape or the one that `shape_invariants` gives for it.
    Iterations run one after another, whatever `parallel_iterations` is.
    """
    cond, body = user_code(cond, "cond"), user_code(body, "body")
    if parallel_iterations < 1:
        raise TypeError("parallel_iterations must be a positive integer.")
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"loop_vars must be a list or tuple, not {type(loop_vars).__name__}.")
    if not loop_vars:
        raise ValueError("loop_vars must have at least one item.")
    if maximum_iterations is not None and convert_to_tensor(maximum_iterations).shape.rank != 0:
        raise ValueError("maximum_iterations must be a scalar.")
    if _context.executing_eagerly():
        result = _loop_eagerly(cond, body, loop_vars, maximum_iterations)
    else:
        leaves = flatten(loop_vars)

        def rebuilt(tensors: Sequence[Tensor]) -> Any:
            remaining = iter(tensors)
            return pack(loop_vars, [None if leaf is None else next(remaining) for leaf in leaves])

        def step(tensors: list[Tensor]) -> list[Any]:
            values = _as_sequence(body(*rebuilt(tensors)), len(loop_vars))
            _check_structure(loop_vars, values)
            pairs = zip(leaves, flatten(_densified(loop_vars, values)), strict=True)
            return [new for old, new in pairs if old is not None]

        carried = carry(
            "loop_vars", loop_vars, ... if shape_invariants is None else shape_invariants
        )
        _, tensors = add_loop_node(
            lambda tensors: cond(*rebuilt(tensors)),
            step,
            carried,
            maximum_iterations,
            parallel_iterations,
            name or "while",
        )
        result = rebuilt(tensors)
    if back_prop:
        return result
    return _nest.map_structure(
        lambda x: apply_single("StopGradient", x) if isinstance(x, Tensor) else x, result
    )


def _densified(before: Any, after: Any) -> list[Any]:
    """Makes a tensor of each composite value, such as a sparse gradient, that replaces one."""
    pairs = zip(_nest.flatten(before), _nest.flatten(after), strict=True)
    return [
        to_tensor(new) if _nest._kind(new, True) and not _nest._kind(old, True) else new
        for old, new in pairs
    ]

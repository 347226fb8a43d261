"""`cond`, `case` and `switch_case`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcore import _context, _dtypes, _nest, errors
from tfcore._apply import apply_op, apply_single
from tfcore._control_flow.blocks import as_predicate, share_captures, user_code
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import Tensor
from tfcore._tracing.arguments import relax
from tfcore._tracing.definition import handle_data
from tfcore._tracing.graph import FuncGraph
from tfcore._tracing.trace import flatten, pack

Branch = Callable[[], Any]


class BranchMismatchError(TypeError, ValueError):
    """TensorFlow raises one of these or the other, by how the branches' results differ."""


def add_branch_node(
    selector: Tensor,
    graphs: Sequence[FuncGraph],
    results: Sequence[Sequence[Tensor]],
    name: str,
) -> list[SymbolicTensor]:
    """Adds an If for a bool selector, or else a Case. Each graph has its list of results."""
    for graph, outputs in zip(graphs, results, strict=True):
        graph.outputs = [graph._adopt(output) for output in outputs]
    inputs = share_captures(graphs)
    functions = [g.define(g.outputs, [g.capture(tensor) for tensor in inputs]) for g in graphs]
    columns = list(zip(*(graph.outputs for graph in graphs), strict=True))
    attrs: dict[str, Any] = {
        "Tout": [column[0].dtype for column in columns],
        "output_shapes": [_common_shape(column) for column in columns],
    }
    if selector.dtype.base_dtype is _dtypes.bool:
        op = "If"
        attrs["then_branch"], attrs["else_branch"] = functions
    else:
        op, attrs["branches"] = "Case", functions
    if not any(function.is_stateful for function in functions):
        op = "Stateless" + op
    merged: list[SymbolicTensor] = apply_op(op, selector, inputs, name=name, **attrs)
    for output, column in zip(merged, columns, strict=True):
        held = [data for data in map(handle_data, column) if data is not None]
        if len(held) == len(column):
            dims = functools.reduce(relax, [data[1] for data in held])
            output.graph._core.set_handle(output._id, held[0][0], dims)
    return merged


def _common_shape(tensors: Sequence[SymbolicTensor]) -> TensorShape:
    shapes = [tensor.shape._dims for tensor in tensors if not tensor._is_filler]
    return TensorShape._of(functools.reduce(relax, shapes))


def _branch_in_graph(selector: Tensor, branches: Mapping[str, Branch], name: str) -> Any:
    graphs, structures, results = [], [], []
    for role, branch in branches.items():
        with FuncGraph(f"{name}_{role.removesuffix('_fn')}").as_default() as graph:
            structures.append(user_code(branch, role)())
            # An operation has run by the time the node has a result.
            leaves = [True if isinstance(x, Operation) else x for x in flatten(structures[-1])]
            results.append([None if leaf is None else to_tensor(leaf) for leaf in leaves])
        graphs.append(graph)
    first_role, *roles = branches
    for role, structure, tensors in zip(roles, structures[1:], results[1:], strict=True):
        subject = f"{first_role} and {role} must return the same"
        try:
            _nest.assert_same_structure(structures[0], structure, False, expand_composites=True)
        except (TypeError, ValueError) as error:
            raise BranchMismatchError(f"{subject} structure. {error}") from None
        for position, pair in enumerate(zip(results[0], tensors, strict=True)):
            first, other = ("None" if t is None else t.dtype.base_dtype.name for t in pair)
            if first != other:
                raise BranchMismatchError(
                    f"{subject} dtypes, but result {position} is {first} in one and {other} in "
                    "the other."
                )
    present = [[tensor for tensor in tensors if tensor is not None] for tensors in results]
    merged = iter(add_branch_node(selector, graphs, present, name))
    return pack(structures[0], [None if tensor is None else next(merged) for tensor in results[0]])


def _require_callables(branches: Mapping[str, Any]) -> None:
    for role, branch in branches.items():
        if not callable(branch):
            raise TypeError(f"{role} must be callable, not {branch!r}.")


def cond(
    pred: Any,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
) -> Any:
    """Returns `true_fn()` if `pred` holds, and otherwise `false_fn()`. Only that one runs.

    In a graph both are traced, and must return the same structure and dtypes.
    """
    branches: dict[str, Any] = {"true_fn": true_fn, "false_fn": false_fn}
    _require_callables(branches)
    if _context.executing_eagerly():
        return branches["true_fn" if pred else "false_fn"]()
    return _branch_in_graph(as_predicate(pred, "pred"), branches, name or "cond")


def unpack_singleton(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result


def case(
    pred_fn_pairs: Any,
    default: Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """Calls the function of the first (predicate, function) pair that holds, or else `default`.

    It is an error if none holds and there is no default, or if several do and `exclusive` is set.
    Unless `strict` is set, a result that is a list of one item is unpacked.
    """
    if not isinstance(pred_fn_pairs, list | tuple | dict):
        raise TypeError(f"pred_fn_pairs must be a list of pairs, not {pred_fn_pairs!r}.")
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, dict) else pred_fn_pairs)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise TypeError("Each item of pred_fn_pairs must be a (predicate, function) pair.")
    predicates = [convert_to_tensor(predicate) for predicate, _ in pairs]
    functions = [function for _, function in pairs] + ([] if default is None else [default])
    _require_callables({f"Function {i} of case": f for i, f in enumerate(functions)})
    if not functions:
        raise ValueError("case needs at least one pair, or a default.")
    if any(predicate.dtype is not _dtypes.bool for predicate in predicates):
        raise TypeError("The predicates of case must be bool.")
    if predicates and (exclusive or default is None):
        flags = apply_single("Cast", apply_single("Pack", predicates), DstT=_dtypes.int32)
        count = apply_single("Sum", flags, 0)
        if exclusive:
            apply_op("Assert", count <= 1, ["More than one predicate of case holds:", flags])
        if default is None:
            apply_op("Assert", count >= 1, ["No predicate of case holds, and it has no default."])

    def from_position(position: int) -> Any:
        if position == len(functions) - 1:
            return user_code(functions[position], "The last function")()
        rest = functools.partial(from_position, position + 1)
        return cond(predicates[position], functions[position], rest, name)

    return from_position(0) if strict else unpack_singleton(from_position(0))


def switch_case(
    branch_index: Any, branch_fns: Any, default: Branch | None = None, name: str = "switch_case"
) -> Any:
    """Calls the function at an index. One out of range picks `default`, or else the last.

    `branch_fns` is a list of functions, or a dict or a list of pairs with the keys 0 to n - 1.
    """
    if not isinstance(branch_fns, list | tuple | dict):
        raise TypeError(f"branch_fns must be a list or a dict, not {branch_fns!r}.")
    if not branch_fns:
        raise ValueError("branch_fns must have at least one function.")
    if isinstance(branch_fns, dict):
        pairs = list(branch_fns.items())
    else:
        pairs = list(enumerate(branch_fns) if callable(branch_fns[0]) else branch_fns)
    if sorted(key for key, _ in pairs) != list(range(len(pairs))):
        raise ValueError(
            f"The keys of branch_fns must be 0 to {len(pairs) - 1}, once each, not "
            f"{sorted(key for key, _ in pairs)}."
        )
    branches = {f"branch{key}": function for key, function in sorted(pairs, key=lambda p: p[0])}
    if default is not None:
        branches["default"] = default
    _require_callables(branches)
    index = to_tensor(branch_index)
    if not index.dtype.is_integer:
        raise TypeError(f"branch_index must be an integer, not {index.dtype.name}.")
    if not _context.executing_eagerly():
        if index.dtype.base_dtype is not _dtypes.int32:
            index = apply_single("Cast", index, DstT=_dtypes.int32)
        return _branch_in_graph(index, branches, name)
    if index.shape.rank != 0:
        message = f"branch_index must be a scalar, but has shape {index.shape}."
        raise errors.InvalidArgumentError(None, None, message)
    functions, position = list(branches.values()), int(index.numpy())
    return functions[position if 0 <= position < len(functions) else -1]()

"""Functions that act on the default graph."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from tfcore import _context
from tfcore._apply import apply_op, apply_single
from tfcore._graph import GraphKeys
from tfcore._operation import Operation, SymbolicTensor
from tfcore._shape import TensorShape
from tfcore._tensor import Tensor
from tfcore._variable import Variable


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """Makes the nodes added in this block run after these. It has no effect in eager mode."""
    graph = _context.building_graph()
    return nullcontext() if graph is None else graph.control_dependencies(control_inputs)


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SymbolicTensor:
    """A tensor whose value each run must feed."""
    if _context.executing_eagerly():
        raise RuntimeError("A placeholder needs a graph: use `with tf.Graph().as_default():`.")
    tensor: SymbolicTensor = apply_op("Placeholder", dtype=dtype, shape=shape, name=name)
    return tensor


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """A tensor that is `input` unless a run feeds it."""
    return apply_single("PlaceholderWithDefault", input, shape=TensorShape(shape), name=name)


def add_to_collection(name: Any, value: Any) -> None:
    _context.get_default_graph().add_to_collection(name, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    return _context.get_default_graph().get_collection(key, scope)


def global_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def _group(operations: list[Any], name: str) -> Operation | None:
    with control_dependencies(operations):
        group: Operation | None = apply_op("NoOp", name=name)
    return group


def global_variables_initializer() -> Operation | None:
    """An operation that gives the graph's variables their initial values."""
    return variables_initializer(global_variables())


def variables_initializer(var_list: Iterable[Variable], name: str = "init") -> Operation | None:
    return _group([variable.initializer for variable in var_list], name)


def local_variables_initializer() -> Operation | None:
    return variables_initializer(get_collection(GraphKeys.LOCAL_VARIABLES))


def tables_initializer(name: str = "init_all_tables") -> Operation | None:
    """An operation that fills the graph's lookup tables."""
    return _group(get_collection(GraphKeys.TABLE_INITIALIZERS), name)

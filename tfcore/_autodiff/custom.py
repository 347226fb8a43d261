"""Gradients that the user supplies for a stretch of computation."""

from __future__ import annotations

import functools
import inspect
import uuid
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tfcore import _context, _nest, _recording
from tfcore._attrs import Attr
from tfcore._autodiff.history import (
    Backward,
    Recorder,
    Source,
    alias,
    record_function,
    seen_only_by,
)
from tfcore._autodiff.replay import Body, Replay
from tfcore._autodiff.rules import checked_gradients, override_of, warn_of_lost_gradient
from tfcore._autodiff.tape import GradientTape
from tfcore._autodiff.values import (
    dense,
    flatten_gradients,
    is_differentiable,
    pack_gradients,
    run_op,
    zeros_where_none,
)
from tfcore._control_flow.blocks import user_code
from tfcore._convert import convert_to_tensor, to_tensor
from tfcore._operation import Operation
from tfcore._tensor import Tensor
from tfcore._tracing.graph import FuncGraph
from tfcore._variable import Variable

#: Takes a gradient for each result, and gives one or None for each input.
_Function = Callable[[list[Any]], list[Any]]


class _VariableWatcher(Recorder):
    def __init__(self) -> None:
        self.variables: dict[int, Variable] = {}

    def tracks(self, source: Source) -> bool:
        return False

    def note_variable(self, variable: Any) -> None:
        if variable.trainable:
            self.variables[id(variable)] = variable

    def __enter__(self) -> _VariableWatcher:
        self.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def attach(results: Sequence[Any], inputs: Sequence[Any], function: _Function) -> list[Any]:
    """Copies of the results, whose gradients go to the inputs by way of the function.

    In a graph they are the first outputs of an IdentityN node that also takes the inputs.
    """
    graph = _context.building_graph()
    if graph is None:
        kept = [alias(y) for y in results]
        outputs = [alias(y) for y in results]
        record_function(inputs, outputs, lambda dys, _: function(zeros_where_none(dys, kept)))
        return outputs
    tensors = [*results, *inputs]
    name = f"CustomGradient-{uuid.uuid4().hex}"
    types = tuple(("type", x.dtype.base_dtype._number) for x in tensors)
    _entries[name] = entry = _Entry(len(results), function)
    vars(graph).setdefault("_custom_gradients", []).append(entry)
    attrs = {"T": ("list", types), "_gradient_op_type": ("string", name.encode())}
    return run_op("IdentityN", tensors, attrs)[: len(results)]


class _Entry:
    def __init__(self, count: int, function: _Function) -> None:
        self.count = count
        self.function = function
        self.graph = weakref.ref(_context.building_graph())


_entries: weakref.WeakValueDictionary[str, _Entry] = weakref.WeakValueDictionary()


def _entry_of(operation: Operation) -> _Entry | None:
    """None also for a saved copy of the node, which the function knows nothing of."""
    entry = _entries.get(override_of(operation))
    return entry if entry is not None and entry.graph() is operation.graph else None


def backward_of(operation: Operation) -> Backward | None:
    """The custom gradient of a node that `attach` made."""
    entry = _entry_of(operation)
    if entry is None:
        return None
    results = operation.outputs[: entry.count]
    return lambda dys, _: [None] * entry.count + entry.function(zeros_where_none(dys, results))


def replay(operation: Operation, tensors: list[Any], run: Replay) -> list[Any] | None:
    """Attaches a node's custom gradient anew. The function refers to the tensors of the node's own
    graph, so it is traced there, and then applied to their counterparts."""
    entry = _entry_of(operation)
    if entry is None:
        return _replay_saved(operation, tensors, run)
    traced: list[tuple[FuncGraph, Body, list[Any]]] = []

    def function(gradients: list[Any]) -> list[Any]:
        if not traced:
            traced.append(_trace(entry, operation))
        graph, body, results = traced[0]
        arguments = gradients + [run.counterpart(x) for x in graph.external_captures]
        return pack_gradients(results, Replay(body, arguments).results)

    inputs = tensors[entry.count :]
    return attach(tensors[: entry.count], inputs, function) + inputs


def run_with_override(operation: Operation, inputs: list[Any], attrs: dict[str, Attr]) -> list[Any]:
    """Runs a node at once, with the gradient that `gradient_override_map` gave it."""
    with seen_only_by(()):
        outputs = run_op(operation.type, inputs, attrs)
    Recorder.record_op(override_of(operation), inputs, attrs, outputs)
    return outputs


def _replay_saved(operation: Operation, tensors: list[Any], run: Replay) -> list[Any] | None:
    if not (name := override_of(operation)).startswith("CustomGradient"):
        return None
    saved = run.body.saved_gradients.get(name)
    captures = None if saved is None else saved.captures(run.body)
    if saved is None or captures is None:
        warn_of_lost_gradient(operation)
        return tensors

    def function(gradients: list[Any]) -> list[Any]:
        arguments = gradients + [run.counterpart(x) for x in captures]
        results = iter(Replay(Body.of(saved.definition), arguments).results)
        return [next(results) if has_result else None for has_result in saved.has_results]

    return attach(tensors, tensors, function)


def _trace(entry: _Entry, operation: Operation) -> tuple[FuncGraph, Body, list[Any]]:
    graph = FuncGraph("custom_gradient", operation.graph)
    seeds = [graph.add_parameter(y.dtype, y.shape) for y in operation.outputs[: entry.count]]
    with graph.as_default():
        results = entry.function(list(seeds))
        outputs = [graph._adopt(tensor) for tensor in flatten_gradients(results)]
    return graph, Body(graph, graph.inputs, outputs, graph._core.nodes_with_effects()), results


def trace_for_saving(operation: Operation) -> tuple[FuncGraph, list[Any]]:
    """A graph with a parameter for each output of the node, and a dense result for each input."""
    graph, backward = FuncGraph("custom_gradient", operation.graph), backward_of(operation)
    assert backward is not None
    seeds = [graph.add_parameter(y.dtype, y.shape, "result_grads") for y in operation.outputs]
    with graph.as_default():
        results = [dense(g) for g in backward(list(seeds), [True] * len(seeds))]
        return graph, [None if g is None else graph._adopt(g) for g in results]


def _takes_variables(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.name == "variables" or p.kind is p.VAR_KEYWORD for p in parameters)


def _as_argument(value: Any) -> Any:
    """An argument as the input of an op, or None if it is no tensor."""
    return to_tensor(value) if isinstance(value, Tensor | Variable) else None


def custom_gradient(f: Any = None) -> Any:
    """Decorates a function that returns its result and a function for its gradient.

    That function takes a gradient for each result, and returns one for each positional argument. If
    `f` reads trainable variables, it also takes `variables`, and returns the pair of the arguments'
    gradients and a list of the variables'.
    """
    if f is None:
        return custom_gradient
    return _CustomGradient(f)


class _CustomGradient:
    def __init__(self, f: Callable[..., Any]) -> None:
        self._f = f
        functools.update_wrapper(self, f)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else _CustomGradient(self._f.__get__(instance, owner))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        arguments = [_as_argument(value) for value in _nest.flatten(args)]
        with _VariableWatcher() as watcher:
            result, gradient_function = user_code(self._f, "f")(*args, **kwargs)
        for value in _nest.flatten([args, kwargs]):
            watcher.variables.pop(id(value), None)
        variables = _recording.in_order_of_creation(watcher.variables.values())
        if variables and not _takes_variables(gradient_function):
            raise TypeError(
                "@tf.custom_gradient grad_fn must accept keyword argument 'variables', since the "
                f"function uses the variables {[variable.name for variable in variables]}."
            )
        inputs = [x for x in arguments if x is not None]

        def function(gradients: list[Any]) -> list[Any]:
            if variables:
                found, of_variables = gradient_function(*gradients, variables=variables)
            else:
                found, of_variables = gradient_function(*gradients), []
            found = _nest.flatten(found) if arguments else []
            if len(found) == len(arguments):
                found = [g for g, x in zip(found, arguments, strict=True) if x is not None]
            who = "The function that custom_gradient was given"
            return checked_gradients(found, inputs, who) + checked_gradients(
                of_variables, variables, who + ", for the variables,"
            )

        results = [convert_to_tensor(value) for value in _nest.flatten(result)]
        outputs = attach(
            results, inputs + [to_tensor(variable) for variable in variables], function
        )
        return _nest.pack_sequence_as(result, outputs)


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with nothing of its insides kept for the gradient: it is run a second time instead."""

    @custom_gradient
    def recomputing(*args: Any, **kwargs: Any) -> Any:
        watchers = tuple(r for r in _recording.state.recorders if isinstance(r, _VariableWatcher))
        with seen_only_by(watchers):
            result = user_code(f, "f")(*args, **kwargs)

        def gradient(*gradients: Any, variables: Sequence[Variable] = ()) -> Any:
            with GradientTape() as tape:
                flat = [_fresh(value, tape) for value in _nest.flatten(args)]
                again = user_code(f, "f")(*_nest.pack_sequence_as(args, flat), **kwargs)
            pairs = [
                p for p in zip(_nest.flatten(again), gradients, strict=True) if p[1] is not None
            ]
            sources = [x if isinstance(x, Tensor) and is_differentiable(x) else None for x in flat]
            found = tape.gradient(
                [y for y, _ in pairs], [sources, variables], [g for _, g in pairs]
            )
            return found if variables else found[0]

        return result, gradient

    @functools.wraps(f)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return recomputing(*args, **kwargs)

    return wrapper


def _fresh(value: Any, tape: GradientTape) -> Any:
    """A watched copy of an argument, so that a tensor that is given twice has two gradients."""
    if not isinstance(value, Tensor | Variable) or not is_differentiable(value):
        return value
    tensor = to_tensor(value)
    [copy] = run_op("Identity", [tensor], {"T": ("type", tensor.dtype.base_dtype._number)})
    tape.watch(copy)
    return copy


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with the gradient of the identity."""

    @custom_gradient
    def passing(*args: Any, **kwargs: Any) -> Any:
        def gradient(*gradients: Any, variables: Sequence[Variable] = ()) -> Any:
            return (gradients, [None] * len(variables)) if variables else gradients

        return user_code(f, "f")(*args, **kwargs), gradient

    wrapper: Callable[..., Any] = passing
    return wrapper
